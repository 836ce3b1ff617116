#include "core/labs/verify.h"

#include "core/explore/explorer.h"
#include "core/workload/text.h"

#include <fmt/core.h>

#include <cmath>

namespace leeway::labs {

namespace {

/// The workload that is open, and the variant that is on show.
struct Desk {
    Setup setup;
    Explorer explorer;
    Variant exact;
    Variant shown;
};

Result<Desk> openDesk(const Setup& setup, const Verifier& verifier, const Control& control) {
    Environment environment = LEEWAY_TRY(verifier.makeEnvironment(setup.card));
    Explorer explorer = LEEWAY_TRY(Explorer::open(setup.workload, setup.settings, std::move(environment), control));
    const Variant exact = LEEWAY_TRY(explorer.evaluate({}, control));
    return Desk{setup, std::move(explorer), exact, exact};
}

/// Does the attempt's current step.
class StepCheck {
public:
    StepCheck(Attempt& attempt, Desk& desk, const Control& control)
        : m_attempt(attempt), m_step(attempt.step()), m_index(attempt.current()), m_desk(desk), m_control(control) {}

    Result<Problems> run() {
        LEEWAY_TRY(checkBefore());
        if (m_step.solution) {
            Result<Variant> solved = m_desk.explorer.evaluate(*m_step.solution, m_control);
            if (!solved && solved.error().kind == ErrorKind::BadInput) {
                report(m_step.where, "the solution is refused: " + solved.error().message, solved.error().hint);
                return m_problems;
            }
            m_desk.shown = LEEWAY_TRY(std::move(solved));
        }
        m_attempt.see(LEEWAY_TRY(look(m_desk.shown)));
        for (const Goal& goal : m_step.goals)
            if (const GoalState state = m_attempt.stateOf(goal); !state.isMet)
                report(goal.where, fmt::format("the solution does not meet the goal '{}'", goal.says.source),
                       state.detail);
        for (const Formula& claim : m_step.claims)
            if (m_attempt.valueOf(m_index, claim).value_or(0) == 0)
                report(claim.where(), fmt::format("the claim '{}' does not hold", claim.expression.text),
                       m_attempt.figuresIn(m_index, claim));
        if (!m_attempt.hasMetGoals(m_index))
            return m_problems;
        for (const Question& question : m_step.questions)
            answer(question);
        checkValues(m_step.text);
        checkValues(m_step.afterwards);
        for (const Prose& hint : m_step.hints)
            checkValues(hint);
        return m_problems;
    }

private:
    void report(const Location& where, std::string message, std::string hint = {}) {
        m_problems.push_back({ErrorKind::BadInput, where, std::move(message), std::move(hint)});
    }

    Result<Observation> look(const Variant& variant) {
        return observe(m_desk.explorer, m_step, m_desk.exact, variant, m_control);
    }

    Result<void> checkBefore() {
        if (m_step.goals.empty())
            return {};
        for (const Variant* variant : {&m_desk.shown, &m_desk.exact}) {
            // Going back to the exact kernel can be a step's whole task.
            if (variant == &m_desk.exact && m_step.solution->empty())
                break;
            Attempt trial = m_attempt;
            trial.see(LEEWAY_TRY(look(*variant)));
            if (!trial.hasMetGoals(m_index))
                continue;
            report(m_step.where, fmt::format("the goals are met before the student has done anything, by {}",
                                             variant->plan.empty() ? "the exact kernel" : "the step before's plan"));
            break;
        }
        return {};
    }

    void checkValues(const Prose& prose) {
        for (const Prose::Part& part : prose.parts)
            if (part.value && !m_attempt.valueOf(m_index, *part.value))
                report(part.value->where(), fmt::format("'{}' has no value", part.value->expression.text),
                       m_attempt.figuresIn(m_index, *part.value));
    }

    [[nodiscard]] std::string numberOf(const Formula& formula) const {
        return valueText(m_attempt.valueOf(m_index, formula).value_or(NAN));
    }

    [[nodiscard]] bool isMarkedRight(const Question& question, const std::string& text) const {
        Attempt trial = m_attempt;
        return trial.answer(question, text) && trial.markOf(m_index, question).kind == Mark::Kind::Right;
    }

    [[nodiscard]] std::string modelAnswerTo(const Question& question) const {
        const std::string filled = m_attempt.filled(m_index, question.why);
        return text::trimmed(filled).empty() ? "There is no model answer." : std::string(text::trimmed(filled));
    }

    void answer(const Question& question) {
        checkValues(question.ask);
        checkValues(question.why);
        std::string model = question.kind == Question::Kind::Number    ? numberOf(question.answer)
                            : question.kind == Question::Kind::Written ? modelAnswerTo(question)
                                                                       : "";
        std::size_t rightChoices = 0;
        for (const Question::Reply& reply : question.replies) {
            checkValues(reply.why);
            if (question.kind == Question::Kind::Number && isMarkedRight(question, numberOf(reply.value)))
                report(reply.value.where(),
                       fmt::format("the mistake '{}' gives the right answer, {}", reply.value.expression.text, model));
            if (question.kind == Question::Kind::Choice && isMarkedRight(question, reply.text)) {
                model = reply.text;
                ++rightChoices;
            }
        }
        if (rightChoices > 0 && rightChoices == question.replies.size())
            report(question.where, "every choice is right");
        if (question.kind != Question::Kind::Written && !isMarkedRight(question, model))
            report(question.where, "the question has no right answer",
                   m_attempt.whyClosed(question).value_or(m_attempt.figuresIn(m_index, question.answer)));
        else
            (void)m_attempt.answer(question, model);
    }

    Attempt& m_attempt;
    const Step& m_step;
    std::size_t m_index;
    Desk& m_desk;
    const Control& m_control;
    Problems m_problems;
};

} // namespace

Result<std::size_t> verifyLab(const Lab& lab, const Verifier& verifier, const Control& control) {
    Attempt attempt(lab);
    std::optional<Desk> desk;
    std::size_t unsound = 0;
    for (std::size_t index = 0; index < lab.steps.size(); ++index) {
        attempt.goTo(index);
        if (!desk || desk->setup != attempt.step().setup) {
            Result<Desk> opened = openDesk(attempt.step().setup, verifier, control);
            if (!opened && opened.error().where.file.empty())
                opened.error().where = attempt.step().where;
            desk = LEEWAY_TRY(std::move(opened));
        }
        const Problems problems = LEEWAY_TRY(StepCheck(attempt, *desk, control).run());
        unsound += problems.empty() && attempt.isDone(index) ? 0 : 1;
        if (verifier.onStep)
            verifier.onStep(attempt, problems);
    }
    return unsound;
}

} // namespace leeway::labs
