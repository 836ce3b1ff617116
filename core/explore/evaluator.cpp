#include "core/explore/evaluator.h"

#include "core/explore/conversion_cost.h"
#include "core/explore/errors/rescore.h"
#include "core/explore/errors/wide_reference.h"
#include "core/explore/kernel_figures.h"
#include "core/explore/races/race_checker.h"
#include "core/explore/stray_costs.h"
#include "core/explore/tuning/retuning.h"
#include "core/model/bands.h"
#include "core/quality/quick_compare.h"
#include "core/technique/launch/changed_job.h"

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

/// Beside a measurement, the model is not worth a long wait.
constexpr Seconds traceLimitBesideGpu{10};

Counters totalOf(const JobResult& result) {
    Counters total;
    for (const LaunchProfile& launch : result.launches)
        total += launch.counters.value_or(Counters{});
    return total;
}

void compareTimes(Figures& figures, const Figures& baseline) {
    if (figures.time.ms > 0)
        figures.speedup = baseline.time.ms / figures.time.ms;
    if (figures.model && baseline.model && figures.model->ms > 0) {
        figures.modelledSpeedup = baseline.model->ms / figures.model->ms;
        figures.speedupBand = speedupBandOf(*baseline.model, *figures.model);
    }
}

} // namespace

std::map<std::string, Quality> scoreAgainst(const Yardsticks& yardsticks, const std::map<std::string, Array>& outputs) {
    std::map<std::string, Quality> qualities;
    for (const auto& [name, yardstick] : yardsticks)
        qualities[name] = compare(yardstick, outputs.at(name));
    return qualities;
}

std::optional<double> worstErrorOf(const std::map<std::string, Quality>& outputs) {
    double worst = 0;
    for (const auto& [name, quality] : outputs) {
        if (!quality.error)
            return std::nullopt;
        worst = std::max(worst, *quality.error);
    }
    return worst;
}

Evaluator::Evaluator(Workload workload, Builder& builder, const Environment& environment)
    : m_workload(std::move(workload)), m_builder(&builder), m_environment(&environment),
      m_raceChecker(std::make_shared<RaceChecker>(builder, environment)) {
    std::ranges::transform(m_workload.kernels, std::back_inserter(m_kernels), &NameUse::name);
    if (Tracer* tracer = environment.emulatingBackend().tracer())
        m_modeller.emplace(*tracer, environment.card, environment.cacheFolder);
}

Result<Evaluator> Evaluator::open(const Workload& workload, Builder& builder, const Environment& environment) {
    Evaluator evaluator(workload, builder, environment);
    const auto& source = builder.source();
    evaluator.m_job = LEEWAY_TRY(makeJob(workload, Size::Quality, source.kernels, source.symbols));
    if (workload.hasTiming)
        evaluator.m_timingJob = LEEWAY_TRY(makeJob(workload, Size::Timing, source.kernels, source.symbols));
    return evaluator;
}

const Evaluator& Evaluator::holderOf(const Program& program) const {
    return program.retuning ? program.retuning->evaluator() : *this;
}

std::vector<LaunchShape> Evaluator::launchesOf(const Program& program) const {
    const Evaluator& own = holderOf(program);
    return plannedLaunches(changedJob(own.m_job, {.shapes = program.launchChange.shapes}, own.m_builder->source()));
}

std::vector<KernelFigures> Evaluator::plannedFigures(const Program& program) const {
    return kernelFiguresOf(m_kernels, program.resources, launchesOf(program), m_environment->card);
}

std::map<std::string, KernelFacts> Evaluator::kernelFacts() const {
    const std::array jobs{&m_job, m_timingJob ? &*m_timingJob : &m_job};
    return kernelFactsOf(plannedFigures(m_builder->baseline().program), jobs);
}

Result<Job> Evaluator::jobFor(const Program& program, Size size, JobGoal goal) const {
    const Evaluator& own = holderOf(program);
    Job job = changedJob(size == Size::Timing && own.m_timingJob ? *own.m_timingJob : own.m_job, program.launchChange,
                         own.m_builder->source());
    job.code = program.code;
    job.goal = goal;
    if (!program.resources.empty())
        LEEWAY_TRY(checkLaunchesFit(job, program.resources, m_environment->card));
    return job;
}

std::map<std::string, Array> Evaluator::declaredOutputs(const Program& program, const JobResult& result) const {
    return leeway::declaredOutputs(result.outputs, program.launchChange, m_job);
}

Result<std::vector<JobResult>> Evaluator::runAll(std::span<const Job> jobs, const Control& control) const {
    control.report("running");
    std::vector<JobResult> results;
    for (Result<JobResult>& result : m_environment->backend->run(jobs, m_environment->runOptions, control))
        results.push_back(LEEWAY_TRY(std::move(result)));
    return results;
}

Result<Job> Evaluator::baselineTimingJob(const Control& control) const {
    return jobFor(LEEWAY_TRY(m_builder->atTimingSize(m_builder->baseline(), control)), Size::Timing, JobGoal::Time);
}

Variant Evaluator::unrun(const Build& build) const {
    Variant variant{.plan = build.plan, .ptx = build.program.code.ptx, .remarks = build.remarks};
    variant.figures = {
        .backend = m_environment->backend->name(), .device = m_environment->card.name, .compileWallMs = build.wallMs};
    if (m_timingJob)
        variant.figures.time.params = paramsOf(holderOf(build.program).m_workload, Size::Timing);
    variant.figures.conversion =
        conversionCostOf(build.program.launchChange, m_timingJob ? *m_timingJob : m_job, m_environment->card);
    return variant;
}

void Evaluator::setMeasured(Figures& figures, const JobResult& result) {
    const MeasuredTime measured = result.time.value_or(MeasuredTime{});
    figures.time = {measured.medianMs, TimeBasis::Measured, measured.spreadMs, {}, figures.time.params};
    figures.measuredJoules = measured.joules;
}

Result<std::optional<Counters>> Evaluator::addModel(Variant& variant, const Program& timed, const Control& control) {
    if (!m_modeller)
        return std::nullopt;
    const bool measures = m_environment->backend->gpu().has_value();
    RunOptions options = m_environment->runOptions;
    options.timeout = measures ? std::min(options.timeout, traceLimitBesideGpu) : options.timeout;
    const Job job = LEEWAY_TRY(jobFor(timed, Size::Timing, JobGoal::Time));
    const Control quietly{control.stop,
                          [&](const Progress& progress) { control.report("modelling", progress.fraction); }};
    Result<Modelled> modelled = m_modeller->model(job, timed.resources, options, quietly);
    if (!modelled && (!measures || modelled.error().kind == ErrorKind::Cancelled))
        return Failure(modelled.error());
    if (!modelled) {
        variant.remarks.push_back("there is no model beside the measurement: " + modelled.error().message);
        return std::nullopt;
    }
    std::ranges::copy(modelled->remarks, std::back_inserter(variant.remarks));
    if (variant.plan.empty())
        if (const auto remark = remarkOnStrayDoubles(m_builder->sites(), timed, modelled->performance))
            variant.remarks.push_back(*remark);
    const Prediction& prediction = variant.figures.model.emplace(modelled->performance.prediction);
    if (!measures) {
        variant.figures.time.ms = prediction.ms;
        variant.figures.time.bound = nameOf(prediction.bound);
    }
    variant.performance = std::make_shared<const Performance>(std::move(modelled->performance));
    return modelled->counters;
}

std::map<std::string, Quality> Evaluator::score(const std::map<std::string, Array>& reference,
                                                const std::map<std::string, Array>& outputs) const {
    std::map<std::string, Quality> qualities;
    for (const auto& [name, scoring] : m_scorings)
        qualities[name] = compare(reference.at(name), outputs.at(name), scoring);
    return qualities;
}

Result<Job> Evaluator::qualityJob(const Program& program, JobGoal goal) const {
    Job job = LEEWAY_TRY(jobFor(program, Size::Quality, goal));
    if (!m_environment->backend->gpu())
        job.raceSearch.extent = RaceSearch::Extent::Sample;
    return job;
}

void Evaluator::stopModelling() {
    if (m_modeller)
        m_modeller->stop();
}

Result<Evaluator::FirstRun> Evaluator::runFirst(const Build& build, const Control& control) {
    LEEWAY_TRY(baseline(control));
    const Job job = LEEWAY_TRY(qualityJob(build.program, JobGoal::Outputs));
    JobResult result = std::move(LEEWAY_TRY(runAll({&job, 1}, control)).front());
    control.report("comparing");
    Variant variant = unrun(build);
    variant.outputs = declaredOutputs(build.program, result);
    variant.figures.time.basis = m_baseline->figures.time.basis;
    for (const auto& [name, yardstick] : m_yardsticks)
        variant.figures.outputs[name] = compareQuickly(yardstick, variant.outputs.at(name));
    variant.figures.error = worstErrorOf(variant.figures.outputs);
    return FirstRun{{std::move(variant), m_raceChecker->needsSchedules(build.plan)}, build.program, std::move(result)};
}

Result<Variant> Evaluator::run(const Build& build, const Control& control, const FirstRun* first) {
    const bool measures = m_environment->backend->gpu().has_value();
    const Stopwatch compiling;
    const Program timed = LEEWAY_TRY(m_builder->atTimingSize(build, control));
    Variant variant = unrun(build);
    Figures& figures = variant.figures;
    figures.compileWallMs += compiling.elapsedMs();
    if (m_modeller)
        m_modeller->prepare(timed.code);

    std::vector<Job> jobs;
    const bool timesApart = measures && m_timingJob;
    jobs.push_back(
        LEEWAY_TRY(qualityJob(build.program, measures && !timesApart ? JobGoal::OutputsAndTime : JobGoal::Outputs)));
    if (timesApart)
        jobs.push_back(LEEWAY_TRY(jobFor(timed, Size::Timing, JobGoal::Time)));
    const std::size_t timedJob = jobs.size() - 1;
    // On a GPU the baseline runs in every batch: again to show its noise, or to be timed in turn with a variant.
    if (measures)
        jobs.push_back(LEEWAY_TRY(m_baseline ? baselineTimingJob(control)
                                             : jobFor(build.program, Size::Quality, JobGoal::Outputs)));
    const bool hasRun = first && !measures && first->program.code.ptx == build.program.code.ptx &&
                        first->program.launchChange == build.program.launchChange;
    const Stopwatch executing;
    const std::vector<JobResult> results = hasRun ? std::vector{first->result} : LEEWAY_TRY(runAll(jobs, control));
    LEEWAY_TRY(addModel(variant, timed, control));
    LEEWAY_TRY(m_raceChecker->addSample(jobs.front(), results.front(), variant, control));
    figures.executeWallMs = executing.elapsedMs() + (hasRun ? first->result.wallMs : 0);

    const JobResult& own = results.front();
    variant.outputs = declaredOutputs(build.program, own);
    variant.printed = own.printed;
    noteReference(variant, reference());
    std::vector<LaunchShape> launches;
    std::ranges::transform(own.launches, std::back_inserter(launches), &LaunchProfile::shape);
    std::ranges::copy(launchesOf(build.program), std::back_inserter(launches));
    figures.kernels = kernelFiguresOf(m_kernels, build.program.resources, launches, m_environment->card);
    if (measures)
        setMeasured(figures, results[timedJob]);
    if (!measures)
        figures.counters = totalOf(own);
    else if (m_baseline)
        setMeasured(m_baseline->figures, results.back());
    else
        figures.noise = worstErrorOf(score(own.outputs, results.back().outputs));
    variant.analyses =
        std::make_shared<const std::vector<KernelAnalysis>>(LEEWAY_TRY(analyseKernels(build.program.code, m_kernels)));
    return variant;
}

Result<Variant> Evaluator::baseline(const Control& control) {
    if (m_baseline)
        return *m_baseline;
    m_scorings = LEEWAY_TRY(scoringsOf(m_workload, m_job));
    Variant variant = LEEWAY_TRY(run(m_builder->baseline(), control));
    variant.name = baselineName;
    for (const auto& [name, scoring] : m_scorings)
        if (const auto advice = LEEWAY_TRY(checkBaseline(name, variant.outputs.at(name), scoring)))
            variant.remarks.push_back(*advice);
    m_yardsticks = LEEWAY_TRY(yardsticksFor(reference(), variant.outputs, control));
    if (reference() != Reference::Baseline) {
        variant.figures.outputs = scoreAgainst(m_yardsticks, variant.outputs);
        variant.figures.error = worstErrorOf(variant.figures.outputs);
    }
    LEEWAY_TRY(m_raceChecker->addSchedules(*this, m_builder->baseline(), m_yardsticks, variant, control));
    return m_baseline.emplace(std::move(variant));
}

Result<std::shared_ptr<const Performance>> Evaluator::baselinePerformance(const Control& control) {
    if (m_baseline)
        return m_baseline->performance;
    return LEEWAY_TRY(profile(m_builder->baseline(), control)).performance;
}

Result<Yardsticks> Evaluator::yardsticks(const Control& control) {
    LEEWAY_TRY(baseline(control));
    return m_yardsticks;
}

Result<Yardsticks> Evaluator::makeYardsticks(Reference reference, const Control& control) {
    return yardsticksFor(reference, LEEWAY_TRY(baseline(control)).outputs, control);
}

Result<Yardsticks> Evaluator::yardsticksFor(Reference reference, std::map<std::string, Array> outputs,
                                            const Control& control) {
    if (reference == Reference::F64) {
        const Job job = LEEWAY_TRY(referenceJob(reference, control));
        outputs = LEEWAY_TRY(runReference(job, control).map_error(aboutWideReference));
        for (const auto& [name, scoring] : m_scorings)
            LEEWAY_TRY(checkBaseline(name, outputs.at(name), scoring).map_error(aboutWideReference));
    }
    Yardsticks yardsticks;
    for (const auto& [name, scoring] : m_scorings)
        yardsticks[name] = std::make_shared<const Yardstick>(Yardstick{reference, outputs.at(name), scoring});
    return yardsticks;
}

Result<Job> Evaluator::referenceJob(Reference reference, const Control& control) {
    if (reference == Reference::Baseline)
        return jobFor(m_builder->baseline().program, Size::Quality, JobGoal::Outputs);
    if (!m_wideJob)
        m_wideJob = LEEWAY_TRY(
            wideJobOf(m_workload, m_builder->source(), m_job, *m_environment, control).map_error(aboutWideReference));
    return *m_wideJob;
}

Result<std::map<std::string, Array>> Evaluator::runReference(const Job& job, const Control& control) const {
    auto outputs = outputsOf(job, control);
    if (outputs || outputs.error().kind == ErrorKind::Cancelled || !m_environment->emulator)
        return outputs;
    return LEEWAY_TRY(std::move(m_environment->emulator->run({&job, 1}, m_environment->runOptions, control).front()))
        .outputs;
}

Result<std::map<std::string, Array>> Evaluator::outputsOf(const Job& job, const Control& control) const {
    return LEEWAY_TRY(runAll({&job, 1}, control)).front().outputs;
}

Result<std::map<std::string, Array>> Evaluator::outputsOf(const Program& program, const Control& control) const {
    const Job job = LEEWAY_TRY(jobFor(program, Size::Quality, JobGoal::Outputs));
    return declaredOutputs(program, {LEEWAY_TRY(outputsOf(job, control))});
}

Result<Variant> Evaluator::evaluate(const Build& build, const Control& control, const FirstRun* first) {
    LEEWAY_TRY(baseline(control));
    // These scores are made while the model waits for nvdisasm.
    std::future<std::map<std::string, Quality>> ofFirst;
    if (first)
        ofFirst =
            std::async(std::launch::async, [&] { return scoreAgainst(m_yardsticks, first->preview.variant.outputs); });
    Variant variant = LEEWAY_TRY(run(build, control, first));
    Figures& figures = variant.figures;
    if (first && first->preview.variant.outputs == variant.outputs) {
        variant.outputs = first->preview.variant.outputs;
        figures.outputs = ofFirst.get();
    } else {
        control.report("comparing");
        figures.outputs = scoreAgainst(m_yardsticks, variant.outputs);
    }
    figures.error = worstErrorOf(figures.outputs);
    const Stopwatch checking;
    LEEWAY_TRY(m_raceChecker->addSchedules(*this, build, m_yardsticks, variant, control));
    figures.executeWallMs += checking.elapsedMs();
    m_baseline->figures.races = m_raceChecker->ofBaseline();
    compareTimes(figures, m_baseline->figures);
    return variant;
}

Result<Variant> Evaluator::profile(const Build& build, const Control& control) {
    const bool isBaseline = build.plan.empty();
    if (isBaseline && m_profiledBaseline)
        return *m_profiledBaseline;
    if (!isBaseline)
        LEEWAY_TRY(profile(m_builder->baseline(), control));
    const Stopwatch compiling;
    const Program timed = LEEWAY_TRY(m_builder->atTimingSize(build, control));
    Variant variant = unrun(build);
    Figures& figures = variant.figures;
    figures.compileWallMs += compiling.elapsedMs();
    figures.error.reset();
    // The model's lines are those of the code that it was given.
    variant.ptx = timed.code.ptx;

    const Stopwatch executing;
    std::vector<LaunchShape> launches = launchesOf(build.program);
    if (m_environment->backend->gpu()) {
        std::vector<Job> jobs;
        jobs.push_back(LEEWAY_TRY(jobFor(timed, Size::Timing, JobGoal::Time)));
        if (!isBaseline)
            jobs.push_back(LEEWAY_TRY(baselineTimingJob(control)));
        const std::vector<JobResult> results = LEEWAY_TRY(runAll(jobs, control));
        setMeasured(figures, results.front());
        if (!isBaseline)
            setMeasured(m_profiledBaseline->figures, results.back());
    }
    figures.counters = LEEWAY_TRY(addModel(variant, timed, control));
    // As in a run, only the time is that of the `[timing]` size.
    if (figures.counters && m_timingJob)
        figures.counters = LEEWAY_TRY(m_modeller->count(LEEWAY_TRY(jobFor(build.program, Size::Quality, JobGoal::Time)),
                                                        build.program.resources, m_environment->runOptions, control));
    figures.executeWallMs = executing.elapsedMs();
    if (variant.performance)
        std::ranges::transform(variant.performance->launches,
                               std::inserter(launches, m_timingJob ? launches.end() : launches.begin()),
                               &LaunchPerformance::shape);
    figures.kernels = kernelFiguresOf(m_kernels, build.program.resources, launches, m_environment->card);
    variant.analyses =
        std::make_shared<const std::vector<KernelAnalysis>>(LEEWAY_TRY(analyseKernels(timed.code, m_kernels)));
    if (!isBaseline) {
        compareTimes(figures, m_profiledBaseline->figures);
        return variant;
    }
    variant.name = baselineName;
    return m_profiledBaseline.emplace(std::move(variant));
}

Result<std::optional<double>> Evaluator::differenceFrom(const Variant& variant, const Program& other,
                                                        const Control& control) {
    const auto outputs = LEEWAY_TRY(outputsOf(other, control));
    if (outputs == variant.outputs)
        return std::nullopt;
    return worstErrorOf(score(variant.outputs, outputs)).value_or(HUGE_VAL);
}

} // namespace leeway
