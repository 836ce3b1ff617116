#pragma once

#include "core/explore/exploration.h"

namespace leeway {

struct Workload;

/// Of all the data files of one exploration.
inline constexpr std::uint64_t maxEmbeddedBytes = 256ULL << 20;

/// An exploration's workload, which reads the embedded data where there is any.
[[nodiscard]] Result<Workload> workloadOf(const Exploration& exploration);

/// The exploration with a copy of each data file that its workload names, and of no other. The copies that it lacks are
/// read from disk, and must be what the figures were made from.
[[nodiscard]] Result<Exploration> withDataEmbedded(Exploration exploration);

/// Makes a saved exploration embed its data.
[[nodiscard]] Result<void> embedDataIn(const std::filesystem::path& path);

/// The embedded files that are not on disk as they were, so that the exploration has the only copy.
[[nodiscard]] std::vector<std::string> onlyCopiesIn(const Exploration& exploration);

/// A data file that the workload names and an exploration that embeds its data lacks.
[[nodiscard]] std::optional<std::string> missingCopyIn(const Exploration& exploration);

} // namespace leeway
