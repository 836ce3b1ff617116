#pragma once

#include "core/explore/explorer.h"

namespace leeway {

struct ReportOptions {
    std::string title;
    /// The most variants, beside the baseline, that are run again for pictures of their outputs.
    std::size_t mostPictured = 12;
};

struct Report {
    std::string html;
    std::size_t pictured = 0;         ///< The variants whose outputs it shows.
    std::vector<std::string> remarks; ///< What it lacks, and why, a sentence each. The page says so too.
};

/// An exploration as one HTML page that refers to nothing outside itself. The figures are the saved ones. `environment`
/// makes the outputs again; if that is an error, or a run fails, only pictures are missing. It fails when stopped, and
/// for an exploration with no variants.
[[nodiscard]] Result<Report> makeReport(const Exploration& exploration, Result<Environment> environment,
                                        const ReportOptions& options, const Control& control = {});

/// Refuses a path at which a report would replace a file that is not a page, so that a slip cannot cost the source.
[[nodiscard]] Result<void> checkReportPath(const std::filesystem::path& path);

} // namespace leeway
