#pragma once

#include "core/model/performance.h"
#include "views/performance/diagram.h"

namespace leeway::views {

/// A bar for each resource's load, the greatest first, for as many as fit.
class LoadBars : public Diagram {
public:
    LoadBars();

    /// With `exact` loads, those are marked on the bars.
    void setLoads(std::vector<Load> loads, std::vector<Load> exact);

protected:
    void draw(Canvas& canvas) const override;

private:
    void drawRow(Canvas& canvas, const Load& load, const QRectF& row, double nameWidth) const;

    std::vector<Load> m_loads;
    std::vector<Load> m_exact;
};

} // namespace leeway::views
