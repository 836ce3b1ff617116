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

void paintArrow(QPainter& painter, const QPointF& centre, bool isOpen, const QColor& colour) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour, 1.3));
    painter.translate(centre);
    painter.rotate(isOpen ? 90 : 0);
    painter.drawPolyline(QPolygonF({{-1.5, -3.2}, {1.7, 0}, {-1.5, 3.2}}));
    painter.restore();
}

} // namespace

void Timeline::paintEvent(QPaintEvent*) {
    const Colours c = colours();
    QPainter painter(viewport());
    const QRect all = viewport()->rect();
    painter.fillRect(all, c.base);
    if (instructionCount() == 0)
        return;
    const int first = verticalScrollBar()->value();
    const auto visible = std::span(m_listed).subspan(
        first, std::min<std::size_t>(verticalScrollBar()->pageStep() + 1, m_listed.size() - first));
    for (const int row : visible)
        paintRowLabel(painter, c, row);
    painter.setFont(font());
    paintCurveLabels(painter, c);
    painter.setPen(c.line);
    painter.drawLine(0, headerHeight() - 1, all.width(), headerHeight() - 1);
    painter.drawLine(labelWidth() - 1, 0, labelWidth() - 1, all.height());

    painter.setClipRect(all.adjusted(labelWidth(), 0, 0, 0));
    paintBands(painter, c);
    paintRuler(painter, c);
    if (m_data.exactCode)
        paintExactCurve(painter, c);
    paintCurve(painter, c);
    paintSpills(painter, c);
    for (const int row : visible)
        paintRow(painter, c, row);
    paintCursors(painter, c);
}

void Timeline::paintCursors(QPainter& painter, const Colours& c) const {
    painter.setRenderHint(QPainter::Antialiasing);
    for (const int at : {m_hoverInstruction, m_point}) {
        if (at < 0)
            continue;
        const double x = std::floor(xOf(at + 0.5)) + 0.5;
        painter.setPen(withAlpha(c.text, at == m_point ? 170 : 70));
        painter.drawLine(QLineF(x, textHeight(), x, viewport()->height()));
        painter.setBrush(at == m_point ? c.base : c.text);
        const double radius = at == m_point ? 3 : 2;
        painter.drawEllipse(QPointF(x, yOf(m_data.code->analysis.instructions[at].liveRegisters)), radius, radius);
    }
}

void Timeline::paintBands(QPainter& painter, const Colours& c) const {
    for (const LoopBand& loop : m_data.loops) {
        const double left = std::max(xOf(loop.begin), labelWidth() - 1.0);
        const double right = std::min<double>(xOf(loop.end), viewport()->width());
        if (right <= left)
            continue;
        painter.fillRect(QRectF(left, textHeight(), right - left, viewport()->height()), withAlpha(c.loop, 16));
        const QRectF tag(left, curveRect().bottom() + 2, std::max(right - left - 1, 1.0), textHeight() - 3);
        painter.fillRect(tag, blend(c.base, c.loop, std::min(0.12 + 0.13 * loop.depth, 0.6)));
        // An outer loop is named only in the part that the inner ones leave free.
        double free = tag.width();
        for (const LoopBand& inner : m_data.loops)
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
        painter.drawLine(x, 3, x, textHeight());
        painter.setPen(c.dim);
        if (const QString number = QString::number(tick);
            x + fontMetrics().horizontalAdvance(number) + 4 < viewport()->width())
            painter.drawText(QRect(x + 4, 0, 60, textHeight()), Qt::AlignVCenter, number);
    }
}

void Timeline::paintCurve(QPainter& painter, const Colours& c) const {
    const std::vector<KernelAnalysis::Instruction>& instructions = m_data.code->analysis.instructions;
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
    rule(m_data.allocated, blend(c.variant, c.text, 0.6));
    if (m_data.kernel->nextStep)
        rule(m_data.kernel->nextStep->maxRegisters, QPen(c.error, 1, Qt::DashLine));
}

void Timeline::paintExactCurve(QPainter& painter, const Colours& c) const {
    const std::vector<KernelAnalysis::Instruction>& instructions = m_data.exactCode->analysis.instructions;
    const auto exactAt = [&](int x) { return m_data.alignment.toOther((x - xOf(0)) / instructionWidth()); };
    QPolygonF outline;
    for (int x = labelWidth(); x < viewport()->width() && exactAt(x) < static_cast<double>(instructions.size()); ++x) {
        int live = 0;
        for (int at = std::max(static_cast<int>(exactAt(x)), 0); at < std::ssize(instructions) && at < exactAt(x + 1);
             ++at)
            live = std::max(live, instructions[at].liveRegisters);
        const QPointF top(x, std::round(yOf(live)));
        painter.fillRect(QRectF(top, QPointF(x + 1, yOf(0))), withAlpha(c.exact, 36));
        outline << top << top + QPointF(1, 0);
    }
    painter.setPen(withAlpha(c.exact, 170));
    painter.drawPolyline(outline);
    painter.setPen(QPen(c.exact, 1, Qt::DotLine));
    const int y = qRound(yOf(m_data.exactKernel->resources.registers));
    painter.drawLine(labelWidth(), y, viewport()->width(), y);
}

void Timeline::paintSpills(QPainter& painter, const Colours& c) const {
    for (const int at : m_data.code->spills)
        painter.fillRect(QRectF(std::floor(xOf(at)), yOf(0) - 7, std::max(std::floor(instructionWidth()), 1.0), 7),
                         c.error);
}

void Timeline::paintCurveLabels(QPainter& painter, const Colours& c) const {
    struct Label {
        int registers;
        QString text;
        QString count;
        QColor colour;
    };
    const auto change = [&](int exact, int shown) {
        return (exact != shown ? QString("%1 → ").arg(exact) : "") + QString::number(shown);
    };
    const KernelRegisters& kernel = *m_data.kernel;
    const KernelRegisters& exact = m_data.exactKernel ? *m_data.exactKernel : kernel;
    std::vector<Label> labels{
        {m_data.allocated, "allocated", change(exact.resources.registers, m_data.allocated), c.text},
        {m_data.peak, "most live",
         change((m_data.exactCode ? m_data.exactCode : m_data.code)->liveAtPeak(), m_data.peak), c.variant}};
    if (const auto& step = kernel.nextStep)
        labels.push_back({step->maxRegisters, percentText(step->fraction) + " occupancy at",
                          QString::number(step->maxRegisters), c.error});
    if (const int bytes = kernel.resources.spillStoreBytes + kernel.resources.spillLoadBytes; bytes > 0)
        labels.push_back({0, "▮ spills, in bytes", QString::number(bytes), c.error});
    std::ranges::stable_sort(labels, std::greater(), &Label::registers);
    QRect box(0, 0, labelWidth() - 7, textHeight() - 2);
    const auto write = [&](const QString& text, const QColor& colour) {
        painter.setPen(colour);
        painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter, text);
    };
    write(levelName(kernel, *m_data.code) + " instruction", c.dim);
    for (std::size_t index = 0; index < labels.size(); ++index) {
        const int lowest = headerHeight() - textHeight() - static_cast<int>(labels.size() - index) * box.height();
        box.moveTop(
            std::max(box.bottom() + 1, std::min(qRound(yOf(labels[index].registers)) - box.height() / 2, lowest)));
        write(labels[index].text + ' ' + labels[index].count, labels[index].colour);
    }
    box.moveBottom(headerHeight() - 2);
    painter.setPen(c.dim);
    painter.drawText(box.adjusted(8, 0, 0, 0), Qt::AlignVCenter, "Held by");
    write(m_point == m_data.code->peak ? "at the peak" : QString("at %1").arg(m_point), c.dim);
}

void Timeline::paintRowLabel(QPainter& painter, const Colours& c, int row) const {
    const TimelineData::Row& own = m_data.rows[row];
    const QRect rect = rowRect(row);
    painter.fillRect(rect, blend(c.base, c.text, row == m_hoverRow ? 0.08 : m_positions[row] % 2 * 0.025));
    if (isLit(row))
        painter.fillRect(0, rect.top(), labelWidth(), rect.height(), c.selectedFill);
    if (!own.children.empty())
        paintArrow(painter, QPointF(indentOf(row) - 8, rect.center().y() + 1), m_open.contains(own.key), c.dim);

    const double held = own.track.at(m_point);
    const double exact = own.depth == 0 && m_data.exactCode ? exactAtPoint(own) : held;
    QRect free = rect;
    free.setLeft(indentOf(row));
    free.setRight(labelWidth() - 8);
    const auto write = [&](const QString& text, const QFont& font, const QColor& colour, Qt::Alignment side) {
        const QString shown = QFontMetrics(font).elidedText(text, Qt::ElideRight, free.width());
        if (shown.size() < std::min<qsizetype>(text.size(), 4))
            return;
        painter.setFont(font);
        painter.setPen(colour);
        painter.drawText(free, side | Qt::AlignVCenter, shown);
        const int taken = QFontMetrics(font).horizontalAdvance(shown) + 5;
        free.adjust(side == Qt::AlignLeft ? taken : 0, 0, side == Qt::AlignLeft ? 0 : -taken, 0);
    };
    if (held > 0 || exact > 0)
        write(registersText(held), own.depth == 0 ? bold(font()) : font(), c.text, Qt::AlignRight);
    if (exact != held)
        write(registersText(exact) + " →", font(), c.dim, Qt::AlignRight);
    QFont nameFont = own.kind == Holder::Kind::Variable && !own.tenure && held > 0 ? bold(font()) : font();
    nameFont.setItalic(own.holders.empty());
    write(own.label, nameFont, held > 0 || exact > 0 ? c.text : c.dim, Qt::AlignLeft);
    write(own.detail, font(), c.dim, Qt::AlignLeft);
}

/// Runs that share a pixel are drawn as one, at their highest count.
void Timeline::paintTrack(QPainter& painter, const Track& track, bool isExact, double middle, double heightOfOne,
                          const QColor& colour) const {
    const auto edge = [&](int at) { return std::round(xOf((isExact ? m_data.alignment.toShown(at) : at) + 0.5)); };
    auto run = std::ranges::partition_point(track.runs, [&](const auto& one) { return edge(one.end) < labelWidth(); });
    while (run != track.runs.end() && edge(run->begin) < viewport()->width()) {
        const double left = std::max(edge(run->begin), 0.0);
        const double right = std::clamp<double>(edge(run->end), left + 1, viewport()->width() + 1);
        double registers = run->registers;
        for (++run; run != track.runs.end() && edge(run->end) <= right; ++run)
            registers = std::max(registers, run->registers);
        const double height = std::max(std::round(registers * heightOfOne), 1.0);
        painter.fillRect(QRectF(left, std::round(middle - height / 2), right - left, height), colour);
    }
}

void Timeline::paintRow(QPainter& painter, const Colours& c, int row) const {
    const TimelineData::Row& own = m_data.rows[row];
    const QRectF room = QRectF(rowRect(row)).adjusted(0, 2, 0, -2);
    const bool canMerge = std::ranges::any_of(own.holders, [](const Holder& holder) { return !holder.site.empty(); });
    const QColor colour = isLit(row) ? c.selected : canMerge ? c.variant : blend(c.other, c.dim, 0.35);
    double exactMost = 0;
    for (const Track& track : own.exact)
        exactMost += track.most;
    // A bar's height follows its count within the row. Between rows it grows more slowly, so that one register shows.
    const bool isOverlay = m_data.exactCode && own.depth == 0;
    const double lane = isOverlay ? std::floor(room.height() / 2) : room.height();
    const double most = std::max({own.track.most, exactMost, 1.0});
    const double gaps = std::max<double>(own.exact.size(), 1) - 1;
    const double heightOfOne = std::min(3 + 2.5 * std::log2(most), lane - std::min(gaps, 2.0)) / most;

    double top = room.top() + (lane - exactMost * heightOfOne - gaps) / 2;
    for (const Track& track : own.exact) {
        const double height = std::max(std::floor(track.most * heightOfOne), 1.0);
        paintTrack(painter, track, true, top + height / 2, height / track.most, blend(c.base, c.exact, 0.6));
        top += height + (gaps > 2 ? 0 : 1);
    }
    const double middle = room.bottom() - lane / 2;
    paintTrack(painter, own.track, false, middle, heightOfOne, blend(c.base, colour, 0.75));
    if (!isOverlay)
        paintMarks(painter, own, middle, blend(colour, c.text, 0.4));
}

/// Marks are left out where there are so many that they would hide the bar, until zooming parts them.
void Timeline::paintMarks(QPainter& painter, const TimelineData::Row& row, double middle, const QColor& colour) const {
    const auto mark = [&](const std::vector<int>& instructions, double pixelsEach, const auto& draw) {
        const auto first =
            std::ranges::partition_point(instructions, [&](int at) { return xOf(at + 1) < labelWidth(); });
        const auto end =
            std::ranges::partition_point(instructions, [&](int at) { return xOf(at) < viewport()->width(); });
        if (end - first > 6 && static_cast<double>(end - first) * pixelsEach > xOf(*std::prev(end)) - xOf(*first))
            return;
        for (const int at : std::ranges::subrange(first, end))
            draw(xOf(at + 0.5));
    };
    mark(row.reads, 7,
         [&](double x) { painter.fillRect(QRectF(std::floor(x), std::round(middle) - 4, 1, 8), colour); });
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    mark(row.writes, 14, [&](double x) { painter.drawEllipse(QPointF(x, middle), 2.5, 2.5); });
    painter.setRenderHint(QPainter::Antialiasing, false);
}

} // namespace leeway::views
