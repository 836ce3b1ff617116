#include "core/install/folders.h"

#include "core/support/files.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <unistd.h>

namespace leeway {

namespace fs = std::filesystem;

fs::path shippedPath(std::string_view name) {
    // `data` is a link in an installation, and a folder of links in a build.
    const fs::path linked = programFolder() / "data" / name;
    std::error_code error;
    const fs::path real = fs::weakly_canonical(linked, error);
    return error ? linked : real;
}

std::optional<fs::path> userDataFolder() {
    for (const auto& [variable, below] : {std::pair{"XDG_DATA_HOME", "leeway"}, {"HOME", ".local/share/leeway"}})
        if (const char* folder = std::getenv(variable); folder && fs::path(folder).is_absolute())
            return fs::path(folder) / below;
    return std::nullopt;
}

std::vector<fs::path> dataFolders() {
    std::vector<fs::path> folders;
    for (const fs::path& folder : {userDataFolder().value_or(""), shippedPath(""), fs::path(machineDataFolder)})
        if (const fs::path plain = (folder / "").parent_path();
            !folder.empty() && std::ranges::count(folders, plain) == 0)
            folders.push_back(plain);
    return folders;
}

std::vector<fs::path> foldersInVariable(const char* name) {
    const char* value = std::getenv(name);
    std::istringstream entries(value ? value : "");
    std::vector<fs::path> folders;
    for (std::string entry; std::getline(entries, entry, ':');)
        if (!entry.empty())
            folders.emplace_back(entry);
    return folders;
}

std::optional<fs::path> findOnPath(std::string_view program) {
    for (const fs::path& folder : foldersInVariable("PATH"))
        if (folder.is_absolute() && access((folder / program).c_str(), X_OK) == 0)
            return folder / program;
    return std::nullopt;
}

} // namespace leeway
