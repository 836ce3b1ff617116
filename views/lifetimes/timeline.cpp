#include "views/lifetimes/timeline.h"

#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QScrollBar>
#include <QToolTip>
#include <QWheelEvent>

#include <cmath>

namespace leeway::views {

namespace {

constexpr double widestInstruction = 40;
constexpr double snapPixels = 4;

} // namespace

Timeline::Timeline() {
    setObjectName("timeline");
    setFrameShape(QFrame::NoFrame);
    setFont(smallFont());
    viewport()->setMouseTracking(true);
}

void Timeline::setTimeline(TimelineData data) {
    const bool isSameCode = data.code == m_data.code;
    m_data = std::move(data);
    m_litRows.assign(m_data.rows.size(), false);
    m_litInstructions.assign(instructionCount(), false);
    m_currentRow = m_hoverRow = m_hoverInstruction = -1;
    if (!isSameCode)
        m_point = m_data.code ? m_data.code->peak : 0;
    relist();
}

void Timeline::setPoint(int instruction) {
    m_point = instruction;
    relist();
    verticalScrollBar()->setValue(0);
}

void Timeline::setOpen(int row, bool open) {
    if (open)
        m_open.insert(m_data.rows[row].key);
    else
        m_open.remove(m_data.rows[row].key);
    relist();
}

void Timeline::setMarked(std::vector<std::string> sites) {
    m_marked = std::move(sites);
    viewport()->update();
}

double Timeline::exactAtPoint(const TimelineData::Row& row) const {
    double registers = 0;
    for (const Track& track : row.exact)
        registers += track.at(m_data.exactInstructionAt(m_point));
    return registers;
}

void Timeline::list(const std::vector<int>& rows) {
    std::vector<std::tuple<double, double, int>> ranked;
    ranked.reserve(rows.size());
    for (const int row : rows) {
        const TimelineData::Row& own = m_data.rows[row];
        // Registers that are live at the point stay in the order of their first writes.
        const double rank = own.tenure ? -own.track.runs.front().begin : own.track.area;
        ranked.emplace_back(-std::max(own.track.at(m_point), exactAtPoint(own)), -rank, row);
    }
    std::ranges::sort(ranked);
    for (const auto& [held, rank, row] : ranked) {
        m_positions[row] = static_cast<int>(m_listed.size());
        m_listed.push_back(row);
        if (m_open.contains(m_data.rows[row].key))
            list(m_data.rows[row].children);
    }
}

void Timeline::relist() {
    m_listed.clear();
    m_positions.assign(m_data.rows.size(), -1);
    list(m_data.roots);
    updateScrollBars();
    viewport()->update();
}

void Timeline::setSelected(const Selected& selected) {
    for (int index = 0; index < instructionCount(); ++index)
        m_litInstructions[index] = selected.covers(m_data.code->analysis.instructions[index]);
    // What is selected by name lights its own rows, and not all that are written on the lines that read it.
    const auto isNamed = [&](const TimelineData::Row& row) {
        return row.tenure && !selected.registerName.empty()
                   ? selects(selected, *row.tenure)
                   : std::ranges::any_of(row.holders, [&](const Holder& holder) { return selected.is(holder); });
    };
    const bool byName = std::ranges::any_of(m_data.rows, isNamed);
    // Children come before their parents.
    for (int index = 0; index < std::ssize(m_data.rows); ++index) {
        const TimelineData::Row& row = m_data.rows[index];
        m_litRows[index] =
            std::ranges::any_of(row.children, [&](int child) { return m_litRows[child]; }) ||
            (byName ? isNamed(row) : std::ranges::any_of(row.writes, [&](int at) { return m_litInstructions[at]; }));
    }
    const auto isSeen = [&](int row) { return m_litRows[row] && rowAt(rowRect(row).bottom()) == row; };
    const auto first = std::ranges::find_if(m_listed, [&](int row) { return m_litRows[row]; });
    if (first != m_listed.end() && std::ranges::none_of(m_listed, isSeen))
        reveal(*first);
    viewport()->update();
}

bool Timeline::isLit(int row) const {
    return m_litRows[row] ||
           std::ranges::any_of(m_marked, [&](const std::string& site) { return m_data.rows[row].has(site); });
}

int Timeline::textHeight() const {
    return fontMetrics().height() + 2;
}

int Timeline::rowHeight() const {
    return textHeight() + (m_data.exactCode ? 5 : 2);
}

int Timeline::headerHeight() const {
    return textHeight() * (height() > 330 ? 9 : 6);
}

int Timeline::labelWidth() const {
    return std::clamp(width() * 3 / 10, fontMetrics().horizontalAdvance('0') * 26,
                      fontMetrics().horizontalAdvance('0') * 44);
}

int Timeline::indentOf(int row) const {
    return 18 + 10 * m_data.rows[row].depth;
}

QRect Timeline::curveRect() const {
    return {labelWidth(), textHeight() + 6, viewport()->width() - labelWidth() - 6,
            headerHeight() - 2 * textHeight() - 6};
}

QRect Timeline::rowRect(int row) const {
    return {0, headerHeight() + (m_positions[row] - verticalScrollBar()->value()) * rowHeight(), viewport()->width(),
            rowHeight()};
}

int Timeline::instructionCount() const {
    return m_data.code ? static_cast<int>(m_data.code->analysis.instructions.size()) : 0;
}

double Timeline::instructionWidth() const {
    return std::max(curveRect().width(), 1) * m_zoom / std::max(instructionCount(), 1);
}

double Timeline::xOf(double instruction) const {
    return labelWidth() + instruction * instructionWidth() - horizontalScrollBar()->value();
}

double Timeline::yOf(int registers) const {
    const QRect curve = curveRect();
    return curve.bottom() + 1 - curve.height() * static_cast<double>(registers) / m_data.scale;
}

int Timeline::instructionAt(double x) const {
    const auto instruction = static_cast<int>((x - xOf(0)) / instructionWidth());
    return x >= labelWidth() && instruction < instructionCount() ? instruction : -1;
}

int Timeline::peakNear(double x) const {
    const auto liveAt = [&](int at) {
        return std::pair(m_data.code->analysis.instructions[at].liveRegisters, at == m_data.code->peak);
    };
    int best = instructionAt(x);
    for (int at = std::max(instructionAt(std::max<double>(x - snapPixels, labelWidth())), 0);
         best >= 0 && at < instructionCount() && xOf(at) <= x + snapPixels; ++at)
        best = liveAt(at) > liveAt(best) ? at : best;
    return best;
}

int Timeline::rowAt(int y) const {
    const int position = (y - headerHeight()) / rowHeight() + verticalScrollBar()->value();
    return y >= headerHeight() && y < viewport()->height() && position < std::ssize(m_listed) ? m_listed[position] : -1;
}

void Timeline::updateScrollBars() {
    const int visibleRows = std::max((viewport()->height() - headerHeight()) / rowHeight(), 1);
    verticalScrollBar()->setPageStep(visibleRows);
    verticalScrollBar()->setRange(0, static_cast<int>(m_listed.size()) - visibleRows);
    horizontalScrollBar()->setPageStep(curveRect().width());
    horizontalScrollBar()->setSingleStep(24);
    horizontalScrollBar()->setRange(0, static_cast<int>(curveRect().width() * (m_zoom - 1)));
}

void Timeline::reveal(int row) {
    QScrollBar* bar = verticalScrollBar();
    bar->setValue(std::clamp(bar->value(), m_positions[row] - bar->pageStep() + 1, m_positions[row]));
}

void Timeline::zoom(double factor, double aboutX) {
    const double anchor = (aboutX - xOf(0)) / instructionWidth();
    m_zoom = std::max(m_zoom * std::min(factor, widestInstruction / instructionWidth()), 1.0);
    updateScrollBars();
    horizontalScrollBar()->setValue(qRound(labelWidth() + anchor * instructionWidth() - aboutX));
    viewport()->update();
}

void Timeline::setHover(int instruction, int row) {
    m_hoverRow = row;
    if (std::exchange(m_hoverInstruction, instruction) != instruction)
        emit hovered(instruction);
    viewport()->update();
}

QString Timeline::tipAt(const QPoint& point) const {
    const int index = rowAt(point.y());
    if (index < 0 && point.y() < headerHeight())
        return point.x() < labelWidth()
                   ? "Live: " + explain("live") + "\n\nAllocated: " + explain("registers") +
                         "\n\nNext step: " + explain("next step") + "\n\nSpills: " + explain("spill")
                   : "Click to list who holds the registers there. The wheel zooms.";
    if (index < 0)
        return {};
    const TimelineData::Row& row = m_data.rows[index];
    QStringList lines;
    if (row.holders.empty())
        lines << explain(row.label);
    if (row.tenure)
        lines << row.label + (row.detail.isEmpty() ? "" : ", which holds the PTX's " + row.detail.left(120));
    for (const Holder& holder : row.holders) {
        const QString place =
            holder.where.line > 0 ? QString(" (%1:%2)").arg(qs(holder.where.file)).arg(holder.where.line) : "";
        if (holder.kind == Holder::Kind::Variable)
            lines << qs(holder.type) + ' ' + qs(holder.name) + place;
        else
            lines << (holder.name.empty() ? "The compiler's own" : "Part of " + qs(holder.name)) + place;
    }
    lines << "At most " + registersText(row.track.most) + (row.track.most > 1 ? " registers" : " register") +
                 " at once.";
    if (!row.holders.empty())
        lines << counted(row.writes.size(), "write") + " (●) and " + counted(row.reads.size(), "read") + " (|).";
    if (!row.tenure && std::ranges::any_of(row.holders, [](const Holder& holder) { return !holder.site.empty(); }))
        lines << "Ctrl and a click add it to the variables to merge.";
    return lines.join('\n');
}

void Timeline::resizeEvent(QResizeEvent*) {
    updateScrollBars();
}

void Timeline::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier) || event->position().y() < headerHeight())
        zoom(std::pow(1.002, event->angleDelta().y()), std::max<double>(event->position().x(), labelWidth()));
    else
        QAbstractScrollArea::wheelEvent(event);
    setHover(instructionAt(event->position().x()), rowAt(event->position().toPoint().y()));
}

void Timeline::mouseMoveEvent(QMouseEvent* event) {
    setHover(instructionAt(event->position().x()), rowAt(event->pos().y()));
}

void Timeline::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton)
        return;
    if (const int row = rowAt(event->pos().y()); row >= 0) {
        m_currentRow = row;
        if (event->pos().x() < indentOf(row) && !m_data.rows[row].children.empty())
            setOpen(row, !m_open.contains(m_data.rows[row].key));
        else
            emit rowPicked(row, event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier));
    } else if (event->pos().y() < headerHeight() && m_data.code) {
        // A click on the labels goes back to the peak.
        if (const int at = event->pos().x() < labelWidth() ? m_data.code->peak : peakNear(event->position().x());
            at >= 0)
            emit pointPicked(at);
    }
}

void Timeline::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const int row = rowAt(event->pos().y()); row >= 0)
        setOpen(row, !m_open.contains(m_data.rows[row].key));
}

void Timeline::contextMenuEvent(QContextMenuEvent* event) {
    if (const int row = event->reason() == QContextMenuEvent::Mouse ? rowAt(event->y()) : m_currentRow; row >= 0)
        emit menuWanted(row, event->globalPos());
}

void Timeline::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoom(key == Qt::Key_Minus ? 1 / 1.5 : 1.5, curveRect().center().x());
    } else if ((key == Qt::Key_Up || key == Qt::Key_Down) && !m_listed.empty()) {
        const int position = (m_currentRow < 0 ? -1 : m_positions[m_currentRow]) + (key == Qt::Key_Up ? -1 : 1);
        m_currentRow = m_listed[std::clamp(position, 0, static_cast<int>(m_listed.size()) - 1)];
        reveal(m_currentRow);
        emit rowPicked(m_currentRow, event->modifiers().testFlag(Qt::ShiftModifier));
    } else if ((key == Qt::Key_Left || key == Qt::Key_Right) && m_currentRow >= 0) {
        setOpen(m_currentRow, key == Qt::Key_Right);
    } else {
        QAbstractScrollArea::keyPressEvent(event);
    }
}

bool Timeline::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::Leave)
        setHover(-1, -1);
    if (event->type() != QEvent::ToolTip)
        return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const QString tip = tipAt(help->pos());
    QToolTip::showText(help->globalPos(), tip.isEmpty() ? tip : plainTip(tip), viewport());
    return true;
}

} // namespace leeway::views
