#include "core/job/step_walker.h"

#include "core/job/job_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstring>
#include <numeric>

namespace leeway {

namespace {

// The same on every card that CUDA 13 supports, but for shared memory, where this is the most that any has.
constexpr std::array<std::uint64_t, 3> maxGrid{0x7fffffff, 65535, 65535};
constexpr std::array<std::uint64_t, 3> maxBlock{1024, 1024, 64};
constexpr std::uint64_t maxBlockThreads = 1024;
constexpr std::uint64_t maxSharedBytes = 227 * 1024;

/// A guess at how many steps will run, in which a repeat whose count is not known beforehand runs once.
double likelySteps(const Step& step) {
    return std::max(leastSteps(step), 1.0);
}

class Walker {
public:
    Walker(const Job& job, StepTarget& target)
        : m_job(job), m_target(target), m_variables(job.variableCount), m_storage(job.buffers.size()) {
        std::iota(m_storage.begin(), m_storage.end(), 0);
        std::ranges::copy_if(m_storage, std::back_inserter(m_symbols),
                             [&](BufferIndex index) { return !job.buffers[index].symbol.empty(); });
    }

    /// The steps share the stretch of the run's progress that starts at `begin`.
    Result<void> walk(const std::vector<Step>& steps, double begin, double width) {
        double total = 0;
        for (const Step& step : steps)
            total += likelySteps(step);
        for (const Step& step : steps) {
            m_progress = {begin, begin + width * likelySteps(step) / total};
            begin = m_progress[1];
            if (!std::holds_alternative<RepeatStep>(step.action))
                LEEWAY_TRY(countStep(step.where));
            Result<void> done = std::visit([&](const auto& action) { return run(action, step.where); }, step.action);
            if (!done) {
                if (done.error().where == Location{} && done.error().kind != ErrorKind::Cancelled)
                    done.error().where = step.where;
                return done;
            }
        }
        return {};
    }

    [[nodiscard]] const std::vector<BufferIndex>& storage() const { return m_storage; }

private:
    Result<void> countStep(const Location& where) {
        return ++m_executed > maxExecutedSteps ? tooManySteps(where) : Result<void>();
    }

    Result<void> run(const LaunchStep& step, const Location& where) {
        Launch launch{
            .shape = {.kernel = step.kernel}, .loweredName = m_job.code.loweredNames.at(step.kernel), .where = where};
        launch.shape.grid = LEEWAY_TRY(extents(step.grid, maxGrid, "grid"));
        launch.shape.block = LEEWAY_TRY(extents(step.block, maxBlock, "block"));
        if (const Dim3 block = launch.shape.block; block.volume() > maxBlockThreads)
            return badInput(where, fmt::format("a block of {} x {} x {} has {} threads, but CUDA allows {}", block.x,
                                               block.y, block.z, block.volume(), maxBlockThreads));
        launch.shape.dynamicSharedBytes =
            LEEWAY_TRY(whole(step.sharedBytes, 0, maxSharedBytes, [] { return "shared_bytes"; }));
        launch.progress = m_progress;
        launch.reachable = m_symbols;
        for (const Argument& argument : step.arguments)
            launch.arguments.push_back(LEEWAY_TRY(bytesOf(argument, launch)));
        return m_target.launch(launch);
    }

    Result<void> run(const RepeatStep& step, const Location& where) {
        const std::uint64_t count = LEEWAY_TRY(whole(step.count, 0, maxExecutedSteps, [] { return "repeat"; }));
        const double begin = m_progress[0];
        const double width = (m_progress[1] - begin) / static_cast<double>(std::max<std::uint64_t>(count, 1));
        for (std::uint64_t index = 0; index < count; ++index) {
            if (step.indexVariable)
                m_variables[*step.indexVariable] = static_cast<double>(index);
            const std::uint64_t before = m_executed;
            LEEWAY_TRY(walk(step.steps, begin + width * static_cast<double>(index), width));
            if (m_executed == before)
                LEEWAY_TRY(countStep(where));
        }
        return {};
    }

    Result<void> run(const SwapStep& step, const Location&) {
        std::swap(m_storage[step.first], m_storage[step.second]);
        return {};
    }

    Result<void> run(const CopyStep& step, const Location&) {
        return step.from == step.to ? Result<void>() : m_target.copy(m_storage[step.from], m_storage[step.to]);
    }

    Result<void> run(const FillStep& step, const Location&) {
        const JobBuffer& buffer = m_job.buffers[step.buffer];
        std::array<std::byte, 8> element{};
        LEEWAY_TRY(store(step.value, buffer.type, element.data(),
                         [&] { return fmt::format("the value to fill '{}' with", buffer.name); }));
        return m_target.fill(m_storage[step.buffer], std::span(element).first(sizeOf(buffer.type)));
    }

    Result<void> run(const ReadStep& step, const Location& where) {
        const JobBuffer& buffer = m_job.buffers[step.buffer];
        const StructLayout::Field* field = step.field ? &buffer.structs->fields[*step.field] : nullptr;
        const std::uint64_t count = elementCount(field ? shapeOfField(*field, buffer.shape) : buffer.shape);
        if (count == 0)
            return badInput(where, fmt::format("cannot read from '{}', which is empty", buffer.name));
        const std::uint64_t index = LEEWAY_TRY(whole(
            step.element, 0, count - 1, [&] { return fmt::format("the element to read from '{}'", buffer.name); }));
        std::array<std::byte, 8> element{};
        const ScalarType type = field ? field->type : buffer.type;
        const std::uint64_t offset = field ? offsetOfValue(*field, buffer.shape, index) : index * sizeOf(type);
        LEEWAY_TRY(m_target.read(m_storage[step.buffer], offset, std::span(element).first(sizeOf(type))));
        m_variables[step.variable] = loadScalar(type, element.data());
        return {};
    }

    Result<std::vector<std::uint8_t>> bytesOf(const Argument& argument, Launch& launch) {
        std::vector<std::uint8_t> bytes = argument.bytes;
        std::byte* const start = std::as_writable_bytes(std::span(bytes)).data();
        for (const Argument::Number& number : argument.numbers)
            LEEWAY_TRY(store(number.value, number.type, start + number.offsetBytes, [&] {
                return fmt::format("argument {} of '{}'", launch.arguments.size() + 1, launch.shape.kernel);
            }));
        for (const Argument::Address& field : argument.addresses) {
            const JobBuffer& buffer = m_job.buffers[field.buffer];
            // As in C++, a pointer may lie one past the end.
            const std::uint64_t element =
                LEEWAY_TRY(whole(field.element, 0, sizeInBytes(buffer) / elementBytes(buffer),
                                 [&] { return fmt::format("the offset into '{}'", buffer.name); }));
            const std::uint64_t address = m_target.address(m_storage[field.buffer]) + element * elementBytes(buffer);
            std::memcpy(start + field.offsetBytes, &address, sizeof address);
            launch.reachable.push_back(m_storage[field.buffer]);
        }
        for (const Argument::Handle& field : argument.textures) {
            const std::uint64_t handle = LEEWAY_TRY(m_target.texture(m_storage[field.buffer], field.texture));
            std::memcpy(start + field.offsetBytes, &handle, sizeof handle);
        }
        return bytes;
    }

    Result<Dim3> extents(const std::array<Expression, 3>& sizes, const std::array<std::uint64_t, 3>& limits,
                         std::string_view name) {
        std::array<std::uint32_t, 3> values{};
        for (std::size_t axis = 0; axis < 3; ++axis)
            values[axis] = LEEWAY_TRY(
                whole(sizes[axis], 1, limits[axis], [&] { return fmt::format("{}.{}", name, "xyz"[axis]); }));
        return Dim3{values[0], values[1], values[2]};
    }

    /// `subject` names the value, and is called only for an error's message.
    Result<std::uint64_t> whole(const Expression& expression, std::uint64_t least, std::uint64_t most, auto subject) {
        const double value = evaluate(expression, m_variables);
        if (fits(ScalarType::U64, value))
            if (const auto number = static_cast<std::uint64_t>(std::nearbyint(value));
                number >= least && number <= most)
                return number;
        return refuse(expression, subject(), value, fmt::format("must be a whole number from {} to {}", least, most));
    }

    Result<void> store(const Expression& expression, ScalarType type, std::byte* to, auto subject) {
        const double value = evaluate(expression, m_variables);
        if (!fits(type, value))
            return refuse(expression, subject(), value, fmt::format("{} cannot hold that", nameOf(type)));
        storeScalar(type, value, to);
        return {};
    }

    static Failure refuse(const Expression& expression, std::string_view subject, double value, std::string_view rule) {
        const std::string number = fmt::format("{}", value);
        const bool literal = expression.text.empty() || expression.text == number;
        const bool fractional = std::isfinite(value) && value != std::nearbyint(value);
        return badInput(
            expression.where,
            fmt::format("{} is {}{}, but {}", subject, literal ? "" : expression.text + " = ", number, rule),
            fractional && !literal ? "expressions divide as real numbers: round with ceil() or floor()" : "");
    }

    const Job& m_job;
    StepTarget& m_target;
    std::vector<double> m_variables;
    std::vector<BufferIndex> m_storage;
    std::vector<BufferIndex> m_symbols;
    std::uint64_t m_executed = 0;
    std::array<double, 2> m_progress{};
};

/// Writes one period along the first axis, then doubles what is written until the axis is full.
void tile(std::span<const std::byte> from, std::span<const std::uint64_t> fromShape, std::span<std::byte> into,
          std::span<const std::uint64_t> intoShape) {
    std::size_t done = std::min(from.size(), into.size());
    if (intoShape.empty() || std::ranges::equal(fromShape.subspan(1), intoShape.subspan(1))) {
        std::memcpy(into.data(), from.data(), done);
    } else {
        const std::size_t fromStride = from.size() / fromShape[0];
        const std::size_t intoStride = into.size() / intoShape[0];
        const std::uint64_t period = std::min(fromShape[0], intoShape[0]);
        for (std::uint64_t index = 0; index < period; ++index)
            tile(from.subspan(index * fromStride, fromStride), fromShape.subspan(1),
                 into.subspan(index * intoStride, intoStride), intoShape.subspan(1));
        done = period * intoStride;
    }
    for (; done < into.size(); done *= 2)
        std::memcpy(into.data() + done, into.data(), std::min(done, into.size() - done));
}

} // namespace

Result<std::vector<BufferIndex>> walkSteps(const Job& job, StepTarget& target) {
    LEEWAY_TRY(checkJob(job));
    LEEWAY_TRY(checkStepCount(job.steps));
    Walker walker(job, target);
    LEEWAY_TRY(walker.walk(job.steps, 0, 1));
    return walker.storage();
}

std::uint64_t sizeInBytes(const JobBuffer& buffer) {
    return elementCount(buffer.shape) * sizeOf(buffer.type);
}

std::uint64_t elementBytes(const JobBuffer& buffer) {
    return buffer.structs ? buffer.shape.back() : sizeOf(buffer.type);
}

std::map<std::string, Array> outputsOf(const JobBuffer& buffer, const Blob& bytes) {
    if (!buffer.structs)
        return {{buffer.name, {buffer.type, buffer.shape, bytes}}};
    std::map<std::string, Array> outputs;
    for (const StructLayout::Field& field : buffer.structs->fields)
        outputs[buffer.name + '.' + field.name] = gatherField(field, buffer.shape, bytes.bytes());
    return outputs;
}

void writeInitialData(const JobBuffer& buffer, std::span<std::byte> into) {
    assert(buffer.initial && buffer.initial->shape.size() == buffer.shape.size() && into.size() >= sizeInBytes(buffer));
    if (sizeInBytes(buffer) != 0)
        tile(buffer.initial->data.bytes(), buffer.initial->shape, into.first(sizeInBytes(buffer)), buffer.shape);
}

} // namespace leeway
