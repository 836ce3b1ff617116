#include "core/technique/patch.h"

#include "core/support/files.h"
#include "core/technique/diff/line_diff.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

constexpr std::size_t contextLines = 3;

std::string hunkOf(std::span<const MarkedLine> lines, std::size_t begin, std::size_t end) {
    const auto range = [&](char otherSide) {
        const auto counts = [&](const MarkedLine& line) { return line.mark != otherSide; };
        const auto length = std::ranges::count_if(lines.subspan(begin, end - begin), counts);
        return fmt::format("{},{}", std::ranges::count_if(lines.first(begin), counts) + (length > 0 ? 1 : 0), length);
    };
    std::string hunk = fmt::format("@@ -{} +{} @@\n", range('+'), range('-'));
    for (const MarkedLine& line : lines.subspan(begin, end - begin))
        hunk += fmt::format("{}{}{}", line.mark, line.text,
                            line.text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    return hunk;
}

std::string hunksOf(std::span<const MarkedLine> lines) {
    std::string hunks;
    for (std::size_t first = 0; first < lines.size(); ++first) {
        if (lines[first].mark == ' ')
            continue;
        std::size_t last = first;
        for (std::size_t i = first; i < lines.size() && i <= last + 2 * contextLines + 1; ++i)
            if (lines[i].mark != ' ')
                last = i;
        hunks += hunkOf(lines, first - std::min(first, contextLines), std::min(lines.size(), last + contextLines + 1));
        first = last;
    }
    return hunks;
}

} // namespace

std::vector<FileChange> fileChangesOf(const SourceModel& source, const PatchedSource& patched) {
    const auto pathOf = [&](FileId file) { return (source.folder / source.files[file].name).lexically_normal(); };
    std::vector<FileChange> changes;
    changes.reserve(source.files.size() + patched.headers.size());
    for (FileId file = 0; file < source.files.size(); ++file)
        changes.push_back({pathOf(file), source.files[file].text, patched.texts[file]});
    for (const DeviceHeader& header : patched.headers) {
        FileChange change{pathOf(0).replace_filename(header.name), {}, std::string(header.text)};
        if (auto present = readFile(change.path))
            change.before = std::move(*present);
        changes.push_back(std::move(change));
    }
    std::erase_if(changes, [](const FileChange& change) { return change.before == change.after; });
    return changes;
}

std::string unifiedDiff(std::span<const FileChange> changes, const std::filesystem::path& root) {
    std::string patch;
    for (const FileChange& change : changes) {
        std::string name = change.path.lexically_relative(root).generic_string();
        // A tab tells both tools where a name with spaces ends.
        if (name.find(' ') != std::string::npos)
            name += '\t';
        patch += fmt::format("--- {}\n+++ b/{}\n", change.before ? "a/" + name : "/dev/null", name);
        const std::string before = change.before.value_or("");
        patch += hunksOf(diffLines(linesWithEnds(before), linesWithEnds(change.after)));
    }
    return patch;
}

Result<void> writePatch(const std::filesystem::path& path, std::string_view patch) {
    const std::string present = readFile(path).value_or("");
    if (!present.empty() && path.extension() != ".patch" && path.extension() != ".diff" && !present.starts_with("--- "))
        return badInput({path}, "this file exists and is not a patch, so it has not been replaced",
                        "name a new file, such as variant.patch, and apply that with git apply");
    return writeFile(path, patch);
}

} // namespace leeway
