#pragma once

#include "core/advice/costs.h"
#include "core/explore/registers/holders.h"

#include <QStringList>

namespace leeway::views {

/// What a box of the control-flow graph says.
struct BlockText {
    QString title;
    QString summary;
    QStringList functions;    ///< A line for those that it calls, and one for those that were inlined into it.
    QStringList instructions; ///< Of a long block, the first and the last few.
};

[[nodiscard]] QString blockName(const KernelAnalysis& analysis, int block);
/// `code` is that of the analysis, or null.
[[nodiscard]] BlockText describeBlock(const KernelAnalysis& analysis, const HeldCode* code, int block);
/// `1.2 M warp runs · 34 % of the time`.
[[nodiscard]] QString describeCost(const BlockCost& cost);

} // namespace leeway::views
