#pragma once

#include "core/explore/registers/flow.h"

namespace leeway::registers {

struct Naming {
    std::vector<std::optional<Local>> names; ///< For each node, the variable that holds it, if the evidence names one.
    std::vector<Statements::Reach> reach;    ///< For each node, all that it may be in.
};

/// Names the nodes of a flow.
///
/// A value is born into a variable if its instruction comes from a statement that assigns the variable, and computes
/// that assignment's expression. It may then be copied to other variables, at no instruction. Of all those, it is held
/// by the nearest that the statements which use it do read.
[[nodiscard]] Naming nameNodes(const Flow& flow, const Statements& statements);

} // namespace leeway::registers
