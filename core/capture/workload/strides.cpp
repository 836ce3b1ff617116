#include "core/capture/workload/strides.h"

#include "core/source/indices.h"

#include <algorithm>
#include <set>

namespace leeway::capture {

namespace {

/// So few elements in a row are a pixel's channels.
constexpr std::int64_t mostChannels = 4;
constexpr int deepestCall = 3;

/// What the names in a kernel's indices were in one launch.
class LaunchValues {
public:
    LaunchValues(const History::Use& use, const SourceModel& model) : m_shape(use.launch->shape) {
        const std::vector<Parameter>& parameters = model.kernels[use.kernel].parameters;
        for (std::size_t index = 0; index < parameters.size(); ++index) {
            const auto bytes = std::as_bytes(std::span(use.launch->arguments[index]));
            for (const Slot& slot : slotsOf(parameters[index]))
                if (const auto type = slot.parameter->type;
                    slot.parameter->kind == Parameter::Kind::Scalar && type && !isFloat(*type))
                    if (const double value = loadScalar(*type, &bytes[slot.offsetBytes]); std::abs(value) < 0x1p31)
                        m_integers[slot.path] = static_cast<std::int64_t>(value);
        }
    }

    [[nodiscard]] const std::map<std::string, std::int64_t>& integers() const { return m_integers; }
    [[nodiscard]] bool hasInteger(std::int64_t value) const {
        return std::ranges::count(std::views::values(m_integers), value) != 0;
    }

    /// The polynomial with the arguments and the block's size put in.
    [[nodiscard]] Polynomial fill(Polynomial index, const Syntax& syntax) const {
        std::map<Atom, std::int64_t> known{{Atom::builtIn("blockDim.x"), m_shape.block.x},
                                           {Atom::builtIn("blockDim.y"), m_shape.block.y},
                                           {Atom::builtIn("blockDim.z"), m_shape.block.z}};
        std::ignore = index.mentions([&](const Atom& atom) {
            if (atom.kind == Atom::Kind::Name && syntax.names[*atom.name].storage == Syntax::Name::Storage::Parameter)
                if (const auto found = m_integers.find(syntax.names[*atom.name].text + atom.text);
                    found != m_integers.end())
                    known[atom] = found->second;
            return false;
        });
        for (const auto& [atom, value] : known)
            index = index.with(atom, value);
        return index;
    }

private:
    const LaunchShape& m_shape;
    std::map<std::string, std::int64_t> m_integers;
};

/// How far an index moves with each thing that varies. A step of a block or of the grid along a row is no stride.
void addStrides(const Polynomial& written, const Polynomial& filled, std::set<std::int64_t>& strides) {
    const auto isArgument = [](const Atom& atom) { return atom.kind == Atom::Kind::Name; };
    const auto isBuiltIn = [](const Atom& atom) { return atom.kind == Atom::Kind::BuiltIn; };
    for (const Polynomial::Term& term : filled.terms()) {
        if (term.factors.size() != 1)
            continue;
        const Atom& atom = term.factors.front();
        const Polynomial slope = written.slope(atom).value_or(0);
        if (slope.mentions(isBuiltIn) || atom.text.starts_with("gridDim"))
            continue;
        if (atom.text.starts_with("blockIdx")) {
            const Polynomial ofThread = written.slope(Atom::builtIn("threadIdx" + atom.text.substr(8))).value_or(0);
            if (ofThread != 0 && (ofThread != 1 || !slope.mentions(isArgument)))
                continue;
        }
        strides.insert(std::abs(term.coefficient));
    }
}

/// The indices of a function's places behind one of its pointer parameters, also in the helpers that it gives that to.
std::vector<Polynomial> indicesBehind(NameId pointer, const Syntax::Instance& function, const Syntax& syntax,
                                      int depth) {
    std::vector<Polynomial> indices;
    for (const NodeId id : syntax.within(function.body)) {
        const Syntax::Node& node = syntax[id];
        const bool isPlace =
            node.kind == Syntax::Kind::Subscript || (node.kind == Syntax::Kind::Unary && node.text == "*");
        if (const auto element = isPlace ? elementAt(syntax, id) : std::nullopt; element && element->base == pointer)
            indices.push_back(element->index);
        if (!node.callee || depth == deepestCall)
            continue;
        const Syntax::Instance& helper = syntax.instances[*node.callee];
        const std::span arguments = std::span(node.children).subspan(helper.isMethod && !node.children.empty());
        const std::size_t count = std::min(arguments.size(), helper.parameters.size());
        for (std::size_t given = 0; given < count; ++given) {
            const auto start =
                syntax[arguments[given]].type.isPointer() ? elementBehind(syntax, arguments[given]) : std::nullopt;
            if (!start || start->base != pointer)
                continue;
            for (Polynomial index : indicesBehind(helper.parameters[given], helper, syntax, depth + 1)) {
                for (std::size_t other = 0; other < count; ++other)
                    if (syntax[arguments[other]].type.isInteger())
                        index = index.with({.kind = Atom::Kind::Name, .name = helper.parameters[other]},
                                           valueOf(syntax, arguments[other]));
                indices.push_back(start->index + index);
            }
        }
    }
    return indices;
}

Shape fromIndexing(const History::Use& use, std::int64_t count, const LaunchValues& values, const Syntax& syntax) {
    const Syntax::Instance& kernel = syntax.instances[syntax.kernels[use.kernel]];
    std::set<std::int64_t> strides;
    for (const Polynomial& index : indicesBehind(kernel.parameters[*use.parameter], kernel, syntax, 0))
        addStrides(index, values.fill(index, syntax), strides);
    Shape extents;
    std::int64_t inner = 1;
    for (const std::int64_t stride : strides) {
        // A multiple of a row may be the step of a tile, and is a plane only if the kernel is told how many rows it
        // has.
        const bool isAxis = inner <= mostChannels || values.hasInteger(stride / inner);
        if (stride > inner && stride < count && count % stride == 0 && stride % inner == 0 && isAxis &&
            extents.size() < 3) {
            extents.insert(extents.begin(), stride / inner);
            inner = stride;
        }
    }
    if (!extents.empty())
        extents.insert(extents.begin(), count / inner);
    return extents;
}

/// The rows and columns that arguments give, or else that the grid covers with less than a block to spare.
Shape fromLaunch(const LaunchShape& shape, std::int64_t count, const LaunchValues& values) {
    const std::int64_t columns = std::int64_t{shape.grid.x} * shape.block.x;
    const std::int64_t rows = std::int64_t{shape.grid.y} * shape.block.y;
    if (rows == 1)
        return {};
    std::optional<std::int64_t> best;
    const auto consider = [&](std::int64_t width) {
        if (width > 1 && width < count && count % width == 0 &&
            (!best ||
             std::abs(width * rows - count / width * columns) < std::abs(*best * rows - count / *best * columns)))
            best = width;
    };
    for (const auto& [name, width] : values.integers())
        if (width > 0 && (values.hasInteger(count / width) || (width <= columns && width > columns - shape.block.x)))
            consider(width);
    for (std::int64_t width = columns; !best && width > columns - shape.block.x; --width)
        if (count / width <= rows && count / width > rows - shape.block.y)
            consider(width);
    return best ? Shape{static_cast<std::uint64_t>(count / *best), static_cast<std::uint64_t>(*best)} : Shape{};
}

} // namespace

Shape extentsSeenIn(const History::Use& use, std::uint64_t count, const SourceModel& model) {
    if (!use.launch)
        return {};
    const LaunchValues values(use, model);
    const auto elements = static_cast<std::int64_t>(count);
    const Shape indexed = model.syntax && use.parameter ? fromIndexing(use, elements, values, *model.syntax) : Shape{};
    return indexed.empty() ? fromLaunch(use.launch->shape, elements, values) : indexed;
}

} // namespace leeway::capture
