#pragma once

#include "core/source/clang/body.h"

namespace leeway::parsing {

using LoopIds = std::map<const clang::Stmt*, LoopId>;

/// Adds a body's loops to the model. Of one that is there already, from another instance of the same template, only
/// what holds for both is kept.
LoopIds describeLoops(const Body& body, const SourceText& text, SourceModel& model);

} // namespace leeway::parsing
