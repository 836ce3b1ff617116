#include "views/performance/memory_diagram.h"

#include "core/advice/units.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"

#include <cmath>

namespace leeway::views {

namespace {

constexpr double inset = 8;

/// What can become of a sector that is read.
struct Outcome {
    QString name;
    QColor colour;
    double share = 0;
};

std::vector<Outcome> outcomesOf(const CacheTraffic& cache, const Colours& c) {
    return {{"hit", c.loop, cache.hitRate},
            {"first use", blend(c.base, c.text, 0.35), cache.misses.compulsory},
            {"capacity", c.error, cache.misses.capacity},
            {"associativity", c.number, cache.misses.associativity},
            {"in flight", c.dark ? c.variant : c.other, cache.misses.latency},
            {"miss limit", c.selected, cache.misses.outstanding}};
}

} // namespace

MemoryDiagram::MemoryDiagram() : Diagram("memoryDiagram") {
    setMinimumSize(380, 14 * lineHeight());
}

void MemoryDiagram::setLaunch(const LaunchPerformance& launch, const LaunchPerformance* exact) {
    m_memory = launch.memory;
    m_exact = exact ? std::optional(exact->memory) : std::nullopt;
    m_limit = launch.loads.empty() ? std::nullopt : std::optional(launch.loads.front().resource);
    m_ms = launch.ms;
    update();
}

QString MemoryDiagram::textOf(const Figure& figure) const {
    const std::string now = figure(m_memory);
    return qs(m_exact && figure(*m_exact) != now ? figure(*m_exact) + " → " + now : now);
}

void MemoryDiagram::draw(Canvas& canvas) const {
    const QRectF all = QRectF(rect()).adjusted(inset + 0.5, inset + 0.5, -inset - 0.5, -2.5);
    const double thin = lineHeight() + 7;
    const double thick = 2 * lineHeight() + 8;
    const double gap = std::floor(std::min((all.height() - 2 * thin - 2 * thick) / 3, 5.0 * lineHeight()));
    const double side = std::floor(std::min(all.width() * 0.37, 15.0 * lineHeight()));
    const QRectF threads(all.topLeft(), QSizeF(all.width(), thin));
    const QRectF l1(all.left() + side + 12, threads.bottom() + gap, all.width() - side - 12, thick);
    const QRectF l2 = l1.translated(0, thick + gap);
    const QRectF dram(l2.left(), l2.bottom() + gap, l2.width(), thin);
    const QRectF shared(all.left(), l1.top(), side, thick);
    const auto above = [&](const QRectF& box) { return QRectF(box.left(), box.top() - gap, box.width(), gap); };

    const QRectF line = drawBox(canvas, threads, "Threads", explain("sector"), {});
    if (m_memory.usedBytes > 0)
        canvas.write(line, "use " + textOf([](const MemoryTraffic& m) {
                               const double asked = m.l1.readBytes + m.l1.writtenBytes - m.localBytes;
                               return shareText(m.usedBytes < asked ? m.usedBytes / asked : 1);
                           }) + " of the sectors that they ask for",
                     canvas.c.text, Qt::AlignRight);
    drawShared(canvas, shared);
    if (m_memory.sharedPasses > 0 || (m_exact && m_exact->sharedPasses > 0)) {
        drawArrow(canvas, QRectF(above(shared).topLeft(), QSizeF(28, gap)), m_memory.sharedBytes, true);
        canvas.write(above(shared).adjusted(30, 0, 0, 0),
                     textOf([](const MemoryTraffic& m) { return quantityText(m.sharedBytes, "B"); }), canvas.c.text);
    }
    drawCache(canvas, l1, "L1", &MemoryTraffic::l1, Bound::L1Bandwidth);
    drawCache(canvas, l2, "L2", &MemoryTraffic::l2, Bound::L2Bandwidth);
    const double bytesPerS = m_ms > 0 ? (m_memory.dramReadBytes + m_memory.dramWrittenBytes) / m_ms * 1e3 : 0;
    canvas.write(drawBox(canvas, dram, "DRAM", explain("DRAM"), {Bound::DramBandwidth}),
                 qs(quantityText(bytesPerS, "B/s")), canvas.c.text, Qt::AlignRight);

    using M = const MemoryTraffic&;
    drawFlow(canvas, above(l1), [](M m) { return m.l1.readBytes; }, [](M m) { return m.l1.writtenBytes; });
    drawFlow(canvas, above(l2), [](M m) { return m.l2.readBytes; }, [](M m) { return m.l2.writtenBytes; });
    drawFlow(canvas, above(dram), [](M m) { return m.dramReadBytes; }, [](M m) { return m.dramWrittenBytes; });
    drawLegend(canvas, QRectF(QPointF(all.left(), shared.bottom() + 6), QPointF(shared.right(), dram.bottom())));
}

QRectF MemoryDiagram::drawBox(Canvas& canvas, const QRectF& box, const QString& title, const QString& tip,
                              std::initializer_list<Bound> bounds) const {
    const Colours& c = canvas.c;
    const bool limits = std::ranges::count(bounds, m_limit) > 0;
    canvas.painter.setPen(limits ? QPen(c.variant, 2) : QPen(c.line));
    canvas.painter.setBrush(limits ? blend(c.base, c.variant, 0.1) : blend(c.base, c.text, 0.04));
    canvas.painter.drawRoundedRect(box, 4, 4);
    canvas.tips.push_back({box, tip + (limits ? "\nThis is what limits the launch." : "")});
    const QRectF line(box.left() + inset, box.top() + 3, box.width() - 2 * inset, lineHeight() + 1);
    canvas.write(line, title, c.text, Qt::AlignLeft, bold(smallFont()));
    return line.adjusted(QFontMetricsF(bold(smallFont())).horizontalAdvance(title) + 6, 0, 0, 0);
}

void MemoryDiagram::drawCache(Canvas& canvas, const QRectF& box, const QString& name, Cache cache, Bound bound) const {
    const CacheTraffic& own = m_memory.*cache;
    const QRectF line = drawBox(canvas, box, name, explain(name), {bound});
    canvas.write(line, qs(capacityText(own.capacityBytes)), canvas.c.dim);
    const QString hits = "hit rate " + textOf([&](const MemoryTraffic& m) { return shareText((m.*cache).hitRate); });
    canvas.write(line, own.readBytes > 0 ? hits : "no reads", canvas.c.text, Qt::AlignRight);

    const QRectF track(box.left() + inset, line.bottom() + 2.5, box.width() - 2 * inset, lineHeight() - 6);
    canvas.painter.fillRect(track, canvas.c.grid);
    double left = track.left();
    for (const auto& [outcome, colour, share] : outcomesOf(own, canvas.c)) {
        const QRectF part(left, track.top(), own.readBytes > 0 ? track.width() * share : 0, track.height());
        canvas.painter.fillRect(part, colour);
        canvas.tips.push_back({part, outcome + ": " + qs(shareText(share)) + ".\n" + explain(outcome)});
        left = part.right();
    }
}

void MemoryDiagram::drawShared(Canvas& canvas, const QRectF& box) const {
    const QRectF line = drawBox(canvas, box, "Shared memory",
                                explain("shared memory") + '\n' + explain("bank conflict"), {Bound::BankConflicts});
    const bool used = m_memory.sharedPasses > 0;
    const QString conflicts = textOf([](const MemoryTraffic& m) { return quantityText(m.bankConflicts); });
    canvas.write(QRectF(box.left() + inset, line.bottom(), box.width() - inset - 2, lineHeight()),
                 used ? conflicts + " conflicts" : "not used", used ? canvas.c.text : canvas.c.dim);
}

/// Its area goes with the bytes.
void MemoryDiagram::drawArrow(Canvas& canvas, const QRectF& gap, double bytes, bool up) const {
    const MemoryTraffic& m = m_memory;
    const double most = std::max({m.sharedBytes, m.l1.readBytes, m.l1.writtenBytes, m.l2.readBytes, m.l2.writtenBytes,
                                  m.dramReadBytes, m.dramWrittenBytes, 1.0});
    const double half = 0.5 + 6 * std::sqrt(bytes / most);
    const double x = gap.center().x();
    const double tip = up ? gap.top() + 2 : gap.bottom() - 2;
    const double tail = up ? gap.bottom() - 2 : gap.top() + 2;
    const double neck = tip + (up ? 1 : -1) * (5 + half);
    canvas.painter.setPen(Qt::NoPen);
    canvas.painter.setBrush(bytes > 0 ? blend(canvas.c.base, canvas.c.text, 0.5) : canvas.c.grid);
    canvas.painter.drawPolygon(QPolygonF({{x, tip},
                                          {x + half + 4, neck},
                                          {x + half, neck},
                                          {x + half, tail},
                                          {x - half, tail},
                                          {x - half, neck},
                                          {x - half - 4, neck}}));
}

void MemoryDiagram::drawFlow(Canvas& canvas, const QRectF& gap, double (*read)(const MemoryTraffic&),
                             double (*written)(const MemoryTraffic&)) const {
    QRectF half(gap.topLeft(), QSizeF(gap.width() / 2, gap.height()));
    for (const auto bytesOf : {read, written}) {
        drawArrow(canvas, QRectF(half.topLeft(), QSizeF(28, gap.height())), bytesOf(m_memory), bytesOf == read);
        const QRectF line(half.left() + 28, half.center().y() - lineHeight() + 1, half.width() - 28, lineHeight() - 1);
        canvas.write(line, bytesOf == read ? "read" : "written", canvas.c.dim);
        canvas.write(line.translated(0, line.height()),
                     textOf([&](const MemoryTraffic& m) { return quantityText(bytesOf(m), "B"); }), canvas.c.text);
        half.translate(half.width(), 0);
    }
}

void MemoryDiagram::drawLegend(Canvas& canvas, const QRectF& area) const {
    const Colours& c = canvas.c;
    const std::vector<Outcome> l1 = outcomesOf(m_memory.l1, c);
    const std::vector<Outcome> l2 = outcomesOf(m_memory.l2, c);
    const auto rows = static_cast<double>(l1.size() + 1);
    const double height = std::min(area.height() / rows, lineHeight() + 3.0);
    const double column = QFontMetricsF(smallFont()).horizontalAdvance(" >99 %");
    QRectF row(area.left(), area.bottom() - rows * height, area.width(), height);
    const auto writeRow = [&](const QString& first, const QString& second, const QColor& colour) {
        canvas.write(row.adjusted(0, 0, -column, 0), first, colour, Qt::AlignRight);
        canvas.write(row, second, colour, Qt::AlignRight);
        row.translate(0, height);
    };
    const auto cell = [](const CacheTraffic& cache, const Outcome& outcome) {
        return cache.readBytes > 0 && outcome.share > 0 ? qs(shareText(outcome.share)) : "–";
    };
    canvas.write(row, "Sectors read", c.dim);
    writeRow("L1", "L2", c.dim);
    for (std::size_t index = 0; index < l1.size(); ++index) {
        canvas.painter.fillRect(QRectF(row.left(), row.center().y() - 4, 8, 8), l1[index].colour);
        const double cells = column + QFontMetricsF(smallFont()).horizontalAdvance(cell(m_memory.l1, l1[index]));
        canvas.write(row.adjusted(12, 0, -cells, 0), l1[index].name, c.text);
        canvas.tips.push_back({row, explain(l1[index].name)});
        writeRow(cell(m_memory.l1, l1[index]), cell(m_memory.l2, l2[index]), c.text);
    }
}

} // namespace leeway::views
