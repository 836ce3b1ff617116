#pragma once

#include "core/explore/explorer.h"

#include <QString>

namespace leeway::views {

enum class RowOrder { Longest, FirstWrite };

/// What the timeline paints, worked out once.
struct TimelineData {
    struct Row {
        const KernelAnalysis::Register* reg = nullptr;
        Location written;   ///< Where its value comes from.
        std::string siteId; ///< Of the variable that is assigned there, if any.
        QString variable;
        int length = 0; ///< The instructions over which it is live.
    };
    struct Band {
        int begin = 0;
        int end = 0; ///< Excluded.
        int depth = 1;
        Location source;
    };

    std::shared_ptr<const KernelAnalysis> analysis;
    std::vector<Row> rows;
    std::vector<Band> loops;
    int peak = 0;
    int allocated = 0;
    std::optional<OccupancyStep> nextStep;
    int scale = 1; ///< The count at the top of the pressure curve.
};

/// The most registers that give a higher occupancy than the kernel has, if any do.
[[nodiscard]] std::optional<OccupancyStep> nextStepOf(const KernelFigures& kernel);
[[nodiscard]] int peakOf(const KernelAnalysis& analysis);

[[nodiscard]] TimelineData prepareTimeline(std::shared_ptr<const KernelAnalysis> analysis, const KernelFigures& kernel,
                                           const Inventory& inventory, RowOrder order);

} // namespace leeway::views
