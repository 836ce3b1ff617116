#include "core/job/job_check.h"

#include "core/job/step_walker.h"
#include "core/support/overloaded.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

constexpr std::uint32_t maxVariables = 1U << 20;
constexpr std::size_t maxRank = 32;

bool withinSizeLimit(ScalarType type, const Shape& shape) {
    std::uint64_t bytes = sizeOf(type);
    return std::ranges::none_of(shape, [&](std::uint64_t extent) {
        return __builtin_mul_overflow(bytes, extent, &bytes) || bytes > maxBufferBytes;
    });
}

std::string describe(ScalarType type, const Shape& shape) {
    return fmt::format("{} [{}]", nameOf(type), fmt::join(shape, ", "));
}

Result<void> checkStructs(const JobBuffer& buffer) {
    if (buffer.type != ScalarType::U8 || buffer.shape.empty() || buffer.shape.back() == 0)
        return badInput(buffer.where, fmt::format("buffer '{}' is {}, which cannot hold structs", buffer.name,
                                                  describe(buffer.type, buffer.shape)));
    for (const StructLayout::Field& field : buffer.structs->fields)
        if (!liesWithin(field, buffer.shape.back()))
            return badInput(buffer.where, fmt::format("the field '{}' lies outside the structs of buffer '{}'",
                                                      field.name, buffer.name));
    return {};
}

Result<void> checkBuffer(const JobBuffer& buffer) {
    if (buffer.shape.size() > maxRank)
        return badInput(buffer.where, fmt::format("buffer '{}' has more than {} axes", buffer.name, maxRank));
    if (!withinSizeLimit(buffer.type, buffer.shape))
        return badInput(buffer.where, fmt::format("buffer '{}' is larger than the limit of 1 TiB", buffer.name));
    if (buffer.structs)
        LEEWAY_TRY(checkStructs(buffer));
    if (!buffer.initial)
        return {};
    const Array& data = *buffer.initial;
    if (!isWellFormed(data) || data.type != buffer.type || data.shape.size() != buffer.shape.size() ||
        (data.data.empty() && elementCount(buffer.shape) != 0))
        return badInput(buffer.where, fmt::format("buffer '{}' is {}, and cannot start from {} bytes of {}",
                                                  buffer.name, describe(buffer.type, buffer.shape), data.data.size(),
                                                  describe(data.type, data.shape)));
    return {};
}

class StepChecker {
public:
    explicit StepChecker(const Job& job) : m_job(job) {}

    Result<void> check(const std::vector<Step>& steps, int depth) {
        for (const Step& step : steps) {
            m_where = &step.where;
            LEEWAY_TRY(std::visit(Overloaded{[&](const RepeatStep& repeat) { return check(repeat, depth); },
                                             [&](const auto& action) { return check(action); }},
                                  step.action));
        }
        return {};
    }

private:
    Result<void> check(const RepeatStep& step, int depth) {
        if (depth == maxRepeatDepth)
            return badInput(*m_where, fmt::format("repeats nest more than {} deep", maxRepeatDepth));
        LEEWAY_TRY(check(step.count));
        if (step.indexVariable)
            LEEWAY_TRY(checkVariable(*step.indexVariable));
        return check(step.steps, depth + 1);
    }

    Result<void> check(const LaunchStep& step) {
        if (!m_job.code.loweredNames.contains(step.kernel))
            return badInput(*m_where, fmt::format("the job's code has no kernel '{}'", step.kernel));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            LEEWAY_TRY(check(step.grid[axis]));
            LEEWAY_TRY(check(step.block[axis]));
        }
        for (const Argument& argument : step.arguments)
            LEEWAY_TRY(check(argument));
        return check(step.sharedBytes);
    }

    Result<void> check(const Argument& argument) {
        const auto checkField = [&](std::uint64_t offset, std::uint64_t size, const Expression& value) -> Result<void> {
            if (offset + size > argument.bytes.size())
                return badInput(*m_where, fmt::format("a field of {} bytes at {} lies outside its argument of {} bytes",
                                                      size, offset, argument.bytes.size()));
            return check(value);
        };
        for (const Argument::Number& number : argument.numbers)
            LEEWAY_TRY(checkField(number.offsetBytes, sizeOf(number.type), number.value));
        for (const Argument::Address& address : argument.addresses) {
            LEEWAY_TRY(checkIndex(address.buffer));
            LEEWAY_TRY(checkField(address.offsetBytes, sizeof(std::uint64_t), address.element));
        }
        for (const Argument::Handle& handle : argument.textures) {
            LEEWAY_TRY(checkIndex(handle.buffer));
            LEEWAY_TRY(checkField(handle.offsetBytes, sizeof(std::uint64_t), {}));
            const JobBuffer& buffer = m_job.buffers[handle.buffer];
            if (const auto checked = checkTexture(handle.texture, buffer.type, buffer.shape); !checked)
                return badInput(*m_where, checked.error().message, checked.error().hint);
        }
        return {};
    }

    Result<void> check(const SwapStep& step) {
        LEEWAY_TRY(checkMatch("swap", step.first, step.second));
        for (const BufferIndex index : {step.first, step.second})
            if (const JobBuffer& buffer = m_job.buffers[index]; !buffer.symbol.empty())
                return badInput(*m_where,
                                fmt::format("cannot swap '{}': it is the variable '{}', whose address is fixed",
                                            buffer.name, buffer.symbol),
                                "use copy steps through a third buffer");
        return {};
    }

    Result<void> check(const CopyStep& step) { return checkMatch("copy", step.from, step.to); }

    Result<void> check(const FillStep& step) {
        LEEWAY_TRY(checkIndex(step.buffer));
        return check(step.value);
    }

    Result<void> check(const ReadStep& step) {
        LEEWAY_TRY(checkIndex(step.buffer));
        LEEWAY_TRY(checkVariable(step.variable));
        if (const JobBuffer& buffer = m_job.buffers[step.buffer];
            step.field && (!buffer.structs || *step.field >= buffer.structs->fields.size()))
            return badInput(*m_where, fmt::format("buffer '{}' has no field number {}", buffer.name, *step.field));
        return check(step.element);
    }

    Result<void> check(const Expression& expression) {
        int height = 0;
        bool starved = false;
        for (const Expression::Term& term : expression.terms) {
            if (term.op == Expression::Op::Variable)
                LEEWAY_TRY(checkVariable(term.variable));
            starved |= height < operandCount(term.op);
            height += 1 - operandCount(term.op);
        }
        if (starved || height != 1)
            return badInput(*m_where, fmt::format("the terms of '{}' do not make one value", expression.text));
        return {};
    }

    Result<void> checkMatch(std::string_view verb, BufferIndex first, BufferIndex second) {
        LEEWAY_TRY(checkIndex(first));
        LEEWAY_TRY(checkIndex(second));
        const JobBuffer& a = m_job.buffers[first];
        const JobBuffer& b = m_job.buffers[second];
        if (a.type != b.type || elementCount(a.shape) != elementCount(b.shape))
            return badInput(*m_where,
                            fmt::format("cannot {}: '{}' is {}, but '{}' is {}", verb, a.name,
                                        describe(a.type, a.shape), b.name, describe(b.type, b.shape)),
                            "give both the same type and number of elements");
        return {};
    }

    Result<void> checkIndex(BufferIndex index) {
        if (index >= m_job.buffers.size())
            return badInput(*m_where, fmt::format("the job has no buffer number {}", index));
        return {};
    }

    Result<void> checkVariable(std::uint32_t index) {
        if (index >= m_job.variableCount)
            return badInput(*m_where, fmt::format("the job has no variable number {}", index));
        return {};
    }

    const Job& m_job;
    const Location* m_where = nullptr;
};

} // namespace

bool isWellFormed(const Array& array) {
    return withinSizeLimit(array.type, array.shape) &&
           array.data.size() == elementCount(array.shape) * sizeOf(array.type);
}

Result<void> checkJob(const Job& job) {
    if (job.variableCount > maxVariables)
        return badInput({}, fmt::format("the job has more than {} variables", maxVariables));
    if (job.goal == JobGoal::Faults && !job.faults)
        return badInput({}, "the job is to inject faults, but does not say which");
    for (const JobBuffer& buffer : job.buffers)
        LEEWAY_TRY(checkBuffer(buffer));
    return StepChecker(job).check(job.steps, 0);
}

double leastSteps(const Step& step) {
    const auto* repeat = std::get_if<RepeatStep>(&step.action);
    if (!repeat)
        return 1;
    if (repeat->count.varies())
        return 0;
    double body = 0;
    for (const Step& inner : repeat->steps)
        body += leastSteps(inner);
    const double count = evaluate(repeat->count);
    return count >= 1 && fits(ScalarType::U64, count) ? std::nearbyint(count) * std::max(body, 1.0) : 0;
}

Failure tooManySteps(const Location& where) {
    return badInput(where, fmt::format("the workload would run more than the limit of {} steps", maxExecutedSteps),
                    "lower the repeat count");
}

Result<void> checkStepCount(std::span<const Step> steps) {
    double least = 0;
    for (const Step& step : steps) {
        least += leastSteps(step);
        if (least > maxExecutedSteps)
            return tooManySteps(step.where);
    }
    return {};
}

} // namespace leeway
