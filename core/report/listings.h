#pragma once

#include "core/report/html.h"

#include <vector>

namespace leeway::report {

/// A file with line numbers, under its name.
[[nodiscard]] Html listingOf(std::string_view name, std::string_view text);

/// Colours patches. Many add the same header, which is listed once for all of them.
class PatchListings {
public:
    [[nodiscard]] Html listingOf(std::string_view patch);
    /// The files that those patches add.
    [[nodiscard]] Html addedFiles() const;

private:
    struct AddedFile {
        std::string name;
        std::string markup;

        bool operator==(const AddedFile&) const = default;
    };
    std::vector<AddedFile> m_added;
};

} // namespace leeway::report
