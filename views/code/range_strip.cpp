#include "views/code/range_strip.h"

#include "views/code/code_editor.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QCoreApplication>
#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

namespace leeway::views {

namespace {

constexpr int stripMargin = 4;
constexpr int wantedStrip = 112; ///< It leaves room for the comments on a laptop.
constexpr int widestStrip = 150;

bool isLiveAfter(const HeldCode::Tenure& tenure, int instruction) {
    const auto range = std::ranges::lower_bound(tenure.live, instruction, {}, &KernelAnalysis::Range::end);
    return range != tenure.live.end() && range->begin <= instruction;
}

} // namespace

QString holdersText(const KernelRegisters& kernel, const HeldCode::Tenure& tenure) {
    QStringList names;
    for (const int index : tenure.holders) {
        const Holder& holder = kernel.holders[index];
        names << (holder.kind == Holder::Kind::Variable || holder.name.empty()
                      ? qs(holder.name.empty() ? nameOf(holder.kind) : holder.name)
                      : qs(nameOf(holder.kind)) + " in " + qs(holder.name));
    }
    return names.join(" + ");
}

bool isSelected(const KernelRegisters& kernel, const HeldCode::Tenure& tenure, const Selected& selected) {
    if (!selected.registerName.empty())
        return selects(selected, tenure);
    return std::ranges::any_of(tenure.holders, [&](int holder) { return selected.is(kernel.holders[holder]); });
}

RangeStrip::RangeStrip(CodeEditor& editor, Picked picked) : m_editor(editor), m_picked(std::move(picked)) {
    setObjectName("liveRanges");
    connect(&editor, &CodeEditor::SCN_UPDATEUI, this, [this] { update(); });
}

void RangeStrip::setCode(SharedRegisters kernel, std::vector<int> instructions) {
    m_kernel = std::move(kernel);
    m_instructions = std::move(instructions);
    m_columns.clear();
    m_columnCount = 1;
    for (const HeldCode::Tenure& tenure : m_kernel->sass->tenures) {
        m_columns.push_back(qs(tenure.reg).mid(1).toInt());
        m_columnCount = std::max(m_columnCount, m_columns.back() + 1);
    }
    setFixedWidth(static_cast<int>(m_columnCount * columnWidth()) + 2 * stripMargin);
    update();
}

void RangeStrip::setSelected(Selected selected) {
    m_selected = std::move(selected);
    update();
}

double RangeStrip::columnWidth() const {
    // Columns of one pixel have no gaps between them.
    return 2 * m_columnCount > widestStrip ? 1 : std::clamp(wantedStrip / m_columnCount, 2, 4);
}

int RangeStrip::instructionOnRow(int row) const {
    const int line = m_editor.firstVisibleLine() + row;
    return line >= 0 && line < std::ssize(m_instructions) ? m_instructions[line] : -1;
}

const HeldCode::Tenure* RangeStrip::tenureAt(const QPoint& point) const {
    const int at = instructionOnRow(point.y() / m_editor.textHeight(0));
    const auto column = static_cast<int>(std::floor((point.x() - stripMargin) / columnWidth()));
    for (const int after : {at, at - 1})
        for (std::size_t index = 0; index < m_columns.size() && at >= 0; ++index)
            if (m_columns[index] == column && isLiveAfter(m_kernel->sass->tenures[index], after))
                return &m_kernel->sass->tenures[index];
    return nullptr;
}

void RangeStrip::paintEvent(QPaintEvent*) {
    const Colours c = colours();
    QPainter painter(this);
    painter.fillRect(rect(), c.base);
    painter.fillRect(0, 0, 1, height(), c.grid);
    const int lineHeight = m_editor.textHeight(0);
    // A line that has no instruction carries on what is live after the one before it.
    std::vector<std::pair<int, bool>> rows;
    int last = -1;
    for (int row = -1; last < 0 && row >= -m_editor.firstVisibleLine(); --row)
        last = instructionOnRow(row);
    for (int row = 0; row * lineHeight < height(); ++row)
        rows.emplace_back(last = std::max(last, instructionOnRow(row)), instructionOnRow(row) >= 0);

    for (std::size_t index = 0; index < m_columns.size() && !rows.empty(); ++index) {
        const HeldCode::Tenure& tenure = m_kernel->sass->tenures[index];
        if (tenure.live.back().end + 1 < rows.front().first || tenure.live.front().begin > rows.back().first)
            continue;
        const bool canMerge = !m_kernel->holders[tenure.holders.front()].site.empty();
        const QColor colour = isSelected(*m_kernel, tenure, m_selected) ? c.selected : canMerge ? c.variant : c.dim;
        QRectF cell(stripMargin + m_columns[index] * columnWidth(), 0, std::max(columnWidth() - 1, 1.0), lineHeight);
        const int half = lineHeight / 2;
        for (const auto& [at, isOwn] : rows) {
            if (isLiveAfter(tenure, isOwn ? at - 1 : at))
                painter.fillRect(cell.adjusted(0, 0, 0, half - lineHeight), blend(c.base, colour, 0.45));
            if (isLiveAfter(tenure, at))
                painter.fillRect(cell.adjusted(0, half, 0, 0), blend(c.base, colour, 0.45));
            const bool writes = isOwn && std::ranges::binary_search(tenure.writes, at);
            if (writes || (isOwn && std::ranges::binary_search(tenure.reads, at)))
                painter.fillRect(QRectF(cell.left() - writes, cell.top() + half - 2, cell.width() + 2 * writes, 4),
                                 blend(colour, c.text, writes ? 0.6 : 0.2));
            cell.translate(0, lineHeight);
        }
    }
}

void RangeStrip::mousePressEvent(QMouseEvent* event) {
    if (const HeldCode::Tenure* tenure = tenureAt(event->pos()))
        m_picked(*tenure);
}

void RangeStrip::wheelEvent(QWheelEvent* event) {
    QCoreApplication::sendEvent(m_editor.verticalScrollBar(), event);
}

bool RangeStrip::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const HeldCode::Tenure* tenure = tenureAt(help->pos());
    QToolTip::showText(
        help->globalPos(),
        plainTip(tenure ? qs(tenure->reg) + ": " + holdersText(*m_kernel, *tenure)
                        : "Live ranges, with a column for each register from R0. Marks are writes and reads."),
        this);
    return true;
}

} // namespace leeway::views
