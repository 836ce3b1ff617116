#pragma once

#include "core/model/performance.h"
#include "views/performance/diagram.h"

namespace leeway::views {

/// The levels of memory from the threads down to DRAM, with the traffic between them, and each cache's hits and misses
/// by cause. The level that limits the launch is outlined.
class MemoryDiagram : public Diagram {
public:
    MemoryDiagram();

    /// With an `exact` launch, figures that differ read `exact → this one`.
    void setLaunch(const LaunchPerformance& launch, const LaunchPerformance* exact);

protected:
    void draw(Canvas& canvas) const override;

private:
    using Figure = std::function<std::string(const MemoryTraffic&)>;
    using Cache = CacheTraffic MemoryTraffic::*;

    [[nodiscard]] QString textOf(const Figure& figure) const;
    /// Returns the area inside it for its first line, which has the title.
    QRectF drawBox(Canvas& canvas, const QRectF& box, const QString& title, const QString& tip,
                   std::initializer_list<Bound> bounds) const;
    void drawCache(Canvas& canvas, const QRectF& box, const QString& name, Cache cache, Bound bound) const;
    void drawShared(Canvas& canvas, const QRectF& box) const;
    void drawArrow(Canvas& canvas, const QRectF& gap, double bytes, bool up) const;
    void drawFlow(Canvas& canvas, const QRectF& gap, double (*read)(const MemoryTraffic&),
                  double (*written)(const MemoryTraffic&)) const;
    void drawLegend(Canvas& canvas, const QRectF& area) const;

    MemoryTraffic m_memory;
    std::optional<MemoryTraffic> m_exact;
    std::optional<Bound> m_limit;
    double m_ms = 0;
};

} // namespace leeway::views
