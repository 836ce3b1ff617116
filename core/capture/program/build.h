#pragma once

#include "core/capture/program/build_words.h"
#include "core/capture/program/user_program.h"
#include "core/support/files.h"

namespace leeway::capture {

/// A program that is ready to run. Its files go with it.
struct BuiltProgram {
    ScratchFolder scratch;
    BuildWords words;
    std::filesystem::path folder; ///< Absolute: that which its words name files from.

    [[nodiscard]] std::filesystem::path executable() const;
    [[nodiscard]] std::filesystem::path objectOf(std::size_t source) const;
};

enum class Records { No, Yes };

/// Compiles and links with nvcc. Nothing is written outside the scratch folder, unless the user's flags ask for it.
[[nodiscard]] Result<BuiltProgram> buildProgram(const UserProgram& program, const Runtime& runtime, Records records,
                                                const Listener& listener, const Control& control);

/// The source files, by absolute paths, that define the kernels of these PTX names.
[[nodiscard]] Result<std::vector<std::filesystem::path>> sourcesOfKernels(const BuiltProgram& built,
                                                                          std::span<const std::string> loweredNames);

} // namespace leeway::capture
