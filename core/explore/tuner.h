#pragma once

#include "core/explore/evaluator.h"

namespace leeway {

/// Builds plans, first running what their techniques need in order to settle on a form.
class Tuner {
public:
    /// Both must outlive the tuner.
    Tuner(Builder& builder, Evaluator& evaluator) : m_builder(builder), m_evaluator(evaluator) {}

    [[nodiscard]] Result<Build> build(const Plan& plan, const Control& control);

private:
    /// Times each form of a sweep, and gives the fastest, with a remark that lists them all.
    [[nodiscard]] Result<Form> fastestOf(const PreparedChoice& sweep, const Control& control);

    Builder& m_builder;
    Evaluator& m_evaluator;
    std::map<Choice, Form> m_fastest;
};

} // namespace leeway
