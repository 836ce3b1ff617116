#pragma once

#include "core/explore/variant.h"
#include "core/source/source_file.h"

#include <filesystem>

namespace leeway {

/// The contents of a `.leeway` file. Copies share the large parts, which are the PTX and the data.
struct Exploration {
    std::filesystem::path workloadPath; ///< Data files are looked for beside it.
    std::string workloadText;
    std::vector<std::string> settings;             ///< The `NAME=VALUE` texts of `--set`.
    std::vector<SourceFile> sources;               ///< The main file first.
    std::map<std::string, std::string> dataHashes; ///< Of the data files, by their names in the workload.
    std::vector<Variant> variants;                 ///< The baseline first. Names are unique.
    std::string notes;
    /// Present if it embeds its data: copies of the data files, by their names in the workload.
    std::optional<std::map<std::string, Blob>> embeddedData;
};

inline constexpr std::string_view baselineName = "exact";

/// Whether a path names a saved exploration and not a workload.
[[nodiscard]] bool isExplorationPath(const std::filesystem::path& path);

/// Never changes the file.
[[nodiscard]] Result<Exploration> loadExploration(const std::filesystem::path& path);
/// Writes in one transaction. A file that is not an exploration, or is one from a newer Leeway, is left alone.
[[nodiscard]] Result<void> saveExploration(const std::filesystem::path& path, const Exploration& exploration);

/// Saves to a file that may exist already, keeping the variants that it holds. It is an error if those are for another
/// workload, source or data.
[[nodiscard]] Result<void> addToExploration(const std::filesystem::path& path, const Exploration& exploration);

/// The hash that `Exploration::dataHashes` holds for a file; empty if it cannot be read.
[[nodiscard]] std::string dataHashOf(const std::filesystem::path& path);

/// One sentence for each of the workload, the sources and the data files that is no longer on disk as it was saved.
[[nodiscard]] std::vector<std::string> changesOnDisk(const Exploration& exploration);

/// Adds a variant. It replaces one of the same name and plan; another of its name is an error, so that none is lost.
/// Without a name it takes that of an equal plan's variant for the same card, or else the next letter.
[[nodiscard]] Result<void> keepVariant(Exploration& exploration, Variant variant);

/// The first of A, B, …, Z, AA, … that no variant has.
[[nodiscard]] std::string unusedVariantName(std::span<const Variant> variants);

} // namespace leeway
