#include "core/explore/errors/wide_reference.h"

#include "core/explore/errors/widen_code.h"
#include "core/workload/widened.h"

namespace leeway {

Result<Job> wideJobOf(const Workload& workload, const SourceModel& source, const Job& job,
                      const Environment& environment, const Control& control) {
    if (source.device.refusal)
        return badInput(source.device.refusal->where, "Clang refuses the source, so it cannot be rewritten");
    if (!source.syntax)
        return badInput(workload.sourceWhere, "PTX cannot be rewritten");
    if (const std::optional<Obstacle> obstacle = obstacleToWidening(source))
        return badInput(obstacle->where, obstacle->reason);

    const CodeWidener widener(source);
    const Workload wide =
        LEEWAY_TRY(widenWorkload(workload, job, [&](std::string_view code) { return widener.widen(code); }));
    const Builder builder =
        LEEWAY_TRY(Builder::open(wide, widener.widenFiles(), environment, control, Builder::Origin::Saved));
    if (const std::optional<Error>& refusal = builder.source().device.refusal)
        return Failure(*refusal);
    if (const std::optional<Obstacle> obstacle = narrowPartOf(builder.source()))
        return badInput(obstacle->where, obstacle->reason);

    Job widened = LEEWAY_TRY(makeJob(wide, Size::Quality, builder.source().kernels, builder.source().symbols));
    widenData(job, widened);
    widened.code = builder.baseline().program.code;
    return widened;
}

Error aboutWideReference(Error error) {
    if (error.kind == ErrorKind::Cancelled)
        return error;
    error.message = "there can be no fp64 reference: " + error.message;
    if (error.kind != ErrorKind::Timeout)
        error.hint = "let the baseline be the reference";
    return error;
}

} // namespace leeway
