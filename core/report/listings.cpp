#include "core/report/listings.h"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace leeway::report {

namespace {

struct FileDiff {
    std::string name;
    bool isNew = false;
    Html lines;
};

/// The lines of one side that a hunk still has to give.
struct HunkSide {
    std::int64_t line = 0;
    std::int64_t left = 0;

    /// From `@@ -3,7 +3,8 @@`.
    static HunkSide after(char sign, std::string_view header) {
        header.remove_prefix(std::min(header.find(sign), header.size() - 1) + 1);
        int line = 0;
        int count = 1;
        if (const char* end = std::from_chars(header.begin(), header.end(), line).ptr;
            end != header.end() && *end == ',')
            std::from_chars(end + 1, header.end(), count);
        return {line, count};
    }

    std::string take() {
        --left;
        return std::to_string(line++);
    }
};

Html numberedLine(const char* style, std::string_view number, std::string_view text) {
    return html("<span class=\"{}\" data-line=\"{}\">{}\n</span>", style, number, text);
}

/// A hunk's counts say where it ends, since a line of code may look like a file's header.
std::vector<FileDiff> filesOf(std::string_view patch) {
    std::vector<FileDiff> files;
    HunkSide before;
    HunkSide after;
    std::istringstream stream{std::string(patch)};
    for (std::string line; std::getline(stream, line);) {
        const bool isInHunk = before.left > 0 || after.left > 0;
        if (files.empty() || (!isInHunk && line.starts_with("--- ")))
            files.push_back({.isNew = line == "--- /dev/null"});
        FileDiff& file = files.back();
        if (line.starts_with('\\') || (!isInHunk && line.starts_with("--- ")))
            continue;
        if (!isInHunk && line.starts_with("+++ b/")) {
            file.name = line.substr(6, line.find('\t', 6) - 6);
        } else if (!isInHunk) {
            if (line.starts_with("@@")) {
                before = HunkSide::after('-', line);
                after = HunkSide::after('+', line);
            }
            file.lines += numberedLine("hunk", "", line);
        } else if (line.starts_with('+')) {
            const std::string number = after.take();
            file.lines += numberedLine("added", file.isNew ? number : "", line);
        } else if (line.starts_with('-')) {
            file.lines += numberedLine("removed", before.take(), line);
        } else {
            after.take();
            file.lines += numberedLine("kept", before.take(), line);
        }
    }
    return files;
}

} // namespace

Html listingOf(std::string_view name, std::string_view text) {
    if (text.starts_with("\ufeff"))
        text.remove_prefix(3);
    Html lines;
    int number = 0;
    std::istringstream stream{std::string(text)};
    for (std::string line; std::getline(stream, line);)
        lines += numberedLine("kept", std::to_string(++number), line);
    return html("<details class=\"listing\" open><summary>{}</summary><pre>{}</pre></details>\n", name, lines);
}

Html PatchListings::listingOf(std::string_view patch) {
    Html listings;
    Html links;
    for (const FileDiff& file : filesOf(patch)) {
        if (!file.isNew) {
            listings += html("<details class=\"listing\" open><summary>Patch of {}</summary><pre>{}</pre></details>\n",
                             file.name, file.lines);
            continue;
        }
        const AddedFile added{file.name, file.lines.markup};
        const auto index = std::ranges::find(m_added, added) - m_added.begin();
        if (index == std::ssize(m_added))
            m_added.push_back(added);
        links += html("{}<a href=\"#added-{}\">{}</a>", links.empty() ? "" : ", ", index, file.name);
    }
    if (!links.empty())
        listings += html("<p class=\"aside\">The patch also adds {}.</p>\n", links);
    return listings;
}

Html PatchListings::addedFiles() const {
    Html listings;
    for (std::size_t index = 0; index < m_added.size(); ++index)
        listings += html("<details class=\"listing\"><summary>{}, which patches add</summary>"
                         "<pre id=\"added-{}\">{}</pre></details>\n",
                         m_added[index].name, index, Html{m_added[index].markup});
    return listings;
}

} // namespace leeway::report
