#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace leeway {

/// A workload's `options` and `[defines]`, checked against the allow-list.
struct CompileOptions {
    std::vector<std::filesystem::path> includeFolders; ///< As written: relative to the workload's folder, or absolute.
    std::vector<std::string> macros;                   ///< `-DNAME`, `-DNAME=VALUE` and `-UNAME`, in order.
    std::string standard = "c++17";
    bool standardIsGiven = false;
    /// Flags that shape the code, each one word in the long spelling that NVRTC and nvcc share: `--use_fast_math`,
    /// `--fmad=false`, `--maxrregcount=40`.
    std::vector<std::string> codeFlags;
    bool alwaysNvcc = false; ///< `--compiler=nvcc`

    bool operator==(const CompileOptions&) const = default;
};

} // namespace leeway
