#pragma once

#include "core/support/error.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace leeway {

/// A regular file's bytes. One larger than `maxBytes` is refused unread.
[[nodiscard]] Result<std::string> readFile(const std::filesystem::path& path, std::uintmax_t maxBytes = UINTMAX_MAX);

/// Replaces a file whole or not at all, making its folder if need be.
[[nodiscard]] Result<void> writeFile(const std::filesystem::path& path, std::string_view bytes);

/// The folder that a file is named in, absolute and without links. It need not exist.
[[nodiscard]] std::filesystem::path folderOf(const std::filesystem::path& file);

/// The folder of the running executable, where the programs that it starts are too.
[[nodiscard]] std::filesystem::path programFolder();

/// A new folder under the system's temporary one, removed with all that is in it on destruction.
class ScratchFolder {
public:
    [[nodiscard]] static Result<ScratchFolder> create();
    ScratchFolder(ScratchFolder&& other) noexcept;
    ScratchFolder& operator=(ScratchFolder&& other) noexcept;
    ~ScratchFolder();

    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }

private:
    explicit ScratchFolder(std::filesystem::path path) : m_path(std::move(path)) {}
    std::filesystem::path m_path;
};

} // namespace leeway
