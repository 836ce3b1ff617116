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

} // namespace

Timeline::Timeline() {
    setObjectName("timeline");
    setFrameShape(QFrame::NoFrame);
    setFont(smallFont());
    viewport()->setMouseTracking(true);
}

void Timeline::setTimeline(TimelineData data) {
    m_data = std::move(data);
    m_litRows.assign(m_data.rows.size(), false);
    m_litInstructions.assign(instructionCount(), false);
    m_pickedRow = m_hoverRow = m_hoverInstruction = -1;
    updateScrollBars();
    viewport()->update();
}

void Timeline::setSelected(const Selected& selected) {
    for (int index = 0; index < instructionCount(); ++index)
        m_litInstructions[index] = selected.covers(m_data.analysis->instructions[index]);
    // A variable lights the registers that hold it, and not all that are written on the lines that read it.
    const bool byVariable =
        !selected.siteId.empty() && std::ranges::count(m_data.rows, selected.siteId, &TimelineData::Row::siteId) > 0;
    m_pickedRow = -1;
    int first = -1;
    bool seen = false;
    for (int index = 0; index < std::ssize(m_data.rows); ++index) {
        const TimelineData::Row& row = m_data.rows[index];
        if (selected.is(*row.reg))
            m_pickedRow = index;
        m_litRows[index] =
            m_pickedRow == index ||
            (byVariable ? row.siteId == selected.siteId
                        : std::ranges::any_of(row.reg->writes, [&](int w) { return m_litInstructions[w]; }));
        first = first < 0 && m_litRows[index] ? index : first;
        seen = seen || (m_litRows[index] && rowAt(rowRect(index).bottom()) == index);
    }
    if (m_pickedRow >= 0)
        reveal(m_pickedRow);
    else if (first >= 0 && !seen)
        verticalScrollBar()->setValue(first - 1);
    viewport()->update();
}

int Timeline::rowHeight() const {
    return fontMetrics().height() + 2;
}

int Timeline::headerHeight() const {
    return rowHeight() * (height() > 330 ? 8 : 6);
}

int Timeline::labelWidth() const {
    return fontMetrics().horizontalAdvance('0') * 23;
}

QRect Timeline::curveRect() const {
    return {labelWidth(), rowHeight() + 6, viewport()->width() - labelWidth() - 6,
            headerHeight() - 2 * rowHeight() - 6};
}

QRect Timeline::rowRect(int row) const {
    return {0, headerHeight() + (row - verticalScrollBar()->value()) * rowHeight(), viewport()->width(), rowHeight()};
}

int Timeline::instructionCount() const {
    return m_data.analysis ? static_cast<int>(m_data.analysis->instructions.size()) : 0;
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

int Timeline::rowAt(int y) const {
    const int row = (y - headerHeight()) / rowHeight() + verticalScrollBar()->value();
    return y >= headerHeight() && y < viewport()->height() && row < std::ssize(m_data.rows) ? row : -1;
}

void Timeline::updateScrollBars() {
    const int visibleRows = std::max((viewport()->height() - headerHeight()) / rowHeight(), 1);
    verticalScrollBar()->setPageStep(visibleRows);
    verticalScrollBar()->setRange(0, static_cast<int>(m_data.rows.size()) - visibleRows);
    horizontalScrollBar()->setPageStep(curveRect().width());
    horizontalScrollBar()->setSingleStep(24);
    horizontalScrollBar()->setRange(0, static_cast<int>(curveRect().width() * (m_zoom - 1)));
}

void Timeline::reveal(int row) {
    QScrollBar* bar = verticalScrollBar();
    bar->setValue(std::clamp(bar->value(), row - bar->pageStep() + 1, row));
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
    if (index < 0)
        return point.x() < labelWidth() ? explain("live") + "\n\nptxas: " + explain("registers") +
                                              "\n\nNext step: " + explain("next step") + "\n\nCtrl and the wheel zoom."
                                        : "";
    const TimelineData::Row& row = m_data.rows[index];
    using Kind = KernelAnalysis::Register::Kind;
    const QString kind = row.reg->kind == Kind::Predicate ? "a predicate" : QString("%1 bits").arg(row.reg->bits);
    QString tip = qs(row.reg->name) + ", " + kind + ", is live over " + counted(row.length, "instruction") + ".\n" +
                  counted(row.reg->writes.size(), "write") + " (●) and " + counted(row.reg->reads.size(), "read") +
                  " (|).";
    if (row.written.line > 0)
        tip += "\nIts value comes from " + qs(row.written.file) + ':' + QString::number(row.written.line) + '.';
    if (!row.variable.isEmpty())
        tip += "\nThere the source assigns " + row.variable + '.';
    return tip;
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
    if (const int row = rowAt(event->pos().y()); row >= 0)
        emit rowPicked(row);
    else if (const int index = instructionAt(event->position().x());
             index >= 0 && !m_data.analysis->instructions[index].source.empty())
        emit linePicked(m_data.analysis->instructions[index].source.front());
}

void Timeline::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)
        zoom(key == Qt::Key_Minus ? 1 / 1.5 : 1.5, curveRect().center().x());
    else if ((key == Qt::Key_Up || key == Qt::Key_Down) && !m_data.rows.empty())
        emit rowPicked(
            std::clamp(m_pickedRow + (key == Qt::Key_Up ? -1 : 1), 0, static_cast<int>(m_data.rows.size()) - 1));
    else
        QAbstractScrollArea::keyPressEvent(event);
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
