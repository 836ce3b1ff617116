#include "core/job/step_walker.h"
#include "core/support/suggest.h"
#include "core/workload/binding.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

// CUDA's limits on every card from sm_75 on.
constexpr std::array<std::uint64_t, 3> largestGrid{INT32_MAX, 65535, 65535};
constexpr std::array<std::uint64_t, 3> largestBlock{1024, 1024, 64};
constexpr std::uint64_t mostBlockThreads = 1024;

/// As the workload gives it, without the size of a struct.
Shape declaredShapeOf(const JobBuffer& buffer) {
    return {buffer.shape.begin(), buffer.shape.end() - (buffer.structs ? 1 : 0)};
}

/// The position of a field in its buffer's layout.
Result<std::optional<std::uint32_t>> fieldToRead(const ReadSpec& read, const JobBuffer& buffer, const Location& where) {
    if (!buffer.structs && !read.field.empty())
        return badInput(where, fmt::format("'read' names a field, but '{}' holds {}", buffer.name, buffer.typeName()));
    if (!buffer.structs)
        return std::nullopt;
    std::vector<std::string> known;
    for (const StructLayout::Field& field : buffer.structs->fields) {
        if (field.name == read.field)
            return known.size();
        known.push_back(field.name);
    }
    return badInput(where,
                    read.field.empty() ? fmt::format("'{}' holds structs, so 'read' needs a 'field'", buffer.name)
                                       : fmt::format("'{}' has no field '{}' to read", buffer.name, read.field),
                    suggestName(read.field, known));
}

class StepBinder {
public:
    explicit StepBinder(const Binding& binding) : m_binding(binding) {}

    [[nodiscard]] Result<std::vector<Step>> bindAll(std::span<const StepSpec> specs) const {
        std::vector<Step> steps;
        steps.reserve(specs.size());
        for (const StepSpec& spec : specs) {
            const auto bindAction = [&](const auto& action) { return bind(action, spec.where); };
            steps.push_back({LEEWAY_TRY(std::visit(bindAction, spec.action)), spec.where});
        }
        return steps;
    }

private:
    using Action = decltype(Step::action);

    [[nodiscard]] Expression fold(const Formula& formula) const { return foldParams(formula, m_binding.params); }

    /// Returns the product of the extents that are constant.
    Result<std::uint64_t> bindExtents(std::span<const Formula> formulas, std::string_view name,
                                      const std::array<std::uint64_t, 3>& largest,
                                      std::array<Expression, 3>& extents) const {
        std::uint64_t product = 1;
        extents.fill(fold(Formula::literal({1}, formulas.front().where())));
        for (std::size_t axis = 0; axis < formulas.size(); ++axis) {
            const std::string subject = fmt::format("the {}'s {}", name, "xyz"[axis]);
            product *= LEEWAY_TRY(countOf(formulas[axis], m_binding.params, subject, {1, largest[axis]})).value_or(1);
            extents[axis] = fold(formulas[axis]);
        }
        return product;
    }

    [[nodiscard]] Result<Action> bind(const LaunchSpec& spec, const Location& where) const {
        const auto kernel = std::ranges::find(m_binding.kernels, spec.kernel, &KernelSignature::name);
        if (kernel == m_binding.kernels.end()) {
            std::vector<std::string> known;
            known.reserve(m_binding.kernels.size());
            for (const KernelSignature& each : m_binding.kernels)
                known.push_back(each.name);
            return badInput(where, fmt::format("unknown kernel '{}'", spec.kernel), suggestName(spec.kernel, known));
        }
        LaunchStep launch{.kernel = spec.kernel, .sharedBytes = fold(spec.sharedBytes)};
        LEEWAY_TRY(bindExtents(spec.grid, "grid", largestGrid, launch.grid));
        const std::uint64_t threads = LEEWAY_TRY(bindExtents(spec.block, "block", largestBlock, launch.block));
        if (threads > mostBlockThreads)
            return badInput(spec.block.front().where(),
                            fmt::format("the block has {} threads, and CUDA allows {}", threads, mostBlockThreads));
        LEEWAY_TRY(countOf(spec.sharedBytes, m_binding.params, "'shared_bytes'", {.most = INT32_MAX}));
        launch.arguments = LEEWAY_TRY(bindArguments(spec, *kernel, m_binding));
        return launch;
    }

    /// Steps that never run are left out unchecked: the params that skip them may well give them an empty grid.
    [[nodiscard]] Result<Action> bind(const RepeatSpec& spec, const Location&) const {
        const std::uint64_t count =
            LEEWAY_TRY(countOf(spec.count, m_binding.params, "'repeat'", {.most = maxExecutedSteps})).value_or(1);
        RepeatStep repeat{fold(spec.count), spec.indexVariable, {}};
        if (count > 0)
            repeat.steps = LEEWAY_TRY(bindAll(spec.steps));
        return repeat;
    }

    [[nodiscard]] Failure unlike(std::string_view step, BufferIndex first, BufferIndex second, std::string_view needs,
                                 const Location& where) const {
        const auto describe = [&](BufferIndex index) {
            const JobBuffer& buffer = m_binding.buffers[index];
            return fmt::format("'{}' is {} {}", buffer.name, buffer.typeName(), describeShape(declaredShapeOf(buffer)));
        };
        return badInput(where, fmt::format("'{}' needs buffers of one type and {}, but {} and {}", step, needs,
                                           describe(first), describe(second)));
    }

    [[nodiscard]] Result<Action> bind(const SwapStep& swap, const Location& where) const {
        const JobBuffer& first = m_binding.buffers[swap.first];
        const JobBuffer& second = m_binding.buffers[swap.second];
        if (swap.first == swap.second)
            return badInput(where, fmt::format("'swap' names '{}' twice", first.name));
        if (first.typeName() != second.typeName() || first.shape != second.shape)
            return unlike("swap", swap.first, swap.second, "shape", where);
        if (!first.symbol.empty() || !second.symbol.empty())
            return badInput(where,
                            fmt::format("buffer '{}' is a symbol, which cannot be swapped",
                                        first.symbol.empty() ? second.name : first.name),
                            "use a 'copy' step");
        return swap;
    }

    [[nodiscard]] Result<Action> bind(const CopyStep& copy, const Location& where) const {
        const JobBuffer& from = m_binding.buffers[copy.from];
        const JobBuffer& to = m_binding.buffers[copy.to];
        if (copy.from == copy.to)
            return badInput(where, fmt::format("'copy' names '{}' twice", from.name));
        if (from.typeName() != to.typeName() || elementCount(from.shape) != elementCount(to.shape))
            return unlike("copy", copy.from, copy.to, "size", where);
        return copy;
    }

    [[nodiscard]] Result<Action> bind(const FillSpec& fill, const Location& where) const {
        const JobBuffer& buffer = m_binding.buffers[fill.buffer];
        const std::optional<Number> value = constantOf(fill.value, m_binding.params);
        if (buffer.structs && (!value || value->real != 0))
            return badInput(where, fmt::format("'{}' holds structs, so 'fill' can only set it to 0", buffer.name),
                            "give another buffer those fields, and 'copy' it");
        if (value) {
            std::array<std::byte, 8> element{};
            LEEWAY_TRY(storeValueOf(fill.value, *value, buffer.type, element.data(),
                                    fmt::format("the value for '{}'", buffer.name)));
            if (value->exact && !isFloat(buffer.type) && *value->exact != static_cast<WideInteger>(value->real))
                return badInput(where,
                                fmt::format("a 'fill' step is exact to 53 bits, and {} needs more", toString(*value)),
                                "give another buffer that value as its 'fill', and 'copy' it");
        }
        return FillStep{fill.buffer, fold(fill.value)};
    }

    [[nodiscard]] Result<Action> bind(const ReadSpec& read, const Location& where) const {
        const JobBuffer& buffer = m_binding.buffers[read.buffer];
        const std::optional<std::uint32_t> field = LEEWAY_TRY(fieldToRead(read, buffer, where));
        const Shape shape = field ? shapeOfField(buffer.structs->fields[*field], buffer.shape) : buffer.shape;
        const Shape extents = read.at.size() == 1 ? Shape{elementCount(shape)} : shape;
        if (read.at.size() != extents.size())
            return badInput(where, fmt::format("'at' has {} indices, but '{}' has the shape {}", read.at.size(),
                                               buffer.name, describeShape(shape)));
        Formula flat = Formula::literal({}, where);
        flat.expression.text.clear();
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            LEEWAY_TRY(countOf(read.at[axis], m_binding.params, fmt::format("the index into '{}'", buffer.name),
                               {.most = extents[axis] - 1}));
            const Expression& index = read.at[axis].expression;
            auto& terms = flat.expression.terms;
            terms.insert(terms.end(), {{.number = static_cast<double>(extents[axis])}, {Expression::Op::Multiply}});
            terms.insert(terms.end(), index.terms.begin(), index.terms.end());
            terms.push_back({Expression::Op::Add});
            flat.expression.text += (axis > 0 ? ", " : "") + index.text;
        }
        return ReadStep{read.variable, read.buffer, fold(flat), field};
    }

    const Binding& m_binding;
};

} // namespace

Result<std::vector<Step>> bindSteps(std::span<const StepSpec> steps, const Binding& binding) {
    return StepBinder(binding).bindAll(steps);
}

} // namespace leeway
