#pragma once

#include "core/source/clang/body.h"

namespace leeway::parsing {

/// How a declaration spells the type of what its variable holds, or points or refers to.
struct SpelledType {
    Span type;
    bool isAuto = false;
    bool hasExtents = false;
};

/// Nothing if one piece of text does not stand for just that type, as with a typedef for a pointer.
[[nodiscard]] std::optional<SpelledType> spelledTypeOf(const clang::VarDecl& declared, const SourceText& text);

/// Fills in where and how a variable is declared, and adds its statement to the model. Says why not if it cannot.
[[nodiscard]] std::optional<std::string> describeDeclarator(const Body& body, const clang::VarDecl& declared,
                                                            VariableId id, const SourceText& text, SourceModel& model);

/// Whether an expression of a struct's type is spelled as one of another type.
[[nodiscard]] bool isConverted(const clang::Expr* value);
/// The list in braces that an expression of a struct's type is made from, or null.
[[nodiscard]] const clang::Expr* bracedListOf(const clang::Expr* value);

} // namespace leeway::parsing
