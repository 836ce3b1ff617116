#pragma once

#include "core/support/error.h"

#include <filesystem>
#include <span>
#include <vector>

namespace leeway::capture {

/// An nvcc command line, taken apart.
struct BuildWords {
    struct Flag {
        std::string name;
        std::string value; ///< If it is a word of its own.
    };
    std::vector<std::string> sources;
    std::vector<std::string> binaries; ///< Objects and libraries.
    /// Without those that Leeway must choose itself: the architecture, the runtime, the output and the phases.
    std::vector<Flag> flags;
};

/// Files are named from `folder`.
[[nodiscard]] Result<BuildWords> sortBuildWords(std::span<const std::string> words,
                                                const std::filesystem::path& folder);

/// Whether it links one of CUDA's libraries, as `-lcublas` does.
[[nodiscard]] bool linksCudaLibrary(const BuildWords::Flag& flag);

/// The flags that bear on the device code, as the `options` of a workload in `to`. Both folders are absolute.
[[nodiscard]] std::vector<std::string> workloadOptionsOf(const BuildWords& words, const std::filesystem::path& from,
                                                         const std::filesystem::path& to);

/// Splits a line at blanks, as a shell does with quotes and backslashes. Nothing is expanded.
[[nodiscard]] Result<std::vector<std::string>> splitWords(std::string_view line);

} // namespace leeway::capture
