#pragma once

#include "core/source/clang/body.h"

namespace leeway::parsing {

/// Adds how one instance of a function reaches a shared array's elements. The variable's declaration must have been
/// described, and its uses not yet.
void describeSharedArray(const Body& body, const clang::VarDecl& declared, const SourceText& text, Variable& variable);

} // namespace leeway::parsing
