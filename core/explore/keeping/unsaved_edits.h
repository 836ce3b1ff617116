#pragma once

#include <optional>
#include <string>
#include <vector>

namespace leeway {

/// Texts of the source or the workload that their files do not hold yet.
struct UnsavedEdits {
    struct Edit {
        std::string name;
        std::string original; ///< What it began from.
        std::string text;

        bool operator==(const Edit&) const = default;
    };
    std::vector<Edit> tried;         ///< The exploration runs these.
    std::optional<Edit> typed;       ///< In the editor alone.
    std::optional<std::string> form; ///< The workload in the form alone.

    bool operator==(const UnsavedEdits&) const = default;
};

} // namespace leeway
