#include "core/explore/evaluator.h"

#include "core/explore/kernel_figures.h"
#include "core/model/time_model.h"

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

std::optional<double> worstErrorOf(const std::map<std::string, Quality>& outputs) {
    double worst = 0;
    for (const auto& [name, quality] : outputs) {
        if (!quality.error)
            return std::nullopt;
        worst = std::max(worst, *quality.error);
    }
    return worst;
}

Counters totalOf(const JobResult& result) {
    Counters total;
    for (const LaunchProfile& launch : result.launches) {
        const Counters counted = launch.counters.value_or(Counters{});
        for (const auto field :
             {&Counters::warpInstructions, &Counters::threadInstructions, &Counters::globalLoadSectors,
              &Counters::globalStoreSectors, &Counters::sharedPasses, &Counters::bankConflicts})
            total.*field += counted.*field;
    }
    return total;
}

} // namespace

Evaluator::Evaluator(Workload workload, Builder& builder, const Environment& environment)
    : m_workload(std::move(workload)), m_builder(&builder), m_environment(&environment) {
    std::ranges::transform(m_workload.kernels, std::back_inserter(m_kernels), &NameUse::name);
}

Result<Evaluator> Evaluator::open(const Workload& workload, Builder& builder, const Environment& environment) {
    Evaluator evaluator(workload, builder, environment);
    const auto& source = builder.source();
    evaluator.m_job = LEEWAY_TRY(makeJob(workload, Size::Quality, source.kernels, source.symbols));
    if (workload.hasTiming)
        evaluator.m_timingJob = LEEWAY_TRY(makeJob(workload, Size::Timing, source.kernels, source.symbols));
    return evaluator;
}

std::vector<KernelFigures> Evaluator::plannedFigures(const Program& program) const {
    return kernelFiguresOf(m_kernels, program.resources, plannedLaunches(m_job), m_environment->card);
}

std::map<std::string, KernelFacts> Evaluator::kernelFacts() const {
    const std::array jobs{&m_job, m_timingJob ? &*m_timingJob : &m_job};
    return kernelFactsOf(plannedFigures(m_builder->baseline().program), jobs);
}

Result<Job> Evaluator::jobFor(const Program& program, Size size, JobGoal goal) const {
    Job job = size == Size::Timing && m_timingJob ? *m_timingJob : m_job;
    job.code = program.code;
    job.goal = goal;
    LEEWAY_TRY(checkLaunchesFit(job, program.resources, m_environment->card));
    return job;
}

Result<std::vector<JobResult>> Evaluator::runAll(std::span<const Job> jobs, const Control& control) const {
    control.report("running");
    std::vector<JobResult> results;
    for (Result<JobResult>& result : m_environment->backend->run(jobs, m_environment->runOptions, control))
        results.push_back(LEEWAY_TRY(std::move(result)));
    return results;
}

TimeFigure Evaluator::timeOf(const JobResult& result, const Program& program) const {
    TimeFigure time;
    if (result.time) {
        time = {.ms = result.time->medianMs, .basis = TimeBasis::Measured, .spreadMs = result.time->spreadMs};
    } else {
        const ModelledTime modelled = modelTime(m_environment->card, result, program.resources);
        time = {.ms = modelled.ms, .basis = TimeBasis::Modelled, .bound = modelled.bound};
    }
    if (m_timingJob)
        time.params = paramsOf(m_workload, Size::Timing);
    return time;
}

std::map<std::string, Quality> Evaluator::score(const std::map<std::string, Array>& reference,
                                                const std::map<std::string, Array>& outputs) const {
    std::map<std::string, Quality> qualities;
    for (const auto& [name, scoring] : m_scorings)
        qualities[name] = compare(reference.at(name), outputs.at(name), scoring);
    return qualities;
}

Result<Variant> Evaluator::run(const Build& build, const Control& control) {
    const bool measures = m_environment->backend->gpu().has_value();
    const Stopwatch compiling;
    const Program timed = LEEWAY_TRY(m_builder->atTimingSize(build, control));
    Variant variant{.plan = build.plan, .ptx = std::string(build.program.code.ptx.text()), .remarks = build.remarks};
    Figures& figures = variant.figures;
    figures = {.backend = m_environment->backend->name(),
               .device = m_environment->card.name,
               .compileWallMs = compiling.elapsedMs()};

    std::vector<Job> jobs;
    jobs.push_back(
        LEEWAY_TRY(jobFor(build.program, Size::Quality, m_timingJob ? JobGoal::Outputs : JobGoal::OutputsAndTime)));
    if (m_timingJob)
        jobs.push_back(LEEWAY_TRY(jobFor(timed, Size::Timing, JobGoal::Time)));
    const std::size_t timedJob = jobs.size() - 1;
    // On a GPU the baseline runs in every batch: again to show its noise, or to be timed in turn with a variant.
    if (measures && m_baseline) {
        const Program baseline = LEEWAY_TRY(m_builder->atTimingSize(m_builder->baseline(), control));
        jobs.push_back(LEEWAY_TRY(jobFor(baseline, Size::Timing, JobGoal::Time)));
    } else if (measures) {
        jobs.push_back(LEEWAY_TRY(jobFor(build.program, Size::Quality, JobGoal::Outputs)));
    }
    const Stopwatch executing;
    const std::vector<JobResult> results = LEEWAY_TRY(runAll(jobs, control));
    figures.executeWallMs = executing.elapsedMs();

    const JobResult& own = results.front();
    variant.outputs = own.outputs;
    variant.printed = own.printed;
    std::vector<LaunchShape> launches;
    std::ranges::transform(own.launches, std::back_inserter(launches), &LaunchProfile::shape);
    std::ranges::copy(plannedLaunches(m_job), std::back_inserter(launches));
    figures.kernels = kernelFiguresOf(m_kernels, build.program.resources, launches, m_environment->card);
    figures.time = timeOf(results[timedJob], timed);
    if (!measures)
        figures.counters = totalOf(own);
    else if (m_baseline)
        m_baseline->figures.time = timeOf(results.back(), {});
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
    variant.figures.compileWallMs += m_builder->baseline().wallMs;
    for (const auto& [name, scoring] : m_scorings)
        if (const auto advice = LEEWAY_TRY(checkBaseline(name, variant.outputs.at(name), scoring)))
            variant.remarks.push_back(*advice);
    return m_baseline.emplace(std::move(variant));
}

Result<Variant> Evaluator::evaluate(const Build& build, const Control& control) {
    LEEWAY_TRY(baseline(control));
    Variant variant = LEEWAY_TRY(run(build, control));
    control.report("comparing");
    Figures& figures = variant.figures;
    figures.compileWallMs += build.wallMs;
    figures.outputs = score(m_baseline->outputs, variant.outputs);
    figures.error = worstErrorOf(figures.outputs);
    if (figures.time.ms > 0)
        figures.speedup = m_baseline->figures.time.ms / figures.time.ms;
    return variant;
}

Result<std::optional<double>> Evaluator::differenceFrom(const Variant& variant, const Program& other,
                                                        const Control& control) {
    const Job job = LEEWAY_TRY(jobFor(other, Size::Quality, JobGoal::Outputs));
    const JobResult result = LEEWAY_TRY(runAll({&job, 1}, control)).front();
    if (result.outputs == variant.outputs)
        return std::nullopt;
    return worstErrorOf(score(variant.outputs, result.outputs)).value_or(HUGE_VAL);
}

} // namespace leeway
