#include "views/lifetimes/timeline.h"

#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QPainter>
#include <QScrollBar>

#include <cmath>

namespace leeway::views {

namespace {

/// The least of 1, 2, 5, 10, 20, … that is at least `least`.
int roundStep(double least) {
    for (int decade = 1;; decade *= 10)
        for (const int digit : {1, 2, 5})
            if (decade * digit >= least)
                return decade * digit;
}

QColor withAlpha(QColor colour, int alpha) {
    colour.setAlpha(alpha);
    return colour;
}

} // namespace

void Timeline::paintEvent(QPaintEvent*) {
    const Colours c = colours();
    QPainter painter(viewport());
    const QRect all = viewport()->rect();
    painter.fillRect(all, c.base);
    if (instructionCount() == 0)
        return;
    const int firstRow = verticalScrollBar()->value();
    const int endRow = std::min(firstRow + verticalScrollBar()->pageStep() + 1, static_cast<int>(m_data.rows.size()));
    for (int row = firstRow; row < endRow; ++row)
        paintRowLabel(painter, c, row);
    painter.setFont(font());
    paintCurveLabels(painter, c);
    painter.setPen(c.line);
    painter.drawLine(0, headerHeight() - 1, all.width(), headerHeight() - 1);
    painter.drawLine(labelWidth() - 1, 0, labelWidth() - 1, all.height());

    painter.setClipRect(all.adjusted(labelWidth(), 0, 0, 0));
    paintBands(painter, c);
    paintRuler(painter, c);
    paintCurve(painter, c);
    painter.setRenderHint(QPainter::Antialiasing);
    for (int row = firstRow; row < endRow; ++row)
        paintRow(painter, c, row);
    if (m_hoverInstruction >= 0) {
        const double x = std::floor(xOf(m_hoverInstruction + 0.5)) + 0.5;
        painter.setPen(withAlpha(c.text, 150));
        painter.drawLine(QLineF(x, rowHeight(), x, all.height()));
        painter.setBrush(c.text);
        painter.drawEllipse(QPointF(x, yOf(m_data.analysis->instructions[m_hoverInstruction].liveRegisters)), 2, 2);
    }
}

void Timeline::paintBands(QPainter& painter, const Colours& c) const {
    for (const TimelineData::Band& loop : m_data.loops) {
        const double left = std::max(xOf(loop.begin), labelWidth() - 1.0);
        const double right = std::min<double>(xOf(loop.end), viewport()->width());
        if (right <= left)
            continue;
        painter.fillRect(QRectF(left, rowHeight(), right - left, viewport()->height()), withAlpha(c.loop, 16));
        const QRectF tag(left, curveRect().bottom() + 2, std::max(right - left - 1, 1.0), rowHeight() - 3);
        painter.fillRect(tag, blend(c.base, c.loop, std::min(0.12 + 0.13 * loop.depth, 0.6)));
        // An outer loop is named only in the part that the inner ones leave free.
        double free = tag.width();
        for (const TimelineData::Band& inner : m_data.loops)
            if (inner.depth > loop.depth && inner.begin >= loop.begin && inner.begin < loop.end)
                free = std::min(free, xOf(inner.begin) - left);
        const QString line = loop.source.line > 0 ? QString::number(loop.source.line) : "";
        for (const QString& name : {QString(line.isEmpty() ? "loop" : "loop at line " + line), QString("↻" + line)}) {
            if (fontMetrics().horizontalAdvance(name) + 5 < free) {
                painter.setPen(c.text);
                painter.drawText(tag.adjusted(3, -2, 0, 2), Qt::AlignVCenter, name);
                break;
            }
        }
    }
}

void Timeline::paintRuler(QPainter& painter, const Colours& c) const {
    const int step = roundStep(64 / instructionWidth());
    for (int tick = std::max(instructionAt(labelWidth()), 0) / step * step;
         tick < instructionCount() && xOf(tick) < viewport()->width(); tick += step) {
        const int x = qRound(xOf(tick));
        painter.setPen(c.line);
        painter.drawLine(x, 3, x, rowHeight());
        painter.setPen(c.dim);
        if (const QString number = QString::number(tick);
            x + fontMetrics().horizontalAdvance(number) + 4 < viewport()->width())
            painter.drawText(QRect(x + 4, 0, 60, rowHeight()), Qt::AlignVCenter, number);
    }
}

void Timeline::paintCurve(QPainter& painter, const Colours& c) const {
    const std::vector<KernelAnalysis::Instruction>& instructions = m_data.analysis->instructions;
    // Instructions narrower than a pixel are drawn as one, at their highest count.
    const int stride = static_cast<int>(std::ceil(1 / instructionWidth()));
    QPolygonF outline;
    for (int index = std::max(instructionAt(labelWidth()), 0) / stride * stride;
         index < instructionCount() && xOf(index) < viewport()->width(); index += stride) {
        const int end = std::min(index + stride, instructionCount());
        int live = 0;
        bool lit = false;
        for (int each = index; each < end; ++each) {
            live = std::max(live, instructions[each].liveRegisters);
            lit = lit || m_litInstructions[each];
        }
        const QPointF left(std::round(xOf(index)), std::round(yOf(live)));
        const QPointF right(std::round(xOf(end)), left.y());
        painter.fillRect(QRectF(left, QPointF(right.x(), yOf(0))),
                         lit ? withAlpha(c.selected, 120) : withAlpha(c.variant, 60));
        outline << left << right;
    }
    painter.setPen(c.variant);
    painter.drawPolyline(outline);
    const auto rule = [&](int registers, const QPen& pen) {
        painter.setPen(pen);
        painter.drawLine(labelWidth(), qRound(yOf(registers)), viewport()->width(), qRound(yOf(registers)));
    };
    rule(m_data.allocated, c.exact);
    if (m_data.nextStep)
        rule(m_data.nextStep->maxRegisters, QPen(c.error, 1, Qt::DashLine));
}

void Timeline::paintCurveLabels(QPainter& painter, const Colours& c) const {
    struct Label {
        int registers;
        QString text;
        QColor colour;
    };
    std::vector<Label> labels{{m_data.allocated, "ptxas gives", c.text}, {m_data.peak, "most live", c.variant}};
    if (m_data.nextStep)
        labels.push_back(
            {m_data.nextStep->maxRegisters, percentText(m_data.nextStep->fraction) + " occupancy at", c.error});
    std::ranges::stable_sort(labels, std::greater(), &Label::registers);
    QRect box(0, 0, labelWidth() - 7, rowHeight() - 2);
    const auto write = [&](const QString& text, const QColor& colour) {
        painter.setPen(colour);
        painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter, text);
    };
    write("PTX instruction", c.dim);
    for (std::size_t index = 0; index < labels.size(); ++index) {
        const int lowest = headerHeight() - rowHeight() - static_cast<int>(labels.size() - index) * box.height();
        box.moveTop(
            std::max(box.bottom() + 1, std::min(qRound(yOf(labels[index].registers)) - box.height() / 2, lowest)));
        write(labels[index].text + ' ' + QString::number(labels[index].registers), labels[index].colour);
    }
    box.moveBottom(headerHeight() - 2);
    painter.setPen(c.dim);
    painter.drawText(box.adjusted(8, 0, 0, 0), Qt::AlignVCenter, "PTX register");
    write("line", c.dim);
}

void Timeline::paintRowLabel(QPainter& painter, const Colours& c, int row) const {
    const TimelineData::Row& own = m_data.rows[row];
    const QRect rect = rowRect(row);
    painter.fillRect(rect, blend(c.base, c.text, row == m_hoverRow ? 0.09 : row % 2 * 0.025));
    if (row == m_pickedRow)
        painter.fillRect(rect, blend(c.selectedFill, c.selected, 0.2));
    else if (m_litRows[row])
        painter.fillRect(0, rect.top(), labelWidth(), rect.height(), c.selectedFill);
    const int digit = fontMetrics().horizontalAdvance('0');
    const auto write = [&](int x, int width, const QString& text, Qt::Alignment side) {
        painter.drawText(QRect(x, rect.top(), width, rect.height()), side | Qt::AlignVCenter,
                         fontMetrics().elidedText(text, Qt::ElideRight, width));
    };
    painter.setPen(c.dim);
    write(8, digit * 8, qs(own.reg->name), Qt::AlignLeft);
    if (own.written.line > 0)
        write(0, labelWidth() - 7, QString::number(own.written.line), Qt::AlignRight);
    painter.setPen(c.text);
    write(8 + digit * 8, digit * 9, own.variable, Qt::AlignLeft);
}

void Timeline::paintRow(QPainter& painter, const Colours& c, int row) const {
    using Kind = KernelAnalysis::Register::Kind;
    const KernelAnalysis::Register& reg = *m_data.rows[row].reg;
    const double middle = rowRect(row).top() + rowHeight() / 2.0;
    const bool holdsData = reg.kind == Kind::Float || !m_data.rows[row].variable.isEmpty();
    const QColor colour = m_litRows[row] ? c.selected : holdsData ? c.variant : c.dim;
    const double half = reg.kind == Kind::Predicate ? 1 : reg.bits > 32 ? 4 : reg.bits < 32 ? 1.5 : 2.5;
    const double right = viewport()->width();
    for (const KernelAnalysis::Range& range : reg.live) {
        const double from = std::max(xOf(range.begin + 0.5), 0.0);
        const double to = std::min(std::max(xOf(range.end + 0.5), xOf(range.begin + 0.5) + 1), right);
        if (from < to)
            painter.fillRect(QRectF(from, middle - half, to - from, 2 * half), blend(c.base, colour, 0.55));
    }
    // Marks that would cover each other are drawn once.
    const auto mark = [&](const std::vector<int>& instructions, const auto& draw) {
        double last = -10;
        for (const int instruction : instructions)
            if (const double x = xOf(instruction + 0.5); x > 0 && x < right && std::abs(x - last) >= 2)
                draw(last = x);
    };
    const QColor strong = blend(colour, c.text, 0.35);
    mark(reg.reads, [&](double x) { painter.fillRect(QRectF(std::floor(x), middle - 5, 1, 10), strong); });
    painter.setPen(Qt::NoPen);
    painter.setBrush(strong);
    mark(reg.writes, [&](double x) { painter.drawEllipse(QPointF(x, middle), 3, 3); });
}

} // namespace leeway::views
