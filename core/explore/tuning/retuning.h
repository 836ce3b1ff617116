#pragma once

#include "core/explore/tuner.h"
#include "core/explore/tuning/tune_choice.h"

namespace leeway {

/// The workload with tuned values, opened a second time. It builds plans and makes their jobs. They are run, scored
/// and timed by the first evaluator, against the baseline with the workload's own values.
class Retuning : public std::enable_shared_from_this<Retuning> {
public:
    [[nodiscard]] static Result<std::shared_ptr<Retuning>> open(const Builder& builder, const Evaluator& evaluator,
                                                                std::vector<TunedValue> values, const Control& control);

    [[nodiscard]] const std::vector<TunedValue>& values() const { return m_values; }
    [[nodiscard]] Builder& builder() { return *m_builder; }
    [[nodiscard]] const Evaluator& evaluator() const { return *m_evaluator; }
    [[nodiscard]] Tuner& tuner() { return *m_tuner; }

    /// Gives a build of this builder the tuned values: in its plan, and as macros in its patched source.
    [[nodiscard]] Build adopt(Build build);
    /// Writes the tuned params into the workload, so that it still fits the patched source.
    [[nodiscard]] const std::optional<FileChange>& workloadChange() const { return m_workloadChange; }

private:
    [[nodiscard]] Result<void> describeChanges(const Workload& before, const Job& oldJob);

    std::vector<TunedValue> m_values;
    std::optional<Builder> m_builder;
    std::optional<Evaluator> m_evaluator;
    std::optional<Tuner> m_tuner;
    std::string m_definitions;
    std::vector<std::string> m_findings;
    bool m_isComplete = true;
    std::optional<FileChange> m_workloadChange;
};

/// Gives a builder what it needs of its evaluator. Neither may move afterwards.
void joinParts(Builder& builder, const Evaluator& evaluator);

/// The builder that made a build: `own`, unless the build has tuned values.
[[nodiscard]] const Builder& builderOf(const Build& build, const Builder& own);
/// The files that a build's patch changes or adds. With tuned params, the workload is one of them.
[[nodiscard]] std::vector<FileChange> changesOf(const Build& build, const Builder& own);

} // namespace leeway
