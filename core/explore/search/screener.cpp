#include "core/explore/search/screener.h"

#include "core/explore/bands.h"
#include "core/explore/races/race_checker.h"
#include "core/model/time_model.h"
#include "core/quality/quick_compare.h"
#include "core/sass/disassembler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leeway::search {

namespace {

/// In warp instructions: an eighth of what a variant's model is given.
constexpr double screeningTrace = 5e5;
/// The ratio between the two models of the baseline above which the PTX is no guide.
constexpr double misjudgement = 1.3;
constexpr double hangFactor = 20;
constexpr Seconds leastHang{10};

/// The same for two builds that differ only in their source's lines and columns.
std::string hashOf(const Build& build) {
    std::string code;
    for (std::string_view rest = build.program.code.ptx.text(); !rest.empty();) {
        const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
        if (!line.starts_with("\t.loc\t"))
            code += line;
        rest.remove_prefix(line.size());
    }
    for (const Choice& choice : build.plan)
        if (isTuning(choice))
            code += toString(choice);
    return contentHash(code);
}

} // namespace

std::optional<std::string> newRaceIn(const Figures& figures) {
    if (!figures.races)
        return std::nullopt;
    for (const RaceCheck::Found& found : figures.races->races)
        if (!found.isInBaseline && found.race.kind != Race::Kind::SameValue)
            return fmt::format("lines {} and {} race: {}", found.race.sides[0].where.line,
                               found.race.sides[1].where.line, detailText(found));
    for (const RaceCheck::Barrier& barrier : figures.races->barriers)
        if (barrier.guards != RaceCheck::Barrier::Guards::Nothing)
            return barrier.site + " " + verdictText(barrier);
    return std::nullopt;
}

Screener::Screener(Explorer& explorer, Objective objective, MachineCode machineCode)
    : m_explorer(explorer), m_parts(explorer.parts()), m_objective(objective), m_machineCode(machineCode),
      m_builder(explorer), m_options(m_parts.environment.runOptions) {}

Result<void> Screener::prepare(const Control& control) {
    if (m_isPrepared)
        return {};
    const Variant baseline = LEEWAY_TRY(m_explorer.evaluate({}, control));
    m_baseline = baseline.figures;
    m_yardsticks = LEEWAY_TRY(m_parts.evaluator.yardsticks(control));
    m_options.timeout =
        std::min(m_options.timeout, std::max(leastHang, Seconds(hangFactor * m_baseline.executeWallMs / 1e3)));
    if (m_objective == Objective::Energy && !energyOf(m_baseline))
        return badInput({}, "this GPU does not report its power, and there is no model of the baseline",
                        "search for time instead");
    const Build& exact = m_parts.builder.baseline();
    if (!measures() || (m_objective == Objective::Energy && !m_baseline.measuredJoules)) {
        const Program timed = LEEWAY_TRY(m_parts.builder.atTimingSize(exact, control));
        m_modelledBaseline = LEEWAY_TRY(model(timed, control));
        if (m_machineCode == MachineCode::WhereNeeded && m_baseline.model &&
            std::abs(std::log(m_baseline.model->ms / m_modelledBaseline->ms)) > std::log(misjudgement)) {
            m_disassembler = sass::findDisassembler();
            m_modelledBaseline = LEEWAY_TRY(model(timed, control));
        }
    }
    if (!measures() && std::ranges::any_of(m_baseline.kernels, [](const KernelFigures& kernel) {
            return kernel.resources.staticSharedBytes + kernel.dynamicSharedBytes > 0;
        })) {
        Job job = LEEWAY_TRY(m_parts.evaluator.jobFor(exact.program, Size::Quality, JobGoal::Outputs));
        job.raceSearch.poisons = true;
        m_poisons = m_parts.evaluator.outputsOf(job, control) == baseline.outputs;
    }
    m_isPrepared = !control.stop.stop_requested();
    return m_isPrepared ? Result<void>() : cancelled();
}

Result<Job> Screener::outputsJob(const Program& program, JobGoal goal) const {
    Job job = LEEWAY_TRY(m_parts.evaluator.qualityJob(program, goal));
    job.raceSearch.poisons = m_poisons;
    return job;
}

Result<Prediction> Screener::model(const Program& timed, const Control& control) const {
    const Environment& environment = m_parts.environment;
    Tracer* tracer = environment.emulatingBackend().tracer();
    if (!tracer)
        return failure(ErrorKind::BackendFailure, "there is no emulator to give the model its trace");
    const Job job = LEEWAY_TRY(m_parts.evaluator.jobFor(timed, Size::Timing, JobGoal::Time));
    std::future<Result<sass::Listing>> reading;
    if (m_disassembler)
        reading = std::async(std::launch::async, [&] {
            std::optional<Cache> cache(environment.cacheFolder);
            return listingOf(*m_disassembler, job.code.cubin, cache ? &*cache : nullptr, {control.stop});
        });
    const JobTrace trace =
        LEEWAY_TRY(tracer->trace(job, {environment.card, timed.resources, screeningTrace}, m_options, control));
    const Result<sass::Listing> listing = m_disassembler ? reading.get() : cancelled();
    if (control.stop.stop_requested())
        return cancelled();
    return modelPerformance(environment.card, trace, job.code, timed.resources, listing ? &*listing : nullptr)
        .prediction;
}

void Screener::score(Entry& entry, const Program& program, const Job& job, std::span<const Result<JobResult>> results) {
    for (const Result<JobResult>& result : results)
        if (!result)
            return entry.fail(result.error());
    if (const std::optional<MeasuredTime>& time = results[results.size() - (timesInPairs() ? 2 : 1)]->time;
        measures()) {
        const MeasuredTime exact =
            timesInPairs() ? results.back()->time.value_or(MeasuredTime{})
                           : MeasuredTime{.medianMs = m_baseline.time.ms, .joules = m_baseline.measuredJoules};
        Cost& cost = entry.screened.emplace(entry.screened.value_or(Cost{}));
        cost.ms = time ? time->medianMs : 0;
        cost.speedup = cost.ms > 0 ? exact.medianMs / cost.ms : 1;
        if (time && time->joules > 0.0 && exact.joules) {
            cost.joules = time->joules;
            cost.energyGain = *exact.joules / *time->joules;
        }
    }
    std::map<std::string, Quality> qualities;
    const std::map<std::string, Array> outputs = m_parts.evaluator.declaredOutputs(program, *results.front());
    for (const auto& [name, yardstick] : m_yardsticks) {
        qualities[name] = compareQuickly(yardstick, outputs.at(name));
        entry.outputsHash = contentHash(entry.outputsHash + outputs.at(name).data.hash());
    }
    entry.ownError = worstErrorOf(qualities).value_or(HUGE_VAL);
    entry.status = Entry::Status::Run;
    if (entry.plan.empty() || !results.front()->races)
        return;
    Variant sampled{.plan = entry.plan};
    std::ignore = m_parts.evaluator.raceChecker().addSample(job, *results.front(), sampled, {});
    if (const std::optional<std::string> race = newRaceIn(sampled.figures)) {
        entry.status = Entry::Status::Raced;
        entry.cause = *race;
    }
}

Result<void> Screener::start(const Request& request, const Build& build, Batches& batches, const Control& control,
                             const std::function<void(Entry)>& done) {
    const std::string hash = hashOf(build);
    const auto twin = std::ranges::find_if(m_binaries, [&](const Binary& known) {
        return known.hash == hash && known.launchChange == build.program.launchChange;
    });
    Entry entry = twin == m_binaries.end() ? Entry() : twin->entry;
    entry.plan = request.plan;
    entry.compileMs = build.wallMs;
    if (entry.ownError) {
        done(std::move(entry));
        return {};
    }

    const Program timed = LEEWAY_TRY(m_parts.builder.atTimingSize(build, control));
    if (m_modelledBaseline) {
        const Prediction own = build.plan.empty() ? *m_modelledBaseline : LEEWAY_TRY(model(timed, control));
        entry.screened = {own.ms, m_modelledBaseline->ms / own.ms, own.joules, m_modelledBaseline->joules / own.joules};
        if (entry.screened->gain(m_objective) <= request.runsAbove && !measures()) {
            done(std::move(entry));
            return {};
        }
    }
    const bool timesApart = measures() && m_parts.evaluator.timingJob() != nullptr;
    std::vector<Job> jobs{
        LEEWAY_TRY(outputsJob(build.program, measures() && !timesApart ? JobGoal::OutputsAndTime : JobGoal::Outputs))};
    if (timesApart)
        jobs.push_back(LEEWAY_TRY(m_parts.evaluator.jobFor(timed, Size::Timing, JobGoal::Time)));
    if (timesInPairs()) {
        const Program exact = LEEWAY_TRY(m_parts.builder.atTimingSize(m_parts.builder.baseline(), control));
        jobs.push_back(LEEWAY_TRY(m_parts.evaluator.jobFor(exact, Size::Timing, JobGoal::Time)));
    }
    return batches.add(jobs, [this, entry, hash, done, program = build.program,
                              job = jobs.front()](std::span<const Result<JobResult>> results) mutable {
        score(entry, program, job, results);
        if (entry.ownError)
            m_binaries.push_back({hash, program.launchChange, entry});
        done(std::move(entry));
    });
}

Result<void> Screener::screen(std::span<const Request> requests, const Control& control, const Done& done) {
    LEEWAY_TRY(prepare(control));
    std::vector<Plan> plans;
    std::ranges::transform(requests, std::back_inserter(plans), &Request::plan);
    Batches batches(*m_parts.environment.backend, m_options, control);
    LEEWAY_TRY(m_builder.build(plans, control, [&](std::size_t index, const Result<Build>& build) -> Result<void> {
        const Result<void> started = build.and_then([&](const Build& built) {
            return start(requests[index], built, batches, control,
                         [&done, index](Entry entry) { done(index, std::move(entry)); });
        });
        if (control.stop.stop_requested() || (!started && started.error().kind == ErrorKind::Cancelled))
            return cancelled();
        if (!started) {
            Entry entry{.plan = plans[index]};
            entry.fail(started.error());
            done(index, std::move(entry));
        }
        return {};
    }));
    return batches.finish();
}

} // namespace leeway::search
