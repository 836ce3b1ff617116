#pragma once

#include "core/explore/search/batches.h"
#include "core/explore/search/findings.h"
#include "core/explore/search/quick_builder.h"

namespace leeway::search {

/// Gets the gain and the error of many plans as cheaply as they can be had.
class Screener {
public:
    struct Request {
        Plan plan;            ///< As `Explorer::resolve` spells it.
        double runsAbove = 0; ///< On the emulator, it is run only if the model gives it more gain.
    };
    using Done = std::function<void(std::size_t request, Entry entry)>;

    /// nvdisasm takes longer than all the rest, so the model goes by the PTX alone, unless that misjudges the baseline.
    enum class MachineCode { WhereNeeded, Never };

    /// The explorer must outlive its calls.
    Screener(Explorer& explorer, Objective objective, MachineCode machineCode = MachineCode::WhereNeeded);

    /// Each entry goes to `done` as soon as it is known. A plan that fails has an entry that says so.
    [[nodiscard]] Result<void> screen(std::span<const Request> requests, const Control& control, const Done& done);

    // These hold once `prepare` or `screen` has succeeded.

    [[nodiscard]] Result<void> prepare(const Control& control);
    /// The environment's, but a run that takes many times as long as the baseline's counts as hung.
    [[nodiscard]] const RunOptions& runOptions() const { return m_options; }
    /// A job for a program's outputs. Shared memory starts poisoned unless the baseline depends on its zeros.
    [[nodiscard]] Result<Job> outputsJob(const Program& program, JobGoal goal) const;

private:
    struct Binary {
        std::string hash;
        LaunchChange launchChange;
        Entry entry;
    };

    [[nodiscard]] bool measures() const { return m_parts.environment.backend->gpu().has_value(); }
    /// Cards differ, so where there are several the baseline is timed again after each plan, as its last job.
    [[nodiscard]] bool timesInPairs() const { return measures() && m_parts.environment.backend->width() > 1; }
    [[nodiscard]] Result<Prediction> model(const Program& timed, const Control& control) const;
    [[nodiscard]] Result<void> start(const Request& request, const Build& build, Batches& batches,
                                     const Control& control, const std::function<void(Entry)>& done);
    void score(Entry& entry, const Program& program, const Job& job, std::span<const Result<JobResult>> results);

    Explorer& m_explorer;
    Explorer::Parts m_parts;
    Objective m_objective;
    MachineCode m_machineCode;
    std::optional<std::filesystem::path> m_disassembler; ///< Once it is known to be needed.
    QuickBuilder m_builder;
    bool m_isPrepared = false;
    RunOptions m_options;
    Figures m_baseline;
    std::optional<Prediction> m_modelledBaseline;
    Yardsticks m_yardsticks;
    bool m_poisons = false;
    std::vector<Binary> m_binaries;
};

/// Why a variant's races rule it out, if it has any that the baseline has not.
[[nodiscard]] std::optional<std::string> newRaceIn(const Figures& figures);

} // namespace leeway::search
