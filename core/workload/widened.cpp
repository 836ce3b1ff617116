#include "core/workload/widened.h"

#include "core/workload/document.h"

#include <fmt/core.h>

namespace leeway {

namespace {

using WidenCode = std::function<std::string(std::string_view)>;

Result<void> checkArgument(const ArgumentSpec& argument, const Job& job) {
    if (const auto* members = std::get_if<ArgumentSpec::Members>(&argument.value))
        for (const ArgumentSpec& member : members->items)
            LEEWAY_TRY(checkArgument(member, job));
    if (const auto* pointer = std::get_if<ArgumentSpec::Pointer>(&argument.value); pointer && pointer->reinterpret)
        return badInput(argument.where,
                        fmt::format("the bytes of '{}' are passed as another type", job.buffers[pointer->buffer].name));
    return {};
}

Result<void> widenSteps(std::vector<StepSpec>& steps, const Job& job, const WidenCode& widenCode) {
    for (StepSpec& step : steps) {
        if (auto* repeat = std::get_if<RepeatSpec>(&step.action))
            LEEWAY_TRY(widenSteps(repeat->steps, job, widenCode));
        if (auto* launch = std::get_if<LaunchSpec>(&step.action)) {
            launch->kernel = widenCode(launch->kernel);
            launch->sharedBytes.exact.reset();
            auto& terms = launch->sharedBytes.expression.terms;
            terms.insert(terms.end(), {{.number = 2}, {Expression::Op::Multiply}});
            for (const ArgumentSpec& argument : launch->arguments)
                LEEWAY_TRY(checkArgument(argument, job));
        }
    }
    return {};
}

Array inType(ScalarType type, const Array& values) {
    return values.type == type ? values : toF64(values);
}

} // namespace

Result<Workload> widenWorkload(const Workload& workload, const Job& job, const WidenCode& widenCode) {
    WorkloadDocument document = *workload.document;
    document.params.timing = document.params.quality;
    for (std::string& macro : document.options.macros)
        macro = widenCode(macro);
    LEEWAY_TRY(widenSteps(document.steps, job, widenCode));
    for (std::size_t index = 0; index < job.buffers.size(); ++index) {
        const JobBuffer& buffer = job.buffers[index];
        BufferSpec& spec = document.buffers[index];
        spec.type = spec.type == ScalarType::F32 ? ScalarType::F64 : spec.type;
        if (spec.structType)
            spec.structType->name = widenCode(spec.structType->name);
        spec.initialiser = {};
        spec.fields.clear();
        spec.shape.clear();
        for (std::size_t axis = 0; axis + buffer.structs.has_value() < buffer.shape.size(); ++axis)
            spec.shape.push_back({Expression::constant(static_cast<double>(buffer.shape[axis]))});
    }
    Workload wide = workload;
    wide.hasTiming = false;
    wide.reference = Reference::Baseline;
    wide.document = std::make_shared<const WorkloadDocument>(std::move(document));
    for (NameUse& kernel : wide.kernels)
        kernel.name = widenCode(kernel.name);
    return wide;
}

void widenData(const Job& original, Job& widened) {
    for (std::size_t index = 0; index < original.buffers.size(); ++index) {
        const JobBuffer& from = original.buffers[index];
        JobBuffer& to = widened.buffers[index];
        to.output = from.output;
        if (!from.initial)
            continue;
        if (!from.structs) {
            to.initial = inType(to.type, *from.initial);
            continue;
        }
        Shape shape = from.initial->shape;
        shape.back() = to.shape.back();
        std::string bytes(elementCount(shape), '\0');
        for (std::size_t at = 0; at < to.structs->fields.size(); ++at) {
            const StructLayout::Field& field = to.structs->fields[at];
            const Array values = gatherField(from.structs->fields[at], from.initial->shape, from.initial->data.bytes());
            scatterField(field, shape, inType(field.type, values).data.bytes(),
                         std::as_writable_bytes(std::span(bytes)));
        }
        to.initial = {ScalarType::U8, shape, Blob(std::move(bytes))};
    }
}

} // namespace leeway
