#include "core/labs/attempt.h"

#include "core/labs/patterns.h"
#include "core/workload/text.h"

#include <fmt/format.h>

#include <cmath>

namespace leeway::labs {

namespace {

/// Enough for a figure that was copied from the window, or rounded to two digits.
constexpr double usualTolerance = 0.05;

/// Each once, in the order in which they are named.
std::vector<std::uint32_t> variablesOf(const Formula& formula) {
    std::vector<std::uint32_t> variables;
    for (const Expression::Term& term : formula.expression.terms)
        if (term.op == Expression::Op::Variable && std::ranges::count(variables, term.variable) == 0)
            variables.push_back(term.variable);
    return variables;
}

/// A number or a sum, which the question's unit may follow.
std::optional<double> numberIn(std::string_view typed, std::string_view unit) {
    typed = text::trimmed(typed);
    if (unit == "×" && typed.ends_with('x'))
        unit = "x";
    if (typed.ends_with(unit))
        typed.remove_suffix(unit.size());
    const Result<Formula> formula = parseFormula(typed, {}, {});
    const double value = formula ? evaluate(formula->expression) : NAN;
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool isNear(double given, std::optional<double> expected, const Question& question) {
    if (!expected || !std::isfinite(*expected))
        return false;
    const bool isWhole = *expected == std::round(*expected);
    const double tolerance = question.tolerance.value_or(isWhole ? 0 : usualTolerance);
    return std::abs(given - *expected) <= (tolerance + 1e-9) * std::abs(*expected);
}

} // namespace

Attempt::Attempt(Lab lab, LabProgress progress) : m_lab(std::move(lab)), m_progress(std::move(progress)) {
    const auto found = std::ranges::find(m_lab.steps, m_progress.current, &Step::title);
    goTo(found == m_lab.steps.end() ? 0 : found - m_lab.steps.begin());
}

const StepProgress& Attempt::progressOf(std::size_t step) const {
    static const StepProgress none;
    const auto found = m_progress.steps.find(m_lab.steps[step].title);
    return found == m_progress.steps.end() ? none : found->second;
}

const Answer& Attempt::answerTo(std::size_t step, const Question& question) const {
    static const Answer none;
    const std::map<std::string, Answer>& answers = progressOf(step).answers;
    const auto found = answers.find(question.ask.source);
    return found == answers.end() ? none : found->second;
}

bool Attempt::hasMetGoals(std::size_t step) const {
    return m_lab.steps[step].goals.empty() || progressOf(step).result;
}

bool Attempt::isDone(std::size_t step) const {
    return hasMetGoals(step) && std::ranges::all_of(m_lab.steps[step].questions, [&](const Question& question) {
               return answerTo(step, question).isAccepted;
           });
}

std::size_t Attempt::doneCount() const {
    std::size_t count = 0;
    for (std::size_t step = 0; step < m_lab.steps.size(); ++step)
        count += isDone(step) ? 1 : 0;
    return count;
}

bool Attempt::hasBegun() const {
    for (std::size_t step = 0; step < m_lab.steps.size(); ++step)
        if (!progressOf(step).answers.empty() || (!m_lab.steps[step].goals.empty() && hasMetGoals(step)))
            return true;
    return false;
}

void Attempt::goTo(std::size_t step) {
    m_current = std::min(step, m_lab.steps.size() - 1);
    m_progress.current = m_lab.steps[m_current].title;
    m_seen.reset();
}

void Attempt::see(std::optional<Observation> seen) {
    m_seen = std::move(seen);
    if (!m_seen || !std::ranges::all_of(step().goals, [&](const Goal& goal) { return stateOf(*m_seen, goal).isMet; }))
        return;
    const bool wasDone = isDone(m_current);
    std::optional<Observation>& result = m_progress.steps[step().title].result;
    // The same plan may bring figures that the lab has come to use since.
    if (!wasDone || !result || result->plan == m_seen->plan)
        result = m_seen;
}

void Attempt::draft(const Question& question, const std::string& text) {
    Answer& answer = m_progress.steps[step().title].answers[question.ask.source];
    answer.text = text;
    if (text::trimmed(text).empty())
        answer = {};
}

void Attempt::showHint() {
    std::size_t& shown = m_progress.steps[step().title].hintsShown;
    shown = std::min(shown + 1, step().hints.size());
}

const Observation* Attempt::observationOf(std::size_t step) const {
    const std::optional<Observation>& result = progressOf(step).result;
    return result ? &*result : step == m_current && m_seen ? &*m_seen : nullptr;
}

std::optional<double> Attempt::valueOf(const Observation* own, const Variable& variable) const {
    const Observation* seen = variable.step ? observationOf(*variable.step) : own;
    if (!seen)
        return std::nullopt;
    const Readings& readings = variable.ofExact ? seen->exact : seen->variant;
    const auto found = readings.find(figureNames()[variable.figure].name);
    return found == readings.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> Attempt::valueOf(const Observation* own, const Formula& formula) const {
    std::vector<double> values(m_lab.variables.size());
    for (const std::uint32_t variable : variablesOf(formula)) {
        const std::optional<double> value = valueOf(own, m_lab.variables[variable]);
        if (!value)
            return std::nullopt;
        values[variable] = *value;
    }
    return evaluate(formula.expression, values);
}

std::optional<double> Attempt::valueOf(std::size_t step, const Formula& formula) const {
    return valueOf(observationOf(step), formula);
}

std::string Attempt::filled(std::size_t step, const Prose& prose) const {
    std::string text;
    for (const Prose::Part& part : prose.parts) {
        const std::optional<double> value = part.value ? valueOf(step, *part.value) : std::nullopt;
        text += part.text + (value ? valueText(*value) : part.value ? "…" : "");
    }
    return text;
}

std::string Attempt::figuresIn(std::size_t step, const Formula& formula) const {
    std::vector<std::string> parts;
    for (const std::uint32_t index : variablesOf(formula)) {
        const Variable& variable = m_lab.variables[index];
        const std::string owner = variable.step      ? fmt::format("step {}'s ", *variable.step + 1)
                                  : variable.ofExact ? "exact "
                                                     : "";
        const FigureName& figure = figureNames()[variable.figure];
        const std::optional<double> value = valueOf(observationOf(step), variable);
        parts.push_back(owner + (value ? readingText(figure.name, *value) : fmt::format("{} unknown", figure.label)));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::optional<std::string> Attempt::whyUnknown(const Formula& formula) const {
    for (const std::uint32_t index : variablesOf(formula)) {
        const Variable& variable = m_lab.variables[index];
        if (valueOf(observationOf(m_current), variable))
            continue;
        if (variable.step)
            return fmt::format("This needs your result from step {}.", *variable.step + 1);
        if (!observationOf(m_current))
            return "Waiting for the results.";
        return fmt::format("The results on show lack this figure: {}.", figureNames()[variable.figure].label);
    }
    return std::nullopt;
}

GoalState Attempt::stateOf(const Observation& seen, const Goal& goal) const {
    if (goal.kind == Goal::Kind::Holds) {
        const double value = valueOf(&seen, goal.condition).value_or(0);
        return {value != 0 && !std::isnan(value), {}};
    }
    std::optional<std::string> fault;
    if (goal.kind == Goal::Kind::Only)
        fault = whatIsExtra(seen.plan, goal.patterns);
    else
        for (const Choice& pattern : goal.patterns)
            fault = fault ? fault : whatIsLacking(seen.plan, pattern);
    return {!fault, fault.value_or("")};
}

GoalState Attempt::stateOf(const Goal& goal) const {
    const Observation* seen = observationOf(m_current);
    if (!seen)
        return {};
    GoalState state = stateOf(*seen, goal);
    if (goal.kind == Goal::Kind::Holds)
        state.detail = whyUnknown(goal.condition).value_or(figuresIn(m_current, goal.condition));
    return state;
}

std::optional<std::string> Attempt::whyClosed(const Question& question) const {
    if (question.kind != Question::Kind::Written && answerTo(m_current, question).isAccepted)
        return "This has been answered.";
    if (question.isPrediction)
        return std::nullopt;
    if (!hasMetGoals(m_current))
        return "Meet the goals first.";
    std::optional<std::string> why = whyUnknown(question.answer);
    for (const Question::Reply& reply : question.replies)
        why = why ? why : whyUnknown(reply.value);
    return why;
}

Result<void> Attempt::answer(const Question& question, const std::string& typed) {
    if (const std::optional<std::string> why = whyClosed(question))
        return badInput({}, *why);
    if (text::trimmed(typed).empty())
        return badInput({}, "Give an answer first.");
    if (question.kind == Question::Kind::Number && !numberIn(typed, question.unit))
        return badInput({}, "Type a number or a sum, such as 12.5, 3e-7 or 100 / 8, with no commas.");
    if (question.kind == Question::Kind::Choice &&
        std::ranges::count(question.replies, typed, &Question::Reply::text) == 0)
        return badInput({}, "That is not one of the choices.");
    Answer& answer = m_progress.steps[step().title].answers[question.ask.source];
    answer.tries += answer.tries > 0 && answer.text == typed ? 0 : 1;
    answer.text = typed;
    answer.isAccepted = question.isPrediction || judge(m_current, question, typed).kind != Mark::Kind::Wrong;
    return {};
}

Mark Attempt::judge(std::size_t step, const Question& question, const std::string& text) const {
    const std::string why = filled(step, question.why);
    if (question.kind == Question::Kind::Written)
        return {Mark::Kind::Kept, why};
    if (question.kind == Question::Kind::Choice) {
        const auto chosen = std::ranges::find(question.replies, text, &Question::Reply::text);
        if (chosen == question.replies.end())
            return {};
        const bool isRight = valueOf(step, chosen->value).value_or(0) != 0;
        return {isRight ? Mark::Kind::Right : Mark::Kind::Wrong,
                filled(step, chosen->why) + (isRight || question.isPrediction ? "\n\n" + why : "")};
    }
    const double given = numberIn(text, question.unit).value_or(NAN);
    const std::optional<double> expected = valueOf(step, question.answer);
    if (isNear(given, expected, question))
        return {Mark::Kind::Right, why};
    if (question.isPrediction)
        return {Mark::Kind::Wrong, why};
    for (const Question::Reply& mistake : question.replies)
        if (isNear(given, valueOf(step, mistake.value), question))
            return {Mark::Kind::Wrong, filled(step, mistake.why)};
    return {Mark::Kind::Wrong, "That is not what your results give."};
}

Mark Attempt::markOf(std::size_t step, const Question& question) const {
    const Answer& answer = answerTo(step, question);
    if (answer.tries == 0)
        return {};
    if (question.isPrediction && !hasMetGoals(step))
        return {Mark::Kind::Kept, {}};
    Mark mark = judge(step, question, answer.text);
    // A mark stands, though another variant may since have come to give the step its figures.
    if (!question.isPrediction && answer.isAccepted != (mark.kind != Mark::Kind::Wrong))
        return {answer.isAccepted ? Mark::Kind::Right : Mark::Kind::None, {}};
    return mark;
}

} // namespace leeway::labs
