#include "core/technique/statement_edits.h"

#include <algorithm>

namespace leeway {

namespace {

constexpr std::string_view blanks = " \t";
constexpr auto none = std::string_view::npos;

std::uint32_t lineStart(std::string_view text, std::size_t offset) {
    return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

std::string indentOfLine(std::string_view text, std::size_t offset) {
    const std::size_t start = lineStart(text, offset);
    return std::string(text.substr(start, text.find_first_not_of(blanks, start) - start));
}

/// The indent of the first line from an offset on that holds code and not a directive.
std::string indentOfCode(std::string_view text, std::size_t offset) {
    offset = text.find_first_not_of(" \t\r\n", offset);
    while (offset != none && text[offset] == '#')
        offset = text.find_first_not_of(" \t\r\n", text.find('\n', offset));
    return offset == none ? "" : indentOfLine(text, offset);
}

/// The end of the line, if only blanks or a `//` comment lie between an offset and there.
std::optional<std::uint32_t> endOfQuietLine(std::string_view text, std::size_t offset) {
    const std::size_t next = std::min(text.find_first_not_of(blanks, offset), text.size());
    const std::size_t end = std::min(text.find_first_of("\r\n", offset), text.size());
    if (next == end || (text.substr(next, 2) == "//" && text[end - 1] != '\\'))
        return end;
    return std::nullopt;
}

} // namespace

std::string indentAt(const SourceModel& source, Span span) {
    return indentOfLine(source.files[span.file].text, span.begin);
}

void addAround(const SourceModel& source, const Statement& statement, Edit::Phase phase, std::span<const Code> before,
               std::span<const Code> after, std::vector<Edit>& edits) {
    if (before.empty() && after.empty())
        return;
    const std::string_view text = source.files[statement.span.file].text;
    Span span = statement.span;
    const bool startsLine = text.find_first_not_of(blanks, lineStart(text, span.begin)) == span.begin;
    const std::string indent = indentOfCode(text, span.begin);
    if (startsLine)
        span.begin = lineStart(text, span.begin);
    span.end = endOfQuietLine(text, span.end).value_or(span.end);
    const bool needsNewLine = startsLine || span.end != statement.span.end;

    Edit edit{span, phase};
    for (const Code& code : before)
        edit.before += startsLine ? Code(indent) + code + "\n" : code + " ";
    for (const Code& code : after)
        edit.after += Code(needsNewLine ? "\n" + indent : " ") + code;
    edits.push_back(std::move(edit));

    if (!statement.bareAfter)
        return;
    const Edit braces{{span.file, *statement.bareAfter, span.end},
                      Edit::Phase::Braces,
                      " {",
                      {},
                      needsNewLine ? "\n" + indentOfLine(text, *statement.bareAfter) + "}" : " }"};
    addOnce(braces, edits);
}

void addAtStart(const SourceModel& source, const Statement& body, Edit::Phase phase, const Code& statement,
                std::vector<Edit>& edits) {
    if (!body.isBlock)
        return addAround(source, body, phase, {&statement, 1}, {}, edits);
    const std::string_view text = source.files[body.span.file].text;
    const std::uint32_t inside = body.span.begin + 1;
    const auto end = endOfQuietLine(text, inside);
    const std::uint32_t at = end.value_or(inside);
    edits.push_back({{body.span.file, at, at}, phase, Code(end ? "\n" + indentOfCode(text, at) : " ") + statement});
}

} // namespace leeway
