#include "core/explore/tuner.h"

#include "core/explore/cap_search.h"
#include "core/explore/tuning/retuning.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway {

namespace {

/// Each holds a copy of the workload's data.
constexpr std::size_t mostRetunings = 8;

} // namespace

Result<std::shared_ptr<Retuning>> Tuner::retuningFor(const Plan& plan, const Control& control) {
    const std::vector<TunedValue> values = LEEWAY_TRY(tunedValuesOf(plan, m_builder.workload()));
    if (values.empty())
        return nullptr;
    if (const auto kept = std::ranges::find(m_retunings, values, &Retuning::values); kept != m_retunings.end())
        std::rotate(kept, kept + 1, m_retunings.end());
    else
        m_retunings.push_back(LEEWAY_TRY(Retuning::open(m_builder, m_evaluator, values, control)));
    if (m_retunings.size() > mostRetunings)
        m_retunings.erase(m_retunings.begin());
    return m_retunings.back();
}

Result<std::vector<PreparedChoice>> Tuner::allForms(const Plan& plan, const Control& control) {
    std::vector<PreparedChoice> choices = LEEWAY_TRY(m_builder.prepare(plan));
    const auto reader =
        std::ranges::find_if(choices, [](const PreparedChoice& one) { return one.technique->readsTrace(); });
    if (reader != choices.end()) {
        const auto performance = LEEWAY_TRY(m_evaluator.baselinePerformance(control));
        if (!performance)
            return badInput(reader->resolved.sites.front()->where,
                            reader->resolved.choice.technique +
                                " needs a trace of the baseline, and the emulator cannot run it",
                            "'leeway run --backend emulator' says why");
        choices = LEEWAY_TRY(m_builder.prepare(plan, performance.get()));
    }
    return choices;
}

Result<Build> Tuner::draft(const Plan& plan, const Control& control) {
    if (const auto retuning = LEEWAY_TRY(retuningFor(plan, control)))
        return retuning->adopt(LEEWAY_TRY(retuning->tuner().draft(withoutTuning(plan), control)));
    return m_builder.draft(LEEWAY_TRY(allForms(plan, control)), control);
}

Result<std::vector<PreparedChoice>> Tuner::prepare(const Plan& plan, const Control& control) {
    std::vector<PreparedChoice> choices = LEEWAY_TRY(allForms(plan, control));
    for (PreparedChoice& choice : choices)
        if (choice.forms.size() > 1 && !choice.forms.front().setting.empty())
            choice.forms = {LEEWAY_TRY(fastestOf(choice, control))};
    return choices;
}

Result<Build> Tuner::build(const Plan& plan, const Control& control) {
    if (const auto retuning = LEEWAY_TRY(retuningFor(plan, control)))
        return retuning->adopt(LEEWAY_TRY(retuning->tuner().build(withoutTuning(plan), control)));
    std::vector<PreparedChoice> choices = LEEWAY_TRY(prepare(plan, control));
    if (std::ranges::all_of(choices, [](const PreparedChoice& one) { return one.forms.size() == 1; }))
        return m_builder.compile(choices, control);
    if (m_lastSearched && m_lastSearched->plan == LEEWAY_TRY(m_builder.resolve(plan)))
        return *m_lastSearched;
    return m_lastSearched.emplace(LEEWAY_TRY(compileWithCaps(std::move(choices), m_builder, m_evaluator, control)));
}

Result<Form> Tuner::fastestOf(const PreparedChoice& sweep, const Control& control) {
    const Choice& choice = sweep.resolved.choice;
    if (const auto known = m_fastest.find(choice); known != m_fastest.end())
        return known->second;
    std::vector<Figures> timed;
    std::vector<std::string> listed;
    for (const Form& form : sweep.forms) {
        const PreparedChoice alone{sweep.technique, sweep.resolved, {form}};
        const Build build = LEEWAY_TRY(m_builder.compile({&alone, 1}, control));
        timed.push_back(LEEWAY_TRY(m_evaluator.profile(build, control)).figures);
        listed.push_back(fmt::format("{} {:.2f}×", form.setting, timed.back().speedup));
    }
    const auto best = std::ranges::max_element(timed, {}, &Figures::speedup);
    Form kept = sweep.forms[best - timed.begin()];
    kept.remarks.push_back(fmt::format("{} keeps {} for {}. Its {} speed-ups, with no other choice: {}.",
                                       choice.technique, kept.setting, fmt::join(choice.sites, " and "),
                                       nameOf(best->time.basis), fmt::join(listed, ", ")));
    return m_fastest[choice] = std::move(kept);
}

} // namespace leeway
