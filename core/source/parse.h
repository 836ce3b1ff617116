#pragma once

#include "core/source/source_model.h"
#include "core/workload/workload.h"

namespace leeway {

struct ParseRequest {
    std::filesystem::path folder; ///< The workload's, absolute. Files are named relative to it.
    /// The main file first. These are read in place of what is on disk.
    std::vector<SourceFile> files;
    CompileOptions options;
    int architecture = 90; ///< As in sm_90.
    std::vector<NameUse> kernels;
    std::vector<NameUse> symbols;
    std::vector<std::string> sizeMacros; ///< Those that have another value at the `[timing]` size.
};

namespace limits {
inline constexpr std::uintmax_t sourceFileBytes = 16U << 20;
/// The user's files together, each counted as often as it is read.
inline constexpr std::uintmax_t sourceBytes = 64U << 20;
inline constexpr std::size_t inclusions = 10'000;
inline constexpr int includeDepth = 128;
} // namespace limits

/// Parses CUDA source with Clang. Errors outside the code that the kernels need are tolerated.
/// This is in a library of its own, which only the compile worker links.
[[nodiscard]] Result<SourceModel> parseSource(const ParseRequest& request);

} // namespace leeway
