#pragma once

#include "core/source/clang/body.h"

namespace leeway::parsing {

/// Whether what uses a loaded number would do the same with an object that converts to it.
[[nodiscard]] bool takesAnyNumber(const Body& body, const clang::Stmt* loaded);

/// Whether a reference in a body is only read and assigned, and so never leads to what lies beside its object.
[[nodiscard]] bool keepsToItsValue(const Body& body, const clang::VarDecl* reference);

/// Whether a temporary copy would serve as well as `place`, which is part of one use of a variable.
[[nodiscard]] bool isOnlyRead(const Body& body, const Access& use, const clang::Expr* place);

} // namespace leeway::parsing
