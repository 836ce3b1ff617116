#include "core/technique/launch/changed_job.h"

#include "core/technique/job_steps.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <ranges>

namespace leeway {

namespace {

using Op = Expression::Op;

/// An expression's terms, to build others from.
struct Terms {
    std::vector<Expression::Term> all;

    Terms(double number) : all{{.number = number}} {}
    Terms(const Expression& expression) : all(expression.terms) {}
    Terms(Op op, std::initializer_list<Terms> operands) {
        for (const Terms& operand : operands)
            all.insert(all.end(), operand.all.begin(), operand.all.end());
        all.push_back({op});
    }
    static Terms variable(std::uint32_t index) {
        return Expression{.terms = {{.op = Op::Variable, .variable = index}}};
    }
    friend Terms operator+(const Terms& a, const Terms& b) { return {Op::Add, {a, b}}; }
    friend Terms operator-(const Terms& a, const Terms& b) { return {Op::Subtract, {a, b}}; }
    friend Terms operator*(const Terms& a, const Terms& b) { return {Op::Multiply, {a, b}}; }
    friend Terms operator/(const Terms& a, const Terms& b) { return {Op::Divide, {a, b}}; }
};

/// A double of this size has no fraction, so the sum is rounded to nearest even.
Terms nearestEven(const Terms& value) {
    return value + 0x1.8p52 - 0x1.8p52;
}

Terms twoTo(const Terms& exponent) {
    return {Op::Power, {2, exponent}};
}

/// `encode`, for a value that is known only as the job runs.
Terms encoded(const Terms& value, const StoredFormat& format) {
    const ValueRange limits = limitsOf(format.type);
    if (const auto fields = float8Of(format.type)) {
        const Terms magnitude(Op::Min, {Terms(Op::Abs, {value}), limits.most});
        const Terms exponent(Op::Max, {Terms(Op::Floor, {Terms(Op::Log2, {magnitude})}), 1.0 - fields->bias});
        return Terms(Op::Less, {value, 0}) * 128 + (exponent + (fields->bias - 1)) * (1 << fields->fractionBits) +
               nearestEven(magnitude * twoTo(fields->fractionBits - exponent));
    }
    if (!isInteger(format.type))
        return value;
    const Terms whole = format.scale ? nearestEven(value / format.scale->step()) - format.scale->zero : value;
    return {Op::Min, {Terms(Op::Max, {whole, limits.least}), limits.most}};
}

Terms decoded(const Terms& carried, const StoredFormat& format) {
    const auto fields = float8Of(format.type);
    if (!fields)
        return format.scale ? (carried + format.scale->zero) * format.scale->step() : carried;
    const int fractions = 1 << fields->fractionBits;
    const Terms code(Op::Remainder, {carried, 128});
    const Terms exponent(Op::Max, {Terms(Op::Floor, {code / fractions}), 1});
    const Terms magnitude =
        (code - (exponent - 1) * fractions) * twoTo(exponent - (fields->bias + fields->fractionBits));
    return Terms(Op::Select,
                 {Terms(Op::Greater, {code, static_cast<double>(fields->largestCode)}), std::nan(""), magnitude}) *
           Terms(Op::Select, {Terms(Op::Less, {carried, 128}), 1, -1});
}

Terms valueOf(const Argument& argument, const Parameter& parameter) {
    assert(parameter.type);
    if (!argument.numbers.empty())
        return argument.numbers.front().value;
    return loadScalar(*parameter.type, std::as_bytes(std::span(argument.bytes)).data());
}

Terms termsOf(const Extent& extent, const LaunchStep& launch, const KernelSignature& signature,
              std::span<const JobBuffer> buffers) {
    const auto operand = [&](std::size_t i) { return termsOf(extent.operands[i], launch, signature, buffers); };
    switch (extent.op) {
    case Extent::Op::Number: return static_cast<double>(extent.value);
    // A size may be whole only to within a rounding error, which a division must not see.
    case Extent::Op::Grid: return {Op::Round, {launch.grid[extent.value]}};
    case Extent::Op::Block: return {Op::Round, {launch.block[extent.value]}};
    case Extent::Op::Parameter:
        return {Op::Round, {valueOf(launch.arguments[extent.value], signature.parameters[extent.value])}};
    case Extent::Op::Axis:
        return static_cast<double>(
            buffers[launch.arguments[extent.value].addresses.at(0).buffer].shape.at(extent.operands[0].value));
    case Extent::Op::Add: return operand(0) + operand(1);
    case Extent::Op::Subtract: return operand(0) - operand(1);
    case Extent::Op::Multiply: return operand(0) * operand(1);
    case Extent::Op::Divide: return (operand(0) - Terms(Op::Remainder, {operand(0), operand(1)})) / operand(1);
    case Extent::Op::Min: return {Op::Min, {operand(0), operand(1)}};
    case Extent::Op::Max: break;
    }
    return {Op::Max, {operand(0), operand(1)}};
}

/// `ns::step<float>` is followed by `ns::NAME<float>`.
std::string nameOf(const FollowingKernel& follower, std::string_view kernel) {
    const std::size_t arguments = std::min(kernel.find('<'), kernel.size());
    const std::size_t scope = kernel.substr(0, arguments).rfind(':') + 1;
    return std::string(kernel.substr(0, scope)) + follower.name + std::string(kernel.substr(arguments));
}

class StepChanger {
public:
    StepChanger(Job& job, const LaunchChange& change, const SourceModel& source)
        : m_declared(job.buffers), m_change(change), m_source(source) {
        for (const ReadStep* read : actionsOf<ReadStep>(job.steps))
            if (auto& formats = m_reads[read->variable].formats; std::ranges::count(formats, formatOf(*read)) == 0)
                formats.push_back(formatOf(*read));
        for (auto& [variable, read] : m_reads)
            if (read.formats.size() > 1)
                read.lastFormat = job.variableCount++;
    }

    void change(std::vector<Step>& steps) {
        for (auto step = steps.begin(); step != steps.end(); ++step) {
            std::visit([this](auto& action) { change(action); }, step->action);
            if (auto* launch = std::get_if<LaunchStep>(&step->action))
                if (std::optional<LaunchStep> follower = reshape(*launch))
                    step = steps.insert(step + 1, {std::move(*follower), step->where});
            if (const auto* read = std::get_if<ReadStep>(&step->action); read && m_reads[read->variable].lastFormat)
                step = steps.insert(step + 1, {noteFormatOf(*read), step->where});
        }
    }

private:
    /// What the `read` steps of one variable give it.
    struct Reads {
        std::vector<const StoredFormat*> formats; ///< Null for a buffer that is as declared.
        std::optional<std::uint32_t> lastFormat;  ///< If there are several, a variable that says which it holds.
    };

    [[nodiscard]] const StoredFormat* formatOf(const ReadStep& read) const {
        return m_change.formatOf(m_declared[read.buffer].name);
    }

    /// An empty repeat leaves its index at one less than its count.
    [[nodiscard]] RepeatStep noteFormatOf(const ReadStep& step) const {
        const Reads& reads = m_reads.at(step.variable);
        const auto position = std::ranges::find(reads.formats, formatOf(step)) - reads.formats.begin();
        return {Expression::constant(static_cast<double>(position + 1)), reads.lastFormat};
    }

    void change(SwapStep&) {}
    void change(CopyStep&) {}

    void change(RepeatStep& repeat) {
        decodeReads(repeat.count);
        change(repeat.steps);
    }

    void change(ReadStep& read) { decodeReads(read.element); }

    void change(FillStep& fill) {
        decodeReads(fill.value);
        const JobBuffer& buffer = m_declared[fill.buffer];
        const StoredFormat* format = m_change.formatOf(buffer.name);
        if (!format)
            return;
        if (fill.value.varies()) {
            fill.value.terms = encoded(fill.value, *format).all;
        } else if (const double value = evaluate(fill.value); fits(buffer.type, value)) {
            std::array<std::byte, 8> element{};
            storeScalar(buffer.type, value, element.data());
            fill.value.terms = Terms(encode(loadScalar(buffer.type, element.data()), buffer.type, *format)).all;
        }
    }

    void change(LaunchStep& launch) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            decodeReads(launch.grid[axis]);
            decodeReads(launch.block[axis]);
        }
        decodeReads(launch.sharedBytes);
        for (Argument& argument : launch.arguments) {
            for (Argument::Number& number : argument.numbers)
                decodeReads(number.value);
            for (Argument::Address& address : argument.addresses)
                decodeReads(address.element);
        }
    }

    /// Gives the launch that is to follow this one, if any.
    std::optional<LaunchStep> reshape(LaunchStep& launch) const {
        const auto shape = std::ranges::find_if(m_change.shapes, [&](const ShapeChange& one) {
            return m_source.functions[one.kernel].isKernelNamed(launch.kernel);
        });
        if (shape == m_change.shapes.end())
            return std::nullopt;
        const KernelSignature& signature = *std::ranges::find(m_source.kernels, launch.kernel, &KernelSignature::name);
        const LaunchStep old = launch;
        const auto expressionOf = [&](const Extent& extent, const Location& where) {
            return Expression{termsOf(extent, old, signature, m_declared).all, {}, where};
        };
        for (std::size_t axis = 0; axis < 3; ++axis) {
            launch.grid[axis] = expressionOf(shape->grid[axis], old.grid[axis].where);
            launch.block[axis] = expressionOf(shape->block[axis], old.block[axis].where);
        }
        for (const AddedParameter& added : shape->parameters | std::views::reverse)
            launch.arguments.insert(launch.arguments.begin(),
                                    {.bytes = std::vector<std::uint8_t>(sizeOf(ScalarType::I32)),
                                     .numbers = {{.value = expressionOf(added.value, old.grid[0].where)}}});
        if (!shape->follower)
            return std::nullopt;
        return LaunchStep{nameOf(*shape->follower, old.kernel), old.grid, old.block, {}, launch.arguments};
    }

    /// A `read` gives its variable what the carrier holds, so each use of that turns it into a value.
    void decodeReads(Expression& expression) const {
        std::vector<Expression::Term> terms;
        for (const Expression::Term& term : expression.terms) {
            const auto read = term.op == Op::Variable ? m_reads.find(term.variable) : m_reads.end();
            if (read == m_reads.end())
                terms.push_back(term);
            else
                std::ranges::copy(valueRead(term.variable, read->second).all, std::back_inserter(terms));
        }
        expression.terms = std::move(terms);
    }

    static Terms valueRead(std::uint32_t variable, const Reads& reads, std::size_t first = 0) {
        const Terms carried = Terms::variable(variable);
        Terms value = reads.formats[first] ? decoded(carried, *reads.formats[first]) : carried;
        if (first + 1 == reads.formats.size())
            return value;
        const Terms isLast(Op::Equal, {Terms::variable(*reads.lastFormat), static_cast<double>(first)});
        return {Op::Select, {isLast, value, valueRead(variable, reads, first + 1)}};
    }

    const std::vector<JobBuffer>& m_declared;
    const LaunchChange& m_change;
    const SourceModel& m_source;
    std::map<std::uint32_t, Reads> m_reads;
};

} // namespace

Job changedJob(Job job, const LaunchChange& change, const SourceModel& source) {
    if (change.empty())
        return job;
    StepChanger(job, change, source).change(job.steps);
    for (JobBuffer& buffer : job.buffers) {
        const StoredFormat* format = change.formatOf(buffer.name);
        if (!format)
            continue;
        assert(!buffer.structs);
        if (!buffer.initial && encode(0, buffer.type, *format) != 0)
            buffer.initial = {buffer.type, Shape(buffer.shape.size(), 1), Blob(std::string(sizeOf(buffer.type), '\0'))};
        if (buffer.initial)
            buffer.initial = toStored(*buffer.initial, *format);
        buffer.type = carrierOf(format->type);
    }
    return job;
}

std::vector<std::string> addedKernels(const LaunchChange& change, const SourceModel& source) {
    std::vector<std::string> names;
    for (const ShapeChange& shape : change.shapes)
        for (const std::string& kernel : source.functions[shape.kernel].kernel->names)
            if (shape.follower)
                names.push_back(nameOf(*shape.follower, kernel));
    return names;
}

std::map<std::string, Array> declaredOutputs(std::map<std::string, Array> outputs, const LaunchChange& change,
                                             const Job& declared) {
    for (auto& [name, output] : outputs)
        if (const StoredFormat* format = change.formatOf(name))
            output = toDeclared(output, *format, declared.bufferNamed(name).type);
    return outputs;
}

std::vector<std::uint64_t> conversionBytes(const LaunchChange& change, const Job& declared) {
    std::vector<std::uint64_t> bytes;
    for (const JobBuffer& buffer : declared.buffers)
        if (const StoredFormat* format = change.formatOf(buffer.name))
            bytes.insert(bytes.end(), (buffer.initial ? 1 : 0) + (buffer.output ? 1 : 0),
                         elementCount(buffer.shape) * (sizeOf(buffer.type) + sizeOf(carrierOf(format->type))));
    return bytes;
}

} // namespace leeway
