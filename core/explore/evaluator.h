#pragma once

#include "core/explore/builder.h"
#include "core/explore/modeller.h"
#include "core/explore/preview.h"

namespace leeway {

class RaceChecker;
struct Ranges;

/// By the name of each output.
using Yardsticks = std::map<std::string, std::shared_ptr<const Yardstick>>;

[[nodiscard]] std::map<std::string, Quality> scoreAgainst(const Yardsticks& yardsticks,
                                                          const std::map<std::string, Array>& outputs);
/// Absent if any output has no error, as when a NaN is new.
[[nodiscard]] std::optional<double> worstErrorOf(const std::map<std::string, Quality>& outputs);

/// Holds a workload's data, runs builds on it, and scores them against the workload's reference.
class Evaluator {
public:
    /// The builder and the environment must outlive the evaluator.
    [[nodiscard]] static Result<Evaluator> open(const Workload& workload, Builder& builder,
                                                const Environment& environment);

    /// The figures that need no run.
    [[nodiscard]] std::vector<KernelFigures> plannedFigures(const Program& program) const;
    [[nodiscard]] std::map<std::string, KernelFacts> kernelFacts() const;
    /// As the workload declares it, with no code.
    [[nodiscard]] const Job& job() const { return m_job; }
    /// The same at the `[timing]` size, or null.
    [[nodiscard]] const Job* timingJob() const { return m_timingJob ? &*m_timingJob : nullptr; }
    /// The job that runs a program, with the program's buffer types and launches.
    [[nodiscard]] Result<Job> jobFor(const Program& program, Size size, JobGoal goal) const;
    /// At the size of `[params]`. On the emulator it also takes the sample in which races are looked for.
    [[nodiscard]] Result<Job> qualityJob(const Program& program, JobGoal goal) const;
    /// The outputs of such a job, in the types that the workload declares.
    [[nodiscard]] std::map<std::string, Array> declaredOutputs(const Program& program, const JobResult& result) const;

    /// Runs it the first time. On a GPU, its time is the one last measured beside a variant's.
    [[nodiscard]] Result<Variant> baseline(const Control& control);
    /// The baseline's model, from whichever of `baseline` and `profile` has made it. Null if there can be none.
    [[nodiscard]] Result<std::shared_ptr<const Performance>> baselinePerformance(const Control& control);

    struct FirstRun {
        Preview preview;
        Program program;
        JobResult result;
    };
    /// Runs and scores a build, and does nothing else.
    [[nodiscard]] Result<FirstRun> runFirst(const Build& build, const Control& control);
    /// `first` may be of another form of the same plan. What still holds of it is not worked out again.
    [[nodiscard]] Result<Variant> evaluate(const Build& build, const Control& control, const FirstRun* first = nullptr);
    /// Ends what a call that was stopped or failed has left running.
    void stopModelling();
    /// Only the time, the counters and the model, at the `[timing]` size if there is one.
    [[nodiscard]] Result<Variant> profile(const Build& build, const Control& control);
    /// Runs another compilation of a variant, and gives the worst error of its outputs against the variant's:
    /// absent if they are the same bit for bit, and infinite if they cannot be compared.
    [[nodiscard]] Result<std::optional<double>> differenceFrom(const Variant& variant, const Program& other,
                                                               const Control& control);

    // For studies, which need neither times nor models.

    [[nodiscard]] Reference reference() const { return m_workload.reference; }
    /// Those of the workload's reference. It is run when they are first needed.
    [[nodiscard]] Result<Yardsticks> yardsticks(const Control& control);
    [[nodiscard]] Result<Yardsticks> makeYardsticks(Reference reference, const Control& control);
    /// Its buffers and steps match those of `job`, one for one.
    [[nodiscard]] Result<Job> referenceJob(Reference reference, const Control& control);
    /// Runs such a job. Doubles may need more of a GPU than it has, and the emulator then steps in.
    [[nodiscard]] Result<std::map<std::string, Array>> runReference(const Job& job, const Control& control) const;
    [[nodiscard]] Result<std::map<std::string, Array>> outputsOf(const Job& job, const Control& control) const;
    /// In the types that the workload declares.
    [[nodiscard]] Result<std::map<std::string, Array>> outputsOf(const Program& program, const Control& control) const;
    [[nodiscard]] RaceChecker& raceChecker() { return *m_raceChecker; }
    /// Where `rangesOf` keeps its answer.
    [[nodiscard]] std::shared_ptr<const Ranges>& keptRanges() { return m_ranges; }

private:
    Evaluator(Workload workload, Builder& builder, const Environment& environment);

    /// The evaluator that has a program's jobs: this one, unless the program is for tuned values.
    [[nodiscard]] const Evaluator& holderOf(const Program& program) const;
    [[nodiscard]] std::vector<LaunchShape> launchesOf(const Program& program) const;
    [[nodiscard]] Result<std::vector<JobResult>> runAll(std::span<const Job> jobs, const Control& control) const;
    [[nodiscard]] Result<Variant> run(const Build& build, const Control& control, const FirstRun* first = nullptr);
    [[nodiscard]] Variant unrun(const Build& build) const;
    [[nodiscard]] Result<Job> baselineTimingJob(const Control& control) const;
    static void setMeasured(Figures& figures, const JobResult& result);
    /// Gives the trace's counters. On a GPU, a job that the emulator cannot trace has no model, and no counters.
    [[nodiscard]] Result<std::optional<Counters>> addModel(Variant& variant, const Program& timed,
                                                           const Control& control);
    [[nodiscard]] std::map<std::string, Quality> score(const std::map<std::string, Array>& reference,
                                                       const std::map<std::string, Array>& outputs) const;
    /// `outputs` are the baseline's.
    [[nodiscard]] Result<Yardsticks> yardsticksFor(Reference reference, std::map<std::string, Array> outputs,
                                                   const Control& control);

    Workload m_workload;
    Builder* m_builder;
    const Environment* m_environment;
    std::vector<std::string> m_kernels;
    Job m_job;
    std::optional<Job> m_timingJob;
    std::map<std::string, Scoring> m_scorings;
    std::optional<Modeller> m_modeller;
    std::optional<Variant> m_baseline;
    std::optional<Variant> m_profiledBaseline;
    std::optional<Job> m_wideJob;
    Yardsticks m_yardsticks;
    std::shared_ptr<const Ranges> m_ranges;
    std::shared_ptr<RaceChecker> m_raceChecker;
};

} // namespace leeway
