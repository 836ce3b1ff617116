#pragma once

#include "core/explore/evaluator.h"
#include "core/explore/races/race_check.h"

namespace leeway {

/// Looks for races on the emulator, whatever the backend: in a sample of every run, and in full under several schedules
/// where a plan drops a barrier.
class RaceChecker {
public:
    /// The builder and the environment must outlive it.
    RaceChecker(Builder& builder, const Environment& environment);

    /// Gives a variant the sample that its ordinary run took. A GPU takes none, so the emulator then runs the start of
    /// the job. The baseline must come first.
    [[nodiscard]] Result<void> addSample(Job job, const JobResult& result, Variant& variant, const Control& control);

    [[nodiscard]] bool needsSchedules(const Plan& plan) const;
    /// If the plan calls for schedules, runs them. The variant, which has been scored, takes the outputs and the error
    /// of the worst.
    [[nodiscard]] Result<void> addSchedules(const Evaluator& evaluator, const Build& build,
                                            const Yardsticks& yardsticks, Variant& variant, const Control& control);

    /// The baseline's full check once a plan has needed one, and until then its sample. It may be null.
    [[nodiscard]] const std::shared_ptr<const RaceCheck>& ofBaseline() const { return m_baselineCheck; }

private:
    using Guards = RaceCheck::Barrier::Guards;
    /// The baseline on the emulator, checked in full.
    struct Exact {
        std::map<std::string, Array> outputs;
        bool takesPoison = false; ///< Its outputs do not depend on what shared memory starts as.
    };

    [[nodiscard]] Result<JobResult> emulate(Job job, RaceSearch search, const Control& control) const;
    [[nodiscard]] Result<void> checkBaseline(const Evaluator& evaluator, const Control& control);
    [[nodiscard]] RaceCheck checkOf(const RaceFindings& findings, bool isBaseline) const;
    [[nodiscard]] bool isInBaseline(const Race& race) const;
    /// Two lines that race in the baseline may do so more often once a barrier is gone.
    [[nodiscard]] bool isNewOrCommoner(const Race& race) const;
    [[nodiscard]] Guards guardsOf(const RaceFindings& findings) const;
    [[nodiscard]] Result<Guards> guardsAlone(const Evaluator& evaluator, const Choice& choice, const Control& control);
    /// One choice for each barrier that the plan drops.
    [[nodiscard]] Plan barriersIn(const Plan& plan) const;
    [[nodiscard]] Result<RaceFindings> runSchedules(const Evaluator& evaluator, const Build& build,
                                                    const Yardsticks& yardsticks, Variant& variant, RaceCheck& check,
                                                    const Control& control) const;

    Builder& m_builder;
    const Environment& m_environment;
    std::vector<Race> m_baselineRaces; ///< Marked ones too.
    std::shared_ptr<const RaceCheck> m_baselineCheck;
    std::optional<Exact> m_exact;
    std::map<Choice, Guards> m_guards;
};

} // namespace leeway
