#pragma once

#include <string>
#include <vector>

namespace leeway {

/// A file after edits.
struct EditedText {
    std::string text;
    /// For each of its lines, the line of the unedited file that it comes from or was added beside.
    std::vector<int> originalLines;
};

} // namespace leeway
