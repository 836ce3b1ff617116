#pragma once

#include "core/source/clang/loops.h"

namespace leeway::parsing {

/// Adds a body's floating-point variables to the model. One that is there already, from another instance of the same
/// template, gains this instance's uses and obstacles.
void describeVariables(const Body& body, const LoopIds& loops, const SourceText& text, SourceModel& model);

} // namespace leeway::parsing
