#include "core/explore/buffer_study.h"

#include "core/explore/evaluator.h"
#include "core/explore/quick_profile.h"
#include "core/explore/ranges/source_flags.h"
#include "core/source/source_patterns.h"

namespace leeway {

namespace {

Result<JobTrace> tracePatterns(const Explorer::Parts& parts, const Control& control, Seconds limit) {
    const Environment& environment = parts.environment;
    Tracer* tracer = environment.emulatingBackend().tracer();
    if (!tracer)
        return failure(ErrorKind::BackendFailure, "there is no emulator to trace the kernels");
    RunOptions options = environment.runOptions;
    options.timeout = std::min(options.timeout, limit);
    const Job job = LEEWAY_TRY(parts.evaluator.jobFor(parts.builder.baseline().program, Size::Quality, JobGoal::Time));
    return tracer->trace(job, {.card = environment.card, .findsPatterns = true}, options, control);
}

} // namespace

BufferFacts bufferFactsOf(const SourceModel& source, const Job& job) {
    BufferFacts facts{patternsInSource(source, job)};
    const SourceFlags flags = sourceFlagsOf(source, job);
    for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer)
        for (const ValueFlag& flag : flags.buffers[buffer])
            if (flag.kind == ValueFlag::Kind::ReachesAddress || flag.kind == ValueFlag::Kind::ReachesLoopBound ||
                flag.kind == ValueFlag::Kind::ReachesBarrier)
                facts.steers.emplace(job.buffers[buffer].name, flag.where);
    return facts;
}

Result<BufferStudy> studyBuffers(Explorer& explorer, const Control& control, Seconds limit) {
    const Explorer::Parts parts = explorer.parts();
    const Result<JobTrace> trace = tracePatterns(parts, control, limit);
    BufferStudy study{
        checkedAgainst(parts.builder.facts().buffers->accesses, trace ? trace->patterns : std::vector<BufferAccess>())};
    if (!trace)
        study.traceFailure = explorer.located(trace.error());
    const Result<Variant> baseline = trace ? profileWithin(limit, explorer, control) : Failure(trace.error());
    if (control.stop.stop_requested())
        return cancelled();
    const Facts facts = parts.builder.facts(baseline ? baseline->performance.get() : nullptr);
    for (const Site& site : parts.builder.sites())
        if (site.kind == SiteKind::Buffer)
            study.offers[site.id] = offersFor(site, parts.environment.techniques, facts);
    return study;
}

} // namespace leeway
