#include "core/source/clang/top_level.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclFriend.h>

namespace leeway::parsing {

namespace {

namespace tok = clang::tok;

/// Notes the braces of a namespace or an `extern "C"` block. False if a macro hides them.
bool addBraces(const clang::Decl& scope, clang::SourceLocation close, const SourceText& text, TopLevel& level) {
    auto opening = text.pointOf(scope.getBeginLoc());
    const auto closing = text.coverOf(close);
    if (!opening || !closing)
        return false;
    if (scope.getBeginLoc().isMacroID()) {
        opening = text.coverOf(scope.getBeginLoc());
    } else {
        for (const auto* token = text.tokenAfter(*opening); token; token = text.tokenAfter(*opening)) {
            opening->end = token->span.end;
            if (token->kind == tok::l_brace)
                break;
        }
    }
    if (!opening || opening->end > closing->begin)
        return false;
    level.braces.push_back(*opening);
    level.braces.push_back(*closing);
    return true;
}

void collect(const clang::DeclContext& scope, const SourceText& text, TopLevel& level) {
    for (const clang::Decl* declaration : scope.decls()) {
        if (declaration->isImplicit() || !text.pointOf(declaration->getLocation()))
            continue;
        const auto* space = dyn_cast<clang::NamespaceDecl>(declaration);
        const auto* linkage = dyn_cast<clang::LinkageSpecDecl>(declaration);
        if (space && addBraces(*space, space->getRBraceLoc(), text, level))
            collect(*space, text, level);
        else if (linkage && linkage->hasBraces() && addBraces(*linkage, linkage->getRBraceLoc(), text, level))
            collect(*linkage, text, level);
        else if (const auto span = text.coverOf(declaration->getSourceRange()))
            level.pieces.push_back({*span, {declaration}});
    }
}

bool endsWithBody(const clang::Decl& declaration) {
    if (const auto* linkage = dyn_cast<clang::LinkageSpecDecl>(&declaration); linkage && !linkage->decls_empty())
        return endsWithBody(**linkage->decls_begin());
    if (const auto* other = dyn_cast<clang::FriendDecl>(&declaration); other && other->getFriendDecl())
        return endsWithBody(*other->getFriendDecl());
    const clang::FunctionDecl* function = declaration.getAsFunction();
    return function && function->doesThisDeclarationHaveABody();
}

} // namespace

Span widenToWholeDeclaration(const clang::Decl& declaration, Span span, Span room, const SourceText& text) {
    for (const auto* token = text.tokenBefore(span); token && room.contains(token->span);
         token = text.tokenBefore(span)) {
        if (llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace, tok::colon}, token->kind))
            break;
        span.begin = token->span.begin;
    }
    if (endsWithBody(declaration))
        return span;
    for (const auto* token = text.tokenAfter(span); token && room.contains(token->span);
         token = text.tokenAfter(token->span)) {
        if (token->kind == tok::semi)
            return {span.file, span.begin, token->span.end};
    }
    return span;
}

const TopLevel::Piece* TopLevel::pieceAt(Span point) const {
    const auto found = std::ranges::partition_point(pieces, [&](const Piece& piece) {
        return std::pair(piece.span.file, piece.span.end) <= std::pair(point.file, point.begin);
    });
    return found != pieces.end() && found->span.contains(point) ? &*found : nullptr;
}

TopLevel splitTopLevel(const clang::ASTContext& context, const SourceText& text) {
    TopLevel level;
    collect(*context.getTranslationUnitDecl(), text, level);
    std::ranges::stable_sort(level.pieces, {}, &TopLevel::Piece::span);

    std::vector<TopLevel::Piece> merged;
    for (TopLevel::Piece& piece : level.pieces) {
        if (merged.empty() || merged.back().span.file != piece.span.file ||
            merged.back().span.end <= piece.span.begin) {
            merged.push_back(std::move(piece));
            continue;
        }
        merged.back().span.end = std::max(merged.back().span.end, piece.span.end);
        merged.back().declarations.push_back(piece.declarations.front());
    }
    for (std::size_t i = 0; i < merged.size(); ++i) {
        Span& span = merged[i].span;
        Span room{span.file, 0, UINT32_MAX};
        const auto keepOutOf = [&](Span other) {
            if (other.file == span.file && other.end <= span.begin)
                room.begin = std::max(room.begin, other.end);
            else if (other.file == span.file && other.begin >= span.end)
                room.end = std::min(room.end, other.begin);
        };
        std::ranges::for_each(level.braces, keepOutOf);
        if (i > 0)
            keepOutOf(merged[i - 1].span);
        if (i + 1 < merged.size())
            keepOutOf(merged[i + 1].span);
        span = widenToWholeDeclaration(*merged[i].declarations.back(), span, room, text);
    }
    level.pieces = std::move(merged);
    return level;
}

} // namespace leeway::parsing
