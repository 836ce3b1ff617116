#pragma once

#include "core/source/clang/body.h"

namespace leeway::parsing {

/// The first thing in a loop that may add to a value which no variable's accesses show: an update of a member of
/// `this` or of what a call returns, or a call to a function that updates more than its own variables and arguments.
/// Null if there is none.
[[nodiscard]] const clang::Expr* findHiddenUpdate(const Body& body, const clang::Stmt* loop);

} // namespace leeway::parsing
