#pragma once

#include "core/source/span.h"

#include <optional>
#include <vector>

namespace leeway {

/// One reading of one of the user's files by the preprocessor. The first is the main file's.
struct Inclusion {
    struct Directive {
        int line = 0;
        std::optional<std::uint32_t> inclusion;  ///< Of the user's file that it read, unless a guard skipped that.
        std::vector<std::string> toolkitHeaders; ///< Those that it brought in and that the device code needs.
    };
    FileId file = 0;
    std::vector<Directive> directives;
};

/// The part of the user's files that the workload's kernels need, and what it takes to compile that alone.
struct DeviceCode {
    /// Each file with all else turned to spaces, so offsets and lines are unchanged.
    std::vector<std::string> texts;
    std::vector<Inclusion> inclusions;
    std::vector<Obstacle> missingHeaders; ///< It parsed without them.
};

} // namespace leeway
