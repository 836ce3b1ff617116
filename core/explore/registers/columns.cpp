#include "core/explore/registers/columns.h"

#include <algorithm>
#include <cctype>

namespace leeway::registers {
namespace {

std::vector<std::string_view> linesOf(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, text.find('\n')));
        text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
    }
    return lines;
}

bool isInWord(std::string_view line, std::size_t at) {
    return at < line.size() && (std::isalnum(static_cast<unsigned char>(line[at])) || line[at] == '_');
}

/// Where a word stands in a line as a whole.
std::vector<std::size_t> placesOf(std::string_view word, std::string_view line) {
    std::vector<std::size_t> places;
    for (std::size_t at = line.find(word); at != std::string_view::npos; at = line.find(word, at + 1))
        if (!isInWord(line, at - 1) && !isInWord(line, at + word.size()))
            places.push_back(at);
    return places;
}

std::optional<std::size_t> sameWordIn(std::string_view original, std::string_view edited, std::size_t at) {
    if (edited.substr(0, at) == original.substr(0, at) && at < std::min(edited.size(), original.size()))
        return at;
    std::size_t end = at;
    while (isInWord(edited, end))
        ++end;
    if (end == at || isInWord(edited, at - 1))
        return {};
    const std::vector<std::size_t> before = placesOf(edited.substr(at, end - at), original);
    const std::vector<std::size_t> after = placesOf(edited.substr(at, end - at), edited);
    const auto nth = std::ranges::find(after, at) - after.begin();
    return nth < std::ssize(before) ? std::optional(before[nth]) : std::nullopt;
}

} // namespace

Location unpatchedPlace(Location compiled, std::span<const SourceFile> files, std::span<const EditedText> patched) {
    const auto file = std::ranges::find(files, compiled.file, &SourceFile::name) - files.begin();
    if (file >= std::ssize(patched) || compiled.column < 1)
        return compiled;
    const std::vector<std::string_view> originals = linesOf(files[file].text);
    if (compiled.line > std::ssize(originals))
        return compiled;
    const std::string_view original = originals[compiled.line - 1];
    const std::vector<std::string_view> edited = linesOf(patched[file].text);
    std::optional<std::size_t> column;
    for (std::size_t i = 0; i < edited.size() && !column; ++i)
        if (patched[file].originalLines[i] == compiled.line)
            column = edited[i].size() == original.size() ? std::optional<std::size_t>(compiled.column - 1)
                                                         : sameWordIn(original, edited[i], compiled.column - 1);
    compiled.column =
        static_cast<int>(column.value_or(std::min(original.find_first_not_of(" \t"), original.size()))) + 1;
    return compiled;
}

} // namespace leeway::registers
