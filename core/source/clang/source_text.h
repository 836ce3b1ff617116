#pragma once

#include "core/source/source_model.h"

#include <clang/Basic/SourceLocation.h>
#include <clang/Basic/TokenKinds.h>
#include <llvm/Support/Casting.h>

#include <filesystem>
#include <map>

namespace clang {
class ASTContext;
class SourceManager;
class LangOptions;
} // namespace clang

namespace leeway::parsing {

using llvm::cast;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;
using llvm::isa_and_nonnull;

/// Ties Clang's locations to the bytes of the user's files.
class SourceText {
public:
    struct Token {
        Span span;
        clang::tok::TokenKind kind = clang::tok::unknown;
    };
    /// A preprocessor line, with its continuations.
    struct Directive {
        Span span;
        std::string name;     ///< `define`, `pragma`
        std::string argument; ///< The word after that.
    };

    /// The main file in `sources` may be longer than `mainFile`; what follows is not the user's.
    SourceText(const clang::SourceManager& sources, const clang::LangOptions& language, std::filesystem::path folder,
               const SourceFile& mainFile);

    /// Makes one reading of a file count as the user's.
    FileId adopt(clang::FileID reading);

    [[nodiscard]] const std::vector<SourceFile>& files() const { return m_files; }
    [[nodiscard]] const std::vector<Token>& tokens(FileId file) const { return m_lexed[file].tokens; }
    [[nodiscard]] const std::vector<Directive>& directives(FileId file) const { return m_lexed[file].directives; }
    [[nodiscard]] std::string textOf(Span span) const;
    [[nodiscard]] const clang::SourceManager& sources() const { return m_sources; }

    /// Where the user sees it: in a macro's argument, or else at the macro's use.
    [[nodiscard]] Location locate(clang::SourceLocation location) const;
    /// The empty span at a location, or at the use of the macro that it is in. Nothing outside the user's files.
    [[nodiscard]] std::optional<Span> pointOf(clang::SourceLocation location) const;
    /// The text that spells exactly these tokens, which may be part of a macro's argument.
    [[nodiscard]] std::optional<Span> spanOf(clang::SourceRange range) const;
    /// The text from the first token to the last, with whole macro uses.
    [[nodiscard]] std::optional<Span> coverOf(clang::SourceRange range) const;

    /// The last token outside directives that ends by the span's start, or null.
    [[nodiscard]] const Token* tokenBefore(Span span) const;
    /// The first token outside directives that starts at or after the span's end, or null.
    [[nodiscard]] const Token* tokenAfter(Span span) const;
    [[nodiscard]] bool holdsDirective(Span span) const;

private:
    struct Lexed {
        std::vector<Token> tokens;
        std::vector<Directive> directives;
    };
    void lex(FileId file);
    [[nodiscard]] std::optional<Span> spanOfCharacters(clang::CharSourceRange range) const;

    const clang::SourceManager& m_sources;
    const clang::LangOptions& m_language;
    std::filesystem::path m_folder;
    std::vector<SourceFile> m_files;
    std::vector<Lexed> m_lexed;
    std::map<clang::FileID, FileId> m_readings;
};

} // namespace leeway::parsing
