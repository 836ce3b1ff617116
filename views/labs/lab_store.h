#pragma once

#include "core/explore/exploration.h"
#include "core/labs/progress.h"

namespace leeway::views {

/// What is kept of one lab in the user's data folder: the progress, and the variants of each of its workloads.
/// A lab is known by its file's name and its title, so it can be moved and edited.
class LabStore {
public:
    explicit LabStore(const labs::Lab& lab);

    [[nodiscard]] Result<labs::LabProgress> loadProgress() const;
    [[nodiscard]] Result<void> saveProgress(const labs::LabProgress& progress) const;

    [[nodiscard]] Result<void> keep(const Exploration& exploration) const;
    /// What was kept for this very workload and source, if anything was.
    [[nodiscard]] std::optional<Exploration> keptFor(const Exploration& opened) const;

private:
    [[nodiscard]] std::filesystem::path fileFor(const Exploration& exploration) const;

    std::filesystem::path m_folder;
};

/// Whether two explorations have the same workload and source.
[[nodiscard]] bool haveSameTexts(const Exploration& a, const Exploration& b);

} // namespace leeway::views
