#include "core/explore/races/race_checker.h"

#include "core/job/races.h"
#include "core/source/syntax.h"

#include <algorithm>
#include <set>

namespace leeway {

namespace {

using Searched = RaceSearch::Extent;

constexpr int usualSchedules = 6;
/// Beside a measurement, a sample is not worth a long wait.
constexpr Seconds sampleLimitBesideGpu{3};

/// The first is the ordinary run's, so one always has zeros where others have poison.
RaceSearch scheduleAt(int index, bool poisons) {
    using enum WarpOrder;
    constexpr std::array first{Forward, Forward, Backward};
    constexpr std::array later{Interleaved, Shuffled, Bursts};
    return {Searched::Everything, index < 3 ? first[index] : later[index % 3], static_cast<std::uint32_t>(index),
            poisons && index > 0};
}

void merge(RaceFindings& all, const RaceFindings& more) {
    for (Race race : more.races) {
        // A race's count is that of one run.
        const auto isKnown = [&](const Race& known) { return isSamePair(race, known) && !isGraver(race, known); };
        if (std::ranges::none_of(all.races, isKnown))
            addRace(all.races, std::move(race));
    }
    all.blocksChecked = std::max(all.blocksChecked, more.blocksChecked);
    all.blocks = std::max(all.blocks, more.blocks);
    all.isWhole &= more.isWhole;
}

bool isWorse(std::optional<double> one, std::optional<double> other) {
    return other && (!one || *one > *other);
}

/// PTX has one dynamic array for all of them, so it has a name only if the kernel knows it by just one.
std::string dynamicArrayOf(const std::string& kernel, const SourceModel& source) {
    std::set<std::string> names;
    for (FunctionId id = 0; id < source.functions.size(); ++id)
        if (std::ranges::count(kernelsReaching(id, source), kernel) > 0)
            for (const Location& where : source.functions[id].dynamicShared)
                for (const Syntax::Name& name : source.syntax->names)
                    if (name.where == where)
                        names.insert(name.text);
    return names.size() == 1 ? *names.begin() : "";
}

bool isCancelled(const Error& error) {
    return error.kind == ErrorKind::Cancelled;
}

} // namespace

RaceChecker::RaceChecker(Builder& builder, const Environment& environment)
    : m_builder(builder), m_environment(environment) {}

Result<JobResult> RaceChecker::emulate(Job job, RaceSearch search, const Control& control) const {
    job.raceSearch = search;
    RunOptions options = m_environment.runOptions;
    if (search.extent == Searched::Sample)
        options.timeout = std::min(options.timeout, sampleLimitBesideGpu);
    Backend& emulator = m_environment.emulatingBackend();
    const Control renamed{control.stop,
                          [&](const Progress& progress) { control.report("checking for races", progress.fraction); }};
    renamed.report("");
    Result<JobResult> result = std::move(emulator.run({&job, 1}, options, renamed).front());
    if (result && search.extent != Searched::None && !result->races)
        return failure(ErrorKind::BackendFailure, "there is no emulator to look for them");
    return result;
}

bool RaceChecker::isInBaseline(const Race& race) const {
    return std::ranges::any_of(m_baselineRaces,
                               [&](const Race& known) { return isSamePair(race, known) && !isGraver(race, known); });
}

bool RaceChecker::isNewOrCommoner(const Race& race) const {
    return std::ranges::none_of(m_baselineRaces, [&](const Race& known) {
        return isSamePair(race, known) &&
               (isGraver(known, race) || (!isGraver(race, known) && race.times <= known.times));
    });
}

RaceCheck RaceChecker::checkOf(const RaceFindings& findings, bool isBaseline) const {
    RaceCheck check{.blocksChecked = findings.blocksChecked,
                    .blocks = findings.blocks,
                    .isWhole = findings.isWhole,
                    .seed = m_environment.runOptions.seed};
    for (Race race : findings.races) {
        const bool isOld = isBaseline || isInBaseline(race);
        // Atomic and volatile accesses may be meant to meet in any order, unless a barrier ordered them.
        if (race.kind == Race::Kind::Marked && isOld)
            continue;
        if (race.isShared && race.array.empty())
            race.array = dynamicArrayOf(race.kernel, m_builder.source());
        check.races.push_back({std::move(race), isOld && !isBaseline});
    }
    return check;
}

Result<void> RaceChecker::addSample(Job job, const JobResult& result, Variant& variant, const Control& control) {
    std::optional<RaceFindings> findings = result.races;
    if (!findings && m_environment.emulator && barriersIn(variant.plan).empty()) {
        job.goal = JobGoal::Time;
        const Result<JobResult> start = emulate(std::move(job), {Searched::Sample}, control);
        if (!start && isCancelled(start.error()))
            return cancelled();
        findings = start ? start->races : std::nullopt;
    }
    if (!findings)
        return {};
    variant.figures.races = std::make_shared<const RaceCheck>(checkOf(*findings, variant.plan.empty()));
    if (variant.plan.empty() && !m_exact) {
        m_baselineRaces = findings->races;
        m_baselineCheck = variant.figures.races;
    }
    return {};
}

Result<void> RaceChecker::checkBaseline(const Evaluator& evaluator, const Control& control) {
    if (m_exact)
        return {};
    const Job job = LEEWAY_TRY(evaluator.jobFor(m_builder.baseline().program, Size::Quality, JobGoal::Outputs));
    JobResult plain = LEEWAY_TRY(emulate(job, {Searched::Everything}, control));
    const Result<JobResult> poisoned = emulate(job, {.poisons = true}, control);
    // Which thread does what may depend on the order, and so may the pairs that meet.
    const Result<JobResult> mixed = emulate(job, {Searched::Everything, WarpOrder::Interleaved}, control);
    if (control.stop.stop_requested())
        return cancelled();
    if (mixed)
        merge(*plain.races, *mixed->races);
    m_baselineRaces = plain.races->races;
    m_baselineCheck = std::make_shared<const RaceCheck>(checkOf(*plain.races, true));
    m_exact = {plain.outputs, poisoned && poisoned->outputs == plain.outputs};
    return {};
}

Plan RaceChecker::barriersIn(const Plan& plan) const {
    Plan barriers;
    for (const Choice& choice : plan)
        for (const Site& site : m_builder.sites())
            if (site.kind == SiteKind::Barrier && std::ranges::count(choice.sites, site.id) > 0)
                barriers.push_back({choice.technique, {site.id}, choice.options});
    return barriers;
}

RaceChecker::Guards RaceChecker::guardsOf(const RaceFindings& findings) const {
    Guards guards = findings.isWhole ? Guards::Nothing : Guards::Unknown;
    for (const Race& race : findings.races) {
        if (!isNewOrCommoner(race))
            continue;
        if (race.kind != Race::Kind::SameValue)
            guards = std::min(guards, race.isWithinWarp ? Guards::WithinWarp : Guards::BetweenWarps);
        else if (guards == Guards::Nothing)
            guards = Guards::SameValues;
    }
    return guards;
}

Result<RaceChecker::Guards> RaceChecker::guardsAlone(const Evaluator& evaluator, const Choice& choice,
                                                     const Control& control) {
    if (const auto known = m_guards.find(choice); known != m_guards.end())
        return known->second;
    const Build build = LEEWAY_TRY(m_builder.compile(LEEWAY_TRY(m_builder.prepare({choice})), control));
    const Job job = LEEWAY_TRY(evaluator.jobFor(build.program, Size::Quality, JobGoal::Outputs));
    RaceFindings all;
    for (const WarpOrder order : {WarpOrder::Forward, WarpOrder::Backward}) {
        const Result<JobResult> result = emulate(job, {Searched::Everything, order}, control);
        if (!result && isCancelled(result.error()))
            return cancelled();
        merge(all, result ? *result->races : RaceFindings{.isWhole = false});
        if (guardsOf(all) == Guards::BetweenWarps)
            break;
    }
    return m_guards[choice] = guardsOf(all);
}

Result<RaceFindings> RaceChecker::runSchedules(const Evaluator& evaluator, const Build& build,
                                               const Yardsticks& yardsticks, Variant& variant, RaceCheck& check,
                                               const Control& control) const {
    // Like is compared with like: a GPU's baseline differs from the emulator's in its last bits.
    Yardsticks emulated = yardsticks;
    for (auto& [name, yardstick] : emulated)
        if (yardstick->reference == Reference::Baseline)
            yardstick = std::make_shared<const Yardstick>(
                Yardstick{Reference::Baseline, m_exact->outputs.at(name), yardstick->scoring});
    const Job job = LEEWAY_TRY(evaluator.jobFor(build.program, Size::Quality, JobGoal::Outputs));
    const int count = m_environment.schedules.value_or(usualSchedules);
    const bool takesWorst = !variant.plan.empty();
    RaceFindings all;
    for (int index = 0; index < count; ++index) {
        const RaceSearch search = scheduleAt(index, m_exact->takesPoison);
        const Control ofAll{control.stop, [&](const Progress& progress) {
                                control.report(progress.stage, (index + progress.fraction.value_or(0)) / count);
                            }};
        const Result<JobResult> result = emulate(job, search, ofAll);
        RaceCheck::Schedule& schedule = check.schedules.emplace_back(RaceCheck::Schedule{search.order, search.poisons});
        if (!result) {
            if (isCancelled(result.error()))
                return cancelled();
            schedule.failure = inOneLine(result.error());
            if (result.error().kind == ErrorKind::KernelFault)
                continue;
            break;
        }
        merge(all, *result->races);
        std::map<std::string, Array> outputs = evaluator.declaredOutputs(build.program, *result);
        std::map<std::string, Quality> qualities = scoreAgainst(emulated, outputs);
        schedule.error = worstErrorOf(qualities);
        if (takesWorst && isWorse(schedule.error, variant.figures.error)) {
            check.givesError = true;
            variant.figures.error = schedule.error;
            variant.figures.outputs = std::move(qualities);
            variant.outputs = std::move(outputs);
        }
    }
    if (takesWorst && isWorse(check.worstError(), variant.figures.error)) {
        check.givesError = true;
        variant.figures.error.reset();
    }
    check.givesError |= takesWorst && !m_environment.backend->gpu();
    all.isWhole &= all.blocks > 0;
    return all;
}

bool RaceChecker::needsSchedules(const Plan& plan) const {
    return m_environment.schedules || !barriersIn(plan).empty();
}

Result<void> RaceChecker::addSchedules(const Evaluator& evaluator, const Build& build, const Yardsticks& yardsticks,
                                       Variant& variant, const Control& control) {
    if (!needsSchedules(build.plan))
        return {};
    const auto remark = [&](std::string text) {
        if (std::ranges::count(variant.remarks, text) == 0)
            variant.remarks.push_back(std::move(text));
    };
    if (Result<void> checked = checkBaseline(evaluator, control); !checked) {
        if (isCancelled(checked.error()) || !m_environment.backend->gpu())
            return checked;
        remark("Races were not looked for, so the error is that of one run and others may be worse. The emulator "
               "cannot run the baseline: " +
               inOneLine(checked.error()));
        return {};
    }
    if (!m_exact->takesPoison)
        remark("The baseline's outputs depend on shared memory that it has not written, so that is not poisoned.");

    RaceCheck ran;
    const RaceFindings findings = LEEWAY_TRY(runSchedules(evaluator, build, yardsticks, variant, ran, control));
    RaceCheck check = checkOf(findings, build.plan.empty());
    check.schedules = std::move(ran.schedules);
    check.givesError = ran.givesError;
    const Guards together = guardsOf(findings);
    for (const Choice& choice : barriersIn(build.plan)) {
        // A plugin's choice may keep the barrier, so that the lack of a race says nothing of what it guards.
        if (choice.technique != "elide-sync")
            continue;
        // Another choice may skip the very accesses that a barrier orders, or bring races of its own.
        const bool isAlone = build.plan == Plan{choice};
        check.barriers.push_back(
            {choice.sites.front(), std::ranges::find(m_builder.sites(), choice.sites.front(), &Site::id)->where,
             choice.options.front().value,
             isAlone || together == Guards::Nothing ? together : LEEWAY_TRY(guardsAlone(evaluator, choice, control))});
    }
    variant.figures.races = std::make_shared<const RaceCheck>(std::move(check));
    if (build.plan.empty())
        m_baselineCheck = variant.figures.races;
    return {};
}

} // namespace leeway
