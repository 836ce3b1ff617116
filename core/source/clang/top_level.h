#pragma once

#include "core/source/clang/source_text.h"

namespace clang {
class Decl;
class NamespaceDecl;
} // namespace clang

namespace leeway::parsing {

/// The user's files as a row of pieces that can each be kept or cut out.
struct TopLevel {
    /// Declarations at namespace scope that share their text, as `typedef struct {…} a, b;` does.
    struct Piece {
        Span span; ///< With its leading attributes and its semicolon.
        std::vector<const clang::Decl*> declarations;
    };
    std::vector<Piece> pieces; ///< Sorted and disjoint.
    std::vector<Span> braces;  ///< `namespace a {`, `extern "C" {` and their closing braces.

    [[nodiscard]] const Piece* pieceAt(Span point) const;
};

[[nodiscard]] TopLevel splitTopLevel(const clang::ASTContext& context, const SourceText& text);

/// A declaration's whole text, with its leading attributes and its semicolon, kept inside `room`.
[[nodiscard]] Span widenToWholeDeclaration(const clang::Decl& declaration, Span span, Span room,
                                           const SourceText& text);

} // namespace leeway::parsing
