#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

// Where Leeway's own data lies, and where users and administrators put what they add to it.
namespace leeway {

/// One of the files and folders that are installed as they lie in the source tree: `sample-kernels`, `labs`, `docs`,
/// `examples` or `README.md`. They are found from the running program, lie beside each other, and may be read-only.
[[nodiscard]] std::filesystem::path shippedPath(std::string_view name);

/// `leeway` under `$XDG_DATA_HOME` or `~/.local/share`. Absent for a user with no home.
[[nodiscard]] std::optional<std::filesystem::path> userDataFolder();

/// The folder for what all of a machine's users share.
inline constexpr std::string_view machineDataFolder = "/usr/local/share/leeway";

/// The user's data folder, the installation's own and the machine's, each once. They need not exist.
[[nodiscard]] std::vector<std::filesystem::path> dataFolders();

/// The entries of a variable such as `PATH`, but for empty ones.
[[nodiscard]] std::vector<std::filesystem::path> foldersInVariable(const char* name);

/// The first program of that name in the absolute folders of `PATH`.
[[nodiscard]] std::optional<std::filesystem::path> findOnPath(std::string_view program);

} // namespace leeway
