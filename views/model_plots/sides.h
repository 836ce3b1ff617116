#pragma once

#include "core/model/performance.h"

#include <QColor>

namespace leeway::views {

class Results;

/// The exact kernel's launch or the variant's, as a plot draws it.
struct PlottedSide {
    QString name;
    QColor colour;
    const LaunchPerformance* launch = nullptr;
    double timeBand = 1;
    bool isExact = false;
};

/// Those of the two that have the chosen launch, the exact one first.
[[nodiscard]] std::vector<PlottedSide> sidesOf(const Results& results);

} // namespace leeway::views
