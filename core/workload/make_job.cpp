#include "core/job/job_check.h"
#include "core/workload/binding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

Result<Job> bindJob(const Workload& workload, Size size, std::span<const KernelSignature> kernels,
                    std::span<const Parameter> symbols) {
    const WorkloadDocument& document = *workload.document;
    Job job{.variableCount = document.variableCount};
    const BufferRequest request{workload, size, kernels, symbols};
    job.buffers = LEEWAY_TRY(shapeBuffers(request));
    LEEWAY_TRY(checkSymbols(job.buffers, symbols));
    job.steps = LEEWAY_TRY(bindSteps(document.steps, {document.params.at(size), job.buffers, kernels}));
    LEEWAY_TRY(checkStepCount(job.steps));
    LEEWAY_TRY(initialiseBuffers(request, job.buffers));
    return job;
}

Result<Scoring> bindScoring(const ScoringSpec& spec, const std::string& name, const Shape& shape,
                            const ParamValues& params) {
    Scoring scoring = spec.fixed;
    if (spec.floor) {
        scoring.floor = constantOf(*spec.floor, params)->real;
        if (!std::isfinite(*scoring.floor) || *scoring.floor <= 0)
            return badInput(spec.floor->where(), fmt::format("'floor' is {}, but must be above 0", *scoring.floor));
    }
    if (spec.region.size() > shape.size())
        return badInput(spec.region.front().front().where(),
                        fmt::format("'region' has {} axes, but '{}' has the shape {}", spec.region.size(), name,
                                    describeShape(shape)));
    for (std::size_t axis = 0; axis < spec.region.size(); ++axis) {
        const std::uint64_t extent = shape[axis];
        const std::uint64_t begin = *LEEWAY_TRY(countOf(
            spec.region[axis][0], params, fmt::format("the start of 'region' on axis {}", axis), {0, extent - 1}));
        const std::uint64_t end = *LEEWAY_TRY(countOf(
            spec.region[axis][1], params, fmt::format("the end of 'region' on axis {}", axis), {begin + 1, extent}));
        scoring.region.push_back({begin, end});
    }
    LEEWAY_TRY(checkScoring(name, shape, scoring));
    return scoring;
}

/// A field that the workload does not name is scored as its buffer says.
Result<void> addScoringsOfFields(const BufferSpec& spec, const JobBuffer& buffer, const ParamValues& params,
                                 std::map<std::string, Scoring>& scorings) {
    for (const BufferSpec& named : spec.fields)
        if (named.ownScoringWhere &&
            std::ranges::count(buffer.structs->fields, named.fieldPath(), &StructLayout::Field::name) == 0)
            return badInput(*named.ownScoringWhere,
                            fmt::format("'{}' is part of a vector, which is scored as one", named.name),
                            "give these keys to the vector, and choose components with 'region'");
    for (const StructLayout::Field& field : buffer.structs->fields) {
        const std::string name = buffer.name + "." + field.name;
        const auto named = std::ranges::find(spec.fields, name, &BufferSpec::name);
        if (const auto& output = named == spec.fields.end() ? spec.output : named->output)
            scorings[name] = LEEWAY_TRY(bindScoring(*output, name, shapeOfField(field, buffer.shape), params));
    }
    return {};
}

} // namespace

Result<Job> makeJob(const Workload& workload, Size size, std::span<const KernelSignature> kernels,
                    std::span<const Parameter> symbols) {
    Result<Job> job = bindJob(workload, size, kernels, symbols);
    if (!job && size == Size::Timing && workload.hasTiming)
        job.error().message += " (at the [timing] size)";
    return job;
}

Result<std::map<std::string, Scoring>> scoringsOf(const Workload& workload, const Job& job) {
    const WorkloadDocument& document = *workload.document;
    std::map<std::string, Scoring> scorings;
    for (std::size_t index = 0; index < document.buffers.size(); ++index) {
        const BufferSpec& spec = document.buffers[index];
        const JobBuffer& buffer = job.buffers[index];
        if (buffer.structs)
            LEEWAY_TRY(addScoringsOfFields(spec, buffer, document.params.quality, scorings));
        else if (spec.output)
            scorings[spec.name] =
                LEEWAY_TRY(bindScoring(*spec.output, spec.name, buffer.shape, document.params.quality));
    }
    if (scorings.empty())
        return badInput({workload.path.string(), workload.buffers.empty() ? 0 : workload.buffers.front().where.line},
                        "no buffer is an output, so there is nothing to compare",
                        "add output = true to the buffers that hold the result");
    return scorings;
}

} // namespace leeway
