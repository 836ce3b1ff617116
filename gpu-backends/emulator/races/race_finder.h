#pragma once

#include "gpu-backends/emulator/races/places.h"
#include "gpu-backends/emulator/target.h"

namespace leeway::emulator {

/// Carries out a job's RaceSearch, launch by launch. What it finds does not depend on the number of threads.
class RaceFinder {
public:
    explicit RaceFinder(const Task& task);
    ~RaceFinder();

    /// Gives the launch its schedule, and the observers to run it with. They pass on all that `others` would hear.
    [[nodiscard]] std::vector<Observer*> startLaunch(LaunchContext& context, std::span<Observer* const> others);
    /// Takes the outcome of the launch. A fault comes back with a hint at any race that its block had run into.
    [[nodiscard]] Result<void> finishLaunch(const LaunchContext& context, Result<void> ran);
    /// Nothing if the job looks for no races.
    [[nodiscard]] std::optional<RaceFindings> finish();

private:
    class Watcher;
    struct Kernel {
        Places places;
        std::uint64_t launches = 0;
    };

    [[nodiscard]] std::vector<std::uint64_t> sampleOf(const LaunchContext& context, std::uint64_t ordinal) const;

    const Task& m_task;
    std::vector<std::unique_ptr<Watcher>> m_watchers;
    std::map<const Program*, Kernel> m_kernels;
    std::vector<std::uint64_t> m_sample;
    std::uint64_t m_launches = 0;
    std::uint64_t m_accesses = 0; ///< That warps made in the blocks that were checked.
    RaceFindings m_findings;
};

/// Runs a job from its start for a bounded number of warps, and checks a sample of those.
[[nodiscard]] Result<RaceFindings> findFirstRaces(const Task& task);

} // namespace leeway::emulator
