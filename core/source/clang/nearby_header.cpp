#include "core/source/clang/nearby_header.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace leeway::parsing {

namespace fs = std::filesystem;

namespace {

constexpr int mostLevelsUp = 3;
constexpr int mostLevelsDown = 3;
constexpr int mostEntries = 5000;

/// Such a folder holds many projects, and a header in one of the others is not the one that is meant.
bool holdsManyProjects(const fs::path& folder) {
    std::error_code ignored;
    const char* home = std::getenv("HOME");
    return folder == folder.root_path() || (home && fs::equivalent(folder, home, ignored)) ||
           fs::equivalent(folder, fs::temp_directory_path(ignored), ignored);
}

std::optional<fs::path> findBelow(const fs::path& name, const fs::path& top, const fs::path& searched, int& entries) {
    std::error_code error;
    std::vector<fs::path> level{top};
    for (int depth = 0; depth <= mostLevelsDown; ++depth) {
        std::ranges::sort(level);
        for (const fs::path& folder : level)
            if (fs::is_regular_file(folder / name, error))
                return folder;
        std::vector<fs::path> next;
        for (const fs::path& folder : level)
            for (fs::directory_iterator entry(folder, error), end; entry != end && ++entries < mostEntries;
                 entry.increment(error))
                if (entry->is_directory(error) && entry->path() != searched &&
                    !entry->path().filename().native().starts_with('.'))
                    next.push_back(entry->path());
        level = std::move(next);
    }
    return std::nullopt;
}

} // namespace

std::optional<fs::path> findFolderWith(const fs::path& name, const fs::path& start) {
    std::error_code ignored;
    int entries = 0;
    fs::path searched;
    fs::path top = start;
    for (int up = 0; up <= mostLevelsUp; ++up) {
        if (auto folder = findBelow(name, top, searched, entries))
            return folder;
        searched = top;
        top = top.parent_path();
        if (fs::exists(searched / ".git", ignored) || holdsManyProjects(searched) || holdsManyProjects(top))
            break;
    }
    return std::nullopt;
}

} // namespace leeway::parsing
