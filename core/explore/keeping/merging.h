#pragma once

#include "core/explore/exploration.h"

// Several windows and commands may work on one file. `base` is what one of them last read or wrote, `mine` is what it
// has made of that, and `theirs` is what the file holds now.
namespace leeway {

struct MergedExploration {
    Exploration exploration;
    /// What was taken from `theirs`, and what had to give way, a sentence each.
    std::vector<std::string> remarks;
};

/// Keeps the variants, names and notes of both, on the workload and the source of `mine`. A variant goes only if `mine`
/// deleted it and `theirs` left it alone. Notes that both changed are joined. A name in `theirs` keeps its meaning.
[[nodiscard]] MergedExploration mergeExplorations(const Exploration& base, Exploration mine, const Exploration& theirs);

/// Merges with the file and writes the result, in one transaction. It writes and gives nothing if the file has changed,
/// and is for another workload, source, data or `--set` than `mine`.
[[nodiscard]] Result<std::optional<MergedExploration>> saveMerged(const std::filesystem::path& path,
                                                                  const Exploration& base, const Exploration& mine);

/// Takes the place of what the file holds, unless that cannot be read. Gives what was written.
[[nodiscard]] Result<Exploration> saveInstead(const std::filesystem::path& path, const Exploration& exploration);

/// Whether their variants are for the same workload, source, data and `--set`.
[[nodiscard]] bool haveSameSubject(const Exploration& a, const Exploration& b);

} // namespace leeway
