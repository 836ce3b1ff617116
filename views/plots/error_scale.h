#pragma once

#include "core/display/error_scale.h"
#include "views/common/wording.h"
#include "views/plots/plot.h"

namespace leeway::views {

inline void applyTo(QCPAxis& axis, const ErrorScale& scale) {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (const AxisTick& tick : scale.ticks())
        ticker->addTick(tick.position, qs(tick.label));
    axis.setTicker(ticker);
    axis.setRange(scale.start(), scale.end());
}

} // namespace leeway::views
