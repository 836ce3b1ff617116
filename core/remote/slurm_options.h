#pragma once

#include "core/support/error.h"

#include <filesystem>
#include <vector>

namespace leeway {

/// What the user asks of a cluster. An empty field leaves the choice to Slurm.
struct SlurmOptions {
    static constexpr int mostTasks = 1000;

    bool onGpus = false;
    std::string partition;
    std::string account;
    std::vector<std::string> others; ///< sbatch's long options, as `NAME=VALUE` or `NAME`.
    std::filesystem::path folder;    ///< One that the nodes share. If empty, one in the home folder.
    int tasks = 16;                  ///< The most that run or wait at once.

    /// Whether `onGpus` or one of the other options asks for a card.
    [[nodiscard]] bool wantsGpus() const;
    /// One word for each option, so that no value can be read as another. Options that would change what runs, or
    /// where its files go, are refused.
    [[nodiscard]] Result<std::vector<std::string>> sbatchFlags() const;

    bool operator==(const SlurmOptions&) const = default;
};

} // namespace leeway
