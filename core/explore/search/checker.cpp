#include "core/explore/search/checker.h"

#include "core/explore/bands.h"
#include "core/explore/errors/wide_reference.h"
#include "core/explore/races/race_checker.h"
#include "core/quality/quick_compare.h"
#include "core/technique/launch/changed_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leeway::search {

namespace {

Result<Job> jobOn(const UnseenInput& input, const SourceModel& source) {
    return makeJob(input.workload, Size::Quality, source.kernels, source.symbols).map_error([&](Error error) {
        error.message += fmt::format(" (in the unseen input '{}')", input.name);
        return error;
    });
}

Cost costOf(const Figures& figures, const Figures& baseline) {
    Cost cost{figures.time.ms, figures.speedup};
    const std::optional<EnergyFigure> own = energyOf(figures);
    const std::optional<EnergyFigure> exact = energyOf(baseline);
    if (own)
        cost.joules = own->joules;
    if (own && exact && own->basis == exact->basis && own->joules > 0)
        cost.energyGain = exact->joules / own->joules;
    return cost;
}

} // namespace

Result<Checker> Checker::open(Explorer& explorer, const Screener& screener, int seeds) {
    Checker checker(explorer, screener, seeds);
    const Builder& builder = checker.m_parts.builder;
    for (UnseenInput& input : LEEWAY_TRY(unseenInputsOf(builder.workload(), seeds))) {
        Job job = LEEWAY_TRY(jobOn(input, builder.source()));
        checker.m_inputs.push_back({std::move(input), std::move(job)});
    }
    return checker;
}

std::vector<std::string> Checker::inputNames() const {
    std::vector<std::string> names;
    names.reserve(m_inputs.size());
    for (const Input& input : m_inputs)
        names.push_back(input.unseen.name);
    return names;
}

Result<void> Checker::addReferences(Batches& batches, const Control& control) {
    const Reference reference = m_parts.evaluator.reference();
    for (Input& input : m_inputs) {
        if (input.isSettled)
            continue;
        Job job = input.job;
        job.code = m_parts.builder.baseline().program.code;
        if (reference == Reference::F64)
            job = LEEWAY_TRY(
                wideJobOf(input.unseen.workload, m_parts.builder.source(), input.job, m_parts.environment, control));
        const auto scorings = LEEWAY_TRY(scoringsOf(input.unseen.workload, input.job));
        LEEWAY_TRY(batches.add({std::move(job)}, [=, this, &input](std::span<const Result<JobResult>> results) {
            const Result<void> kept = results.front().and_then([&](const JobResult& result) -> Result<void> {
                for (const auto& [name, scoring] : scorings) {
                    LEEWAY_TRY(checkBaseline(name, result.outputs.at(name), scoring));
                    input.yardsticks[name] =
                        std::make_shared<const Yardstick>(Yardstick{reference, result.outputs.at(name), scoring});
                }
                return {};
            });
            input.isSettled = kept || kept.error().kind != ErrorKind::BackendFailure;
            if (kept || !input.isSettled)
                return;
            input.yardsticks.clear();
            m_remarks.push_back(fmt::format("The unseen input '{}' was left out, because of the baseline's run: {}.",
                                            input.unseen.name, kept.error().message));
        }));
    }
    return {};
}

Result<std::vector<Job>> Checker::jobsFor(const Build& build) const {
    const Job own = LEEWAY_TRY(m_screener.outputsJob(build.program, JobGoal::Outputs));
    const Builder& builder = builderOf(build, m_parts.builder);
    const std::vector<UnseenInput> tuned =
        build.program.retuning ? LEEWAY_TRY(unseenInputsOf(builder.workload(), m_seeds)) : std::vector<UnseenInput>();
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < m_inputs.size(); ++i) {
        Job& job = jobs.emplace_back(
            changedJob(tuned.empty() ? m_inputs[i].job : LEEWAY_TRY(jobOn(tuned[i], builder.source())),
                       build.program.launchChange, builder.source()));
        job.code = own.code;
        job.raceSearch.poisons = own.raceSearch.poisons;
    }
    if (!m_parts.environment.backend->gpu())
        jobs.push_back(own);
    return jobs;
}

Result<void> Checker::finish(Finalist& finalist, const Control& control) {
    auto& [entry, build, results] = finalist;
    entry.unseen.clear();
    for (std::size_t i = 0; i < m_inputs.size(); ++i) {
        const Input& input = m_inputs[i];
        if (input.yardsticks.empty())
            continue;
        const JobResult result = LEEWAY_TRY(results[i].map_error([&](Error error) {
            error.message += fmt::format(" (on the unseen input '{}')", input.unseen.name);
            return error;
        }));
        const auto outputs = declaredOutputs(result.outputs, build.program.launchChange, input.job);
        std::map<std::string, Quality> qualities;
        for (const auto& [name, yardstick] : input.yardsticks) {
            if (outputs.at(name).shape != yardstick->values.shape)
                return badInput({}, fmt::format("'{}' has another shape on the input '{}'", name, input.unseen.name));
            qualities[name] = compareQuickly(yardstick, outputs.at(name));
        }
        entry.unseen.push_back({input.unseen.name, worstErrorOf(qualities).value_or(HUGE_VAL)});
    }

    std::optional<Evaluator::FirstRun> first;
    if (results.size() > m_inputs.size())
        first = {.program = build.program, .result = LEEWAY_TRY(std::move(results.back()))};
    if (first)
        first->preview.variant.outputs = m_parts.evaluator.declaredOutputs(build.program, first->result);
    Variant variant = LEEWAY_TRY(m_parts.evaluator.evaluate(build, control, first ? &*first : nullptr));
    entry.checked = costOf(variant.figures, LEEWAY_TRY(m_explorer.evaluate({}, control)).figures);
    entry.ownError = variant.figures.error.value_or(HUGE_VAL);
    std::optional<std::string> race = newRaceIn(variant.figures);
    if (!race && m_parts.evaluator.raceChecker().needsSchedules(build.plan) &&
        (!variant.figures.races || variant.figures.races->schedules.empty()))
        race = "it drops a barrier, and the emulator could not look for races";
    if (race) {
        entry.status = Entry::Status::Raced;
        entry.cause = *race;
        return {};
    }

    if (const auto worst = std::ranges::max_element(entry.unseen, {}, &Entry::UnseenError::error);
        worst != entry.unseen.end() && worst->error > *entry.ownError) {
        variant.figures.error = std::isfinite(worst->error) ? std::optional(worst->error) : std::nullopt;
        variant.remarks.push_back(
            fmt::format("The error is that on the unseen input '{}'. On the workload's own it is {}.", worst->input,
                        errorInWords(entry.ownError)));
    }
    variant.patch = unifiedDiff(changesOf(build, m_parts.builder), m_parts.builder.source().folder);
    variant.outputs.clear();
    variant.analyses.reset();
    variant.performance.reset();
    for (auto& [name, quality] : variant.figures.outputs)
        quality.yardstick.reset();
    entry.variant = std::make_shared<const Variant>(std::move(variant));
    entry.status = Entry::Status::Checked;
    return {};
}

Result<void> Checker::check(std::vector<Entry> entries, const Control& control,
                            const std::function<void(Entry)>& done) {
    const auto goesOn = [&](const Result<void>& result, Entry& entry) {
        if (!result)
            entry.fail(result.error());
        return result || (result.error().kind != ErrorKind::Cancelled && !control.stop.stop_requested());
    };
    // An unseen input may be far larger than the one that screening's time limit was set by.
    Batches batches(*m_parts.environment.backend, m_parts.environment.runOptions, control);
    LEEWAY_TRY(addReferences(batches, control));
    std::vector<Finalist> finalists(entries.size());
    for (std::size_t i = 0; Finalist& finalist : finalists) {
        finalist.entry = std::move(entries[i++]);
        const auto start = [&]() -> Result<void> {
            finalist.build = LEEWAY_TRY(m_parts.tuner.build(finalist.entry.plan, control));
            return batches.add(LEEWAY_TRY(jobsFor(finalist.build)), [&](std::span<const Result<JobResult>> results) {
                finalist.results.assign(results.begin(), results.end());
            });
        };
        if (!goesOn(start(), finalist.entry))
            return cancelled();
    }
    LEEWAY_TRY(batches.finish());
    // Every finalist needs these, so one that the backend lost is sent again.
    LEEWAY_TRY(addReferences(batches, control));
    LEEWAY_TRY(batches.finish());
    if (!std::ranges::all_of(m_inputs, &Input::isSettled))
        return failure(ErrorKind::BackendFailure, "the backend lost the baseline's run on an unseen input twice",
                       "the finished results are kept; search again to go on");
    for (Finalist& finalist : finalists) {
        if (!finalist.entry.hasFailed() && !goesOn(finish(finalist, control), finalist.entry))
            return cancelled();
        done(std::move(finalist.entry));
    }
    return {};
}

} // namespace leeway::search
