#pragma once

#include <string>

namespace leeway {

/// One of the user's files, byte for byte.
struct SourceFile {
    std::string name; ///< Relative to the workload's folder.
    std::string text;

    bool operator==(const SourceFile&) const = default;
};

} // namespace leeway
