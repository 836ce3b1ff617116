#pragma once

#include "core/source/clang/body.h"

namespace leeway::parsing {

/// Whether a copy of a thread's own variable could take its place at one use, and be copied back when the full
/// expression ends, with nothing noticing.
[[nodiscard]] bool canLend(const Body& body, const Access& use);

/// Whether a pointer, a reference or a lambda may reach a local variable by another name.
[[nodiscard]] bool hasLastingAlias(const Body& body, const clang::VarDecl* variable);

/// Whether nothing points or refers into a place once the full expression around it has ended.
[[nodiscard]] bool endsWithExpression(const Body& body, const clang::Expr* place);

} // namespace leeway::parsing
