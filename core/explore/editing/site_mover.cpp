#include "core/explore/editing/site_mover.h"

#include "core/technique/diff/line_diff.h"

#include <algorithm>
#include <charconv>

namespace leeway {

namespace {

struct TextLines {
    std::vector<std::string_view> whole;
    std::vector<std::string> bare; ///< Without spaces.

    explicit TextLines(std::string_view text) : whole(linesWithEnds(text)), bare(whole.begin(), whole.end()) {
        for (std::string& line : bare)
            std::erase_if(line, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
    }
};

/// For each line before, its index after; -1 if it is not there as it was.
std::vector<int> unchangedLines(const TextLines& before, const TextLines& after) {
    std::vector<int> indices(before.bare.size(), -1);
    int from = 0;
    int to = 0;
    for (const MarkedLine& line :
         diffLines({before.bare.begin(), before.bare.end()}, {after.bare.begin(), after.bare.end()})) {
        if (line.mark == ' ')
            indices[from] = to;
        from += line.mark == '+' ? 0 : 1;
        to += line.mark == '-' ? 0 : 1;
    }
    return indices;
}

} // namespace

SiteMover::SiteMover(std::span<const SourceFile> before, std::span<const SourceFile> after) {
    for (const SourceFile& file : after)
        if (const auto old = std::ranges::find(before, file.name, &SourceFile::name);
            old != before.end() && *old != file)
            m_lines[old == before.begin() ? "" : file.name] = newLines(old->text, file.text);
}

std::vector<SiteMover::NewLine> SiteMover::newLines(std::string_view beforeText, std::string_view afterText) {
    const TextLines before(beforeText);
    const TextLines after(afterText);
    const std::vector<int> unchanged = unchangedLines(before, after);
    std::map<std::string_view, int> countsBefore;
    std::multimap<std::string_view, int> placesAfter;
    for (const std::string& line : before.bare)
        ++countsBefore[line];
    for (int index = 0; index < std::ssize(after.bare); ++index)
        placesAfter.emplace(after.bare[index], index);
    const auto onlyPlaceOf = [&](std::string_view line) {
        return countsBefore[line] == 1 && placesAfter.count(line) == 1 ? placesAfter.find(line)->second : -1;
    };

    std::vector<NewLine> lines;
    const int count = static_cast<int>(unchanged.size());
    for (int begin = 0, newBegin = 0; begin <= count;) {
        // A run of changed lines, which may be empty, and the unchanged one after it.
        int end = begin;
        while (end < count && unchanged[end] < 0)
            ++end;
        const int newEnd = end < count ? unchanged[end] : static_cast<int>(after.bare.size());
        for (int line = begin; line < std::min(end + 1, count); ++line) {
            int place = line == end ? newEnd : onlyPlaceOf(before.bare[line]);
            const int counterpart = newBegin + line - begin;
            if (place < 0 && end - begin == newEnd - newBegin && onlyPlaceOf(after.bare[counterpart]) < 0)
                place = counterpart;
            lines.push_back({place + 1, place >= 0 && before.whole[line] == after.whole[place]});
        }
        begin = end + 1;
        newBegin = newEnd + 1;
    }
    return lines;
}

Plan SiteMover::moved(Plan plan) const {
    for (Choice& choice : plan)
        for (std::string& site : choice.sites)
            site = moved(site);
    return plan;
}

/// It is `STEM@[FILE#]LINE[.COLUMN]`.
std::string SiteMover::moved(const std::string& site) const {
    const std::size_t at = site.find('@');
    if (at == std::string::npos || site.ends_with(')'))
        return site;
    const std::size_t hash = site.rfind('#');
    const auto file = m_lines.find(hash == std::string::npos ? "" : site.substr(at + 1, hash - at - 1));
    const std::size_t digits = (hash == std::string::npos ? at : hash) + 1;
    std::size_t line = 0;
    const std::string column = std::from_chars(site.data() + digits, site.data() + site.size(), line).ptr;
    if (file == m_lines.end() || line < 1 || line > file->second.size())
        return site;
    const NewLine& now = file->second[line - 1];
    if (now.number == 0 || (!column.empty() && !now.keepsColumns))
        return "deleted(" + site + ')';
    return site.substr(0, digits) + std::to_string(now.number) + column;
}

} // namespace leeway
