#pragma once

#include "core/ptx/analysis.h"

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

} // namespace leeway::views
