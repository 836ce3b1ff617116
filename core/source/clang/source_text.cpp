#include "core/source/clang/source_text.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>

namespace leeway::parsing {

SourceText::SourceText(const clang::SourceManager& sources, const clang::LangOptions& language,
                       std::filesystem::path folder, const SourceFile& mainFile)
    : m_sources(sources), m_language(language), m_folder(std::move(folder)), m_files{mainFile} {
    lex(0);
}

FileId SourceText::adopt(clang::FileID reading) {
    const std::filesystem::path path = m_sources.getFileEntryRefForID(reading)->getName().str();
    const std::string name = (m_folder / path).lexically_normal().lexically_relative(m_folder);
    const FileId file = std::ranges::find(m_files, name, &SourceFile::name) - m_files.begin();
    if (file == m_files.size()) {
        m_files.push_back({name, m_sources.getBufferData(reading).str()});
        lex(file);
    }
    m_readings[reading] = file;
    return file;
}

void SourceText::lex(FileId file) {
    const std::string& text = m_files[file].text;
    clang::Lexer lexer({}, m_language, text.data(), text.data(), text.data() + text.size());
    Lexed& lexed = m_lexed.emplace_back();
    bool inDirective = false;
    int word = 0;
    clang::Token token;
    for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
        const auto end = static_cast<std::uint32_t>(lexer.getBufferLocation() - text.data());
        const Span span{file, end - token.getLength(), end};
        if (token.isAtStartOfLine()) {
            inDirective = token.is(clang::tok::hash);
            word = 0;
            if (inDirective)
                lexed.directives.push_back({span});
        }
        if (!inDirective) {
            lexed.tokens.push_back({span, token.getKind()});
            continue;
        }
        Directive& directive = lexed.directives.back();
        directive.span.end = end;
        if (word == 1 || word == 2)
            (word == 1 ? directive.name : directive.argument) = textOf(span);
        ++word;
    }
}

std::string SourceText::textOf(Span span) const {
    return m_files[span.file].text.substr(span.begin, span.end - span.begin);
}

Location SourceText::locate(clang::SourceLocation location) const {
    if (location.isInvalid())
        return {m_files.front().name};
    const auto [reading, offset] = m_sources.getDecomposedLoc(m_sources.getFileLoc(location));
    const auto known = m_readings.find(reading);
    return {known != m_readings.end() ? m_files[known->second].name
                                      : m_sources.getFilename(m_sources.getFileLoc(location)).str(),
            static_cast<int>(m_sources.getLineNumber(reading, offset)),
            static_cast<int>(m_sources.getColumnNumber(reading, offset))};
}

std::optional<Span> SourceText::spanOfCharacters(clang::CharSourceRange range) const {
    if (range.isInvalid())
        return std::nullopt;
    const auto [reading, begin] = m_sources.getDecomposedLoc(range.getBegin());
    const auto [endReading, end] = m_sources.getDecomposedLoc(range.getEnd());
    const auto known = m_readings.find(reading);
    if (known == m_readings.end() || endReading != reading || end < begin || end > m_files[known->second].text.size())
        return std::nullopt;
    return Span{known->second, begin, end};
}

std::optional<Span> SourceText::pointOf(clang::SourceLocation location) const {
    const clang::SourceLocation use = m_sources.getExpansionLoc(location);
    return spanOfCharacters(clang::CharSourceRange::getCharRange(use, use));
}

std::optional<Span> SourceText::spanOf(clang::SourceRange range) const {
    return spanOfCharacters(
        clang::Lexer::makeFileCharRange(clang::CharSourceRange::getTokenRange(range), m_sources, m_language));
}

std::optional<Span> SourceText::coverOf(clang::SourceRange range) const {
    if (range.isInvalid())
        return std::nullopt;
    return spanOfCharacters(clang::Lexer::makeFileCharRange(m_sources.getExpansionRange(range), m_sources, m_language));
}

const SourceText::Token* SourceText::tokenBefore(Span span) const {
    const auto& all = tokens(span.file);
    const auto after = std::ranges::partition_point(all, [&](const Token& t) { return t.span.end <= span.begin; });
    return after == all.begin() ? nullptr : &*std::prev(after);
}

const SourceText::Token* SourceText::tokenAfter(Span span) const {
    const auto& all = tokens(span.file);
    const auto after = std::ranges::partition_point(all, [&](const Token& t) { return t.span.begin < span.end; });
    return after == all.end() ? nullptr : &*after;
}

bool SourceText::holdsDirective(Span span) const {
    return std::ranges::any_of(directives(span.file), [&](const Directive& line) { return span.contains(line.span); });
}

} // namespace leeway::parsing
