#pragma once

#include "core/job/backend.h"

#include <filesystem>

namespace leeway::remote {

/// Whether a GPU times it. The timed jobs of a batch must run together, on one card.
[[nodiscard]] bool isTimed(const Job& job);

/// The names of a folder's entries, sorted, but for files that are still being written. None if it cannot be read.
[[nodiscard]] std::vector<std::string> namesIn(const std::filesystem::path& folder);

/// The last few lines of what another program wrote, without control characters.
[[nodiscard]] std::string lastWordsOf(std::string_view text);

/// The results that have arrived, with the outcome's error for each of the rest. Unless that is a stop, it is the
/// backend's failure: a search would take a full disk, as bad input, for a fault of the plan, and never try it again.
[[nodiscard]] std::vector<Result<JobResult>> completed(std::vector<std::optional<Result<JobResult>>> arrived,
                                                       const Result<void>& outcome);

} // namespace leeway::remote
