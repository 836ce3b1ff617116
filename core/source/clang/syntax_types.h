#pragma once

#include "core/source/syntax.h"

#include <clang/AST/Type.h>

namespace leeway::parsing {

[[nodiscard]] Syntax::Type syntaxTypeOf(clang::QualType type, const clang::ASTContext& context);

} // namespace leeway::parsing
