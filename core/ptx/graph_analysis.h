#pragma once

#include "core/ptx/analysis.h"
#include "core/ptx/cfg.h"

namespace leeway::ptx {

/// Adds the blocks and the loops to an analysis that has its instructions.
void describeGraph(const Cfg& cfg, KernelAnalysis& analysis);

} // namespace leeway::ptx
