#pragma once

#include "core/advice/costs.h"

#include <QStringList>

namespace leeway::views {

/// What a box of the control-flow graph says.
struct BlockText {
    QString title;
    QString summary;
    QStringList instructions; ///< Of a long block, the first and the last few.
};

[[nodiscard]] QString blockName(const KernelAnalysis& analysis, int block);
[[nodiscard]] BlockText describeBlock(const KernelAnalysis& analysis, int block);
/// `1.2 M warp runs · 34 % of the time`.
[[nodiscard]] QString describeCost(const BlockCost& cost);

} // namespace leeway::views
