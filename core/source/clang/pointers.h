#pragma once

#include "core/source/clang/body.h"

namespace leeway::parsing {

/// Adds a body's pointers and references to the model, with what is done through them. Those of the helpers that it
/// calls must be there already.
void describePointers(const Body& body, const SourceText& text, SourceModel& model);

} // namespace leeway::parsing
