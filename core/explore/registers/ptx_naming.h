#pragma once

#include "core/explore/registers/flow.h"

namespace leeway::registers {

/// For each node of a flow, the variable that holds it, if the evidence names one.
///
/// A value is born into a variable if its instruction comes from a statement that assigns the variable, and computes
/// that assignment's expression. It may then be copied to other variables, at no instruction. Of all those, it is held
/// by the nearest that the statements which use it do read.
[[nodiscard]] std::vector<std::optional<Local>> nameNodes(const Flow& flow, const ptx::Function& function,
                                                          const std::string& kernel, const Statements& statements);

} // namespace leeway::registers
