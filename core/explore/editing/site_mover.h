#pragma once

#include "core/source/source_file.h"
#include "core/technique/plan.h"

#include <map>

namespace leeway {

/// Follows the sites that are named by their lines through an edit of the source, so that `loop@14` never comes to
/// name another loop. It goes by the text alone, which need not compile.
///
/// A line stays itself if it differs only in spaces, or if it is the only one of its text and was moved. A changed
/// line stays itself if as many lines took the place of the changed ones, unless its column is part of the site's
/// name. Any other site becomes `deleted(loop@14)`, which names nothing.
class SiteMover {
public:
    /// The main file comes first in `before`. Files that `after` lacks are unchanged.
    SiteMover(std::span<const SourceFile> before, std::span<const SourceFile> after);

    [[nodiscard]] Plan moved(Plan plan) const;

private:
    struct NewLine {
        int number = 0; ///< 0 if it has gone.
        bool keepsColumns = false;
    };
    [[nodiscard]] static std::vector<NewLine> newLines(std::string_view before, std::string_view after);
    [[nodiscard]] std::string moved(const std::string& site) const;

    std::map<std::string, std::vector<NewLine>>
        m_lines; ///< By the file's name in a site, which is empty for the main one.
};

} // namespace leeway
