#include "tests/fuzz/readers.h"

#include "tests/testing.h"

#include <set>

namespace leeway::testing {

std::vector<std::string> filesBelow(const std::vector<std::string>& folders, std::string_view extension) {
    std::set<std::string> contents;
    for (const std::string& folder : folders)
        for (const auto& entry : std::filesystem::recursive_directory_iterator(sourcePath(folder)))
            if (entry.is_regular_file() && (extension.empty() || entry.path().extension() == extension))
                contents.insert(must(readFile(entry.path())));
    return {contents.begin(), contents.end()};
}

const std::filesystem::path& inputFolder() {
    static const ScratchFolder folder = must(ScratchFolder::create());
    return folder.path();
}

void promised(bool isKept, const char* promise) {
    if (!isKept)
        throw std::logic_error(std::string("a reader broke its promise that ") + promise);
}

} // namespace leeway::testing
