#pragma once

#include "core/explore/evaluator.h"

namespace leeway {

/// Builds plans, first running what their techniques need in order to settle on a form.
class Tuner {
public:
    /// Both must outlive the tuner.
    Tuner(Builder& builder, Evaluator& evaluator) : m_builder(builder), m_evaluator(evaluator) {}

    [[nodiscard]] Result<Build> build(const Plan& plan, const Control& control);
    /// As `Builder::draft`: it tunes nothing.
    [[nodiscard]] Result<Build> draft(const Plan& plan, const Control& control);
    /// The choices that `build` compiles, with each sweep settled.
    [[nodiscard]] Result<std::vector<PreparedChoice>> prepare(const Plan& plan, const Control& control);
    /// The workload with a plan's tuned values, or null if it has none. `build` and `draft` go there by themselves.
    [[nodiscard]] Result<std::shared_ptr<Retuning>> retuningFor(const Plan& plan, const Control& control);

private:
    [[nodiscard]] Result<std::vector<PreparedChoice>> allForms(const Plan& plan, const Control& control);
    /// Times each form of a sweep, and gives the fastest, with a remark that lists them all.
    [[nodiscard]] Result<Form> fastestOf(const PreparedChoice& sweep, const Control& control);

    Builder& m_builder;
    Evaluator& m_evaluator;
    std::map<Choice, Form> m_fastest;
    std::vector<std::shared_ptr<Retuning>> m_retunings; ///< The one that was used last comes last.
    std::optional<Build> m_lastSearched; ///< A plan is often run, and then asked who holds its registers, or exported.
};

} // namespace leeway
