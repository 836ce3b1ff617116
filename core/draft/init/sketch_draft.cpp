#include "core/draft/init/guesses.h"
#include "core/workload/struct_fields.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::draft {

namespace {

using Data = Sketch::Data;

/// Turns a sketch into a draft, with only the params that something uses.
class SketchWriter {
public:
    SketchWriter(const Sketch& sketch, const Subject& subject) : m_sketch(sketch), m_subject(subject) {}

    Draft write() {
        Draft draft;
        for (const SketchedBuffer& buffer : m_sketch.buffers)
            draft.buffers.push_back(bufferOf(buffer));
        draft.steps.push_back({launch()});
        for (const SketchedParam& param : m_sketch.params) {
            if (!m_used.contains(param.name))
                continue;
            const bool isTamed = param.isReal && !param.hostValue && m_sketch.reals != Data::Varied;
            const double value = !isTamed ? param.value : m_sketch.reals == Data::Narrow ? 1 : 0.01;
            const bool isFloat = static_cast<float>(value) == value;
            draft.params.push_back({param.name,
                                    !param.isReal ? Value(static_cast<std::int64_t>(value))
                                    : isFloat     ? Value(static_cast<float>(value))
                                                  : Value(value),
                                    {.guess = param.guess}});
            if (param.timingValue)
                draft.timing.push_back(
                    {param.name,
                     static_cast<std::int64_t>(*param.timingValue),
                     {.guess = param.timingValue == param.hostValue ? "" : "enough to fill a card"}});
        }
        return draft;
    }

private:
    Value use(const Polynomial& size) {
        for (const std::string& name : paramsIn(size))
            m_used.insert(name);
        return written(size);
    }

    [[nodiscard]] const Input* numberAt(const Atom& atom) const {
        const auto found = std::ranges::find_if(m_sketch.inputs, [&](const Input& input) {
            return input.atom == atom && input.kind < Input::Kind::Pointer;
        });
        return found == m_sketch.inputs.end() ? nullptr : &*found;
    }

    /// The data of a buffer, or of one field of it, and why.
    std::pair<Initialiser, std::string> dataOf(const SketchedBuffer& buffer, const std::string& field, ScalarType type,
                                               bool isTruth) {
        Atom atom = buffer.input.atom;
        atom.text += field.empty() ? "" : '.' + field;
        if (const Input* number = buffer.input.symbol ? numberAt(atom) : nullptr)
            return {Fill{use(number->value)}, ""};
        if (!buffer.isRead)
            return {Zeros{}, ""};
        if (isFloat(type))
            return {m_sketch.reals == Data::Varied   ? Uniform{0, 1}
                    : m_sketch.reals == Data::Narrow ? Uniform{0.5, 1.5}
                                                     : Uniform{0.01, 0.02},
                    "random data"};
        if (m_sketch.integers == Data::Flat)
            return {Zeros{}, "other integers made the kernel fail"};
        const auto range = buffer.ranges.find(field);
        if (range == buffer.ranges.end())
            return {Uniform{0, isTruth || m_sketch.integers == Data::Narrow ? 2
                               : type == ScalarType::U8                     ? 256
                                                                            : 100},
                    "random data"};
        const Polynomial& limit = range->second.limit;
        if (range->second.use == IntegerRange::Use::Count)
            return {Uniform{1, use(limit)}, "counts for a loop"};
        if (range->second.use == IntegerRange::Use::Index)
            return {Uniform{0, use(limit)}, "indices that stay in range"};
        std::ignore = use(limit);
        return {Computed{std::get<std::string>(written(operate("min", {paramNamed("i") * 4, limit - 1})).held)},
                "where each row starts, with four in a row"};
    }

    Buffer bufferOf(const SketchedBuffer& sketched) {
        Buffer buffer{.name = sketched.input.name,
                      .type = sketched.type,
                      .symbol = sketched.input.symbol ? sketched.input.symbol->pointer.name : "",
                      .output = sketched.isOutput,
                      .matchNonFinite = sketched.isOutput && sketched.matchesNonFinite,
                      .shapeNote = {.guess = sketched.shapeGuess}};
        for (const Polynomial& extent : sketched.shape)
            buffer.shape.push_back(use(extent));
        if (sketched.structType) {
            buffer.structName = sketched.structType->structNames.back();
            for (const StructLayout::Field& field : layoutOf(*sketched.structType).fields)
                if (auto [data, reason] = dataOf(sketched, field.name, field.type, field.type == ScalarType::U8);
                    !std::holds_alternative<Zeros>(data))
                    buffer.fields.push_back({.path = field.name, .initialiser = data, .note = {.guess = reason}});
            return buffer;
        }
        const Parameter& pointer = *sketched.input.parameter;
        const bool isTruth = pointer.typeName.find("bool") != std::string::npos;
        std::tie(buffer.initialiser, buffer.initialiserNote.guess) = dataOf(sketched, "", sketched.type, isTruth);
        if (!pointer.type && !sketched.texture)
            buffer.typeNote.guess = fmt::format("the parameter is '{}'", pointer.typeName);
        return buffer;
    }

    Argument argumentOf(const Parameter& parameter, const Atom& atom) {
        if (parameter.kind == Parameter::Kind::Struct) {
            Members members;
            for (const Parameter& member : parameter.members) {
                // What is left out is zero.
                if (member.kind == Parameter::Kind::Array &&
                    (member.members.empty() || member.members.front().kind != Parameter::Kind::Scalar))
                    continue;
                Atom inner = atom;
                inner.text += '.' + member.name;
                members.items.push_back(argumentOf(member, inner));
                members.items.back().field = member.name;
            }
            return {std::move(members)};
        }
        if (parameter.kind == Parameter::Kind::Array)
            return listFor(parameter);
        if (const Input* number = numberAt(atom))
            return {use(number->value)};
        const SketchedBuffer& buffer =
            *std::ranges::find(m_sketch.buffers, atom, [](const SketchedBuffer& each) { return each.input.atom; });
        if (buffer.texture)
            return {TextureOf{buffer.input.name, *buffer.texture}};
        if (buffer.margin == 0)
            return {Pointer{buffer.input.name}};
        return {Pointer{buffer.input.name, use(buffer.margin)}, {}, {.guess = "the kernel reaches before the pointer"}};
    }

    static Argument listFor(const Parameter& array) {
        constexpr std::uint32_t mostListed = 256;
        Members list;
        const Parameter& element = array.members.front();
        list.items.assign(std::min(array.sizeBytes / element.sizeBytes, mostListed),
                          {isFloat(*element.type) ? Value(0.5) : Value(1)});
        return {std::move(list), {}, {.guess = "any values"}};
    }

    Launch launch() {
        Launch launch{.kernel = m_subject.kernel.name,
                      .gridNote = m_sketch.gridNote,
                      .blockNote = m_sketch.blockNote,
                      .sharedNote = m_sketch.sharedNote};
        std::size_t axes = 3;
        while (axes > 1 && m_sketch.grid[axes - 1] == 1 && m_sketch.block[axes - 1] == 1)
            --axes;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            launch.grid.push_back(use(m_sketch.grid[axis]));
            launch.block.emplace_back(m_sketch.block[axis]);
        }
        if (m_sketch.sharedBytes)
            launch.sharedBytes = use(*m_sketch.sharedBytes);
        const std::vector<Parameter>& parameters = m_subject.source.kernels.front().parameters;
        for (std::size_t position = 0; position < parameters.size(); ++position)
            launch.arguments.push_back(argumentOf(parameters[position], atomOfParameter(m_subject, position)));
        return launch;
    }

    const Sketch& m_sketch;
    const Subject& m_subject;
    std::set<std::string> m_used;
};

} // namespace

Draft draftOf(const Sketch& sketch, const Subject& subject) {
    return SketchWriter(sketch, subject).write();
}

} // namespace leeway::draft
