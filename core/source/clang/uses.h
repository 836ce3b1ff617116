#pragma once

#include "core/source/clang/loops.h"
#include "core/source/clang/variables.h"

namespace leeway::parsing {

/// Follows each use of a body's variables, and notes what would have to change with their types, or why they cannot
/// have others. The variables of the body and of the helpers that it calls must be in the model.
void describeUses(const Body& body, const LoopIds& loops, const SourceText& text, SourceModel& model,
                  const VariableIds& ids);

} // namespace leeway::parsing
