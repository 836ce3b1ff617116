#include "core/draft/init/guesses.h"
#include "core/workload/text.h"

namespace leeway::draft {

Polynomial SketchedBuffer::elements() const {
    Polynomial count = 1;
    for (const Polynomial& extent : shape)
        count = count * extent;
    return count;
}

std::int64_t SketchedBuffer::elementBytes() const {
    return std::max<std::int64_t>(1, structType ? structType->sizeBytes : sizeOf(type));
}

Numbers Sketch::numbers() const {
    Numbers values;
    for (const SketchedParam& each : params)
        values[each.name] = each.value;
    return values;
}

SketchedParam& Sketch::param(const std::string& name) {
    return *std::ranges::find(params, name, &SketchedParam::name);
}

Polynomial Sketch::threads() const {
    return grid[0] * grid[1] * grid[2] * (block[0] * block[1] * block[2]);
}

Polynomial Sketch::bytes() const {
    Polynomial sum;
    for (const SketchedBuffer& buffer : buffers)
        sum = sum + buffer.elements() * buffer.elementBytes();
    return sum;
}

std::string Sketch::takeName(const std::string& wanted) {
    static const std::set<std::string> reserved{"i",   "i0",  "i1",  "i2",    "i3",   "pi",   "inf",
                                                "nan", "min", "max", "floor", "ceil", "sqrt", "abs"};
    std::string stem = wanted.substr(wanted.rfind(':') + 1);
    std::ranges::replace_if(stem, [](char c) { return !text::isWordCharacter(c); }, '_');
    stem = stem.empty() ? "unnamed" : reserved.contains(stem) ? stem + '_' : stem;
    std::string name = stem;
    for (int count = 2; !names.insert(name).second; ++count)
        name = stem + '_' + std::to_string(count);
    return name;
}

Atom builtInOn(std::string_view name, std::size_t axis) {
    return Atom::builtIn(std::string(name) + '.' + "xyz"[axis]);
}

Sketch sketchOf(const Subject& subject, const Approach& approach) {
    Sketch sketch;
    const HostShape host = listInputs(subject, approach, sketch);
    std::map<Atom, Polynomial> known;
    for (const Input& input : sketch.inputs)
        if (input.kind == Input::Kind::Integer || input.kind == Input::Kind::Truth)
            known[input.atom] = input.value;
    const auto findKnownUses = [&] {
        return subject.source.syntax ? findUses(*subject.source.syntax, known) : KernelUses{};
    };

    KernelUses uses = findKnownUses();
    guessParams(uses, host, approach, sketch);
    guessBlock(uses, host, subject, approach, sketch);
    for (std::size_t axis = 0; axis < 3; ++axis)
        known[builtInOn("blockDim", axis)] = sketch.block[axis];
    guessGrid(findKnownUses(), host, sketch);
    for (std::size_t axis = 0; axis < 3; ++axis)
        known[builtInOn("gridDim", axis)] = sketch.grid[axis];
    uses = findKnownUses();

    // Which bound is the least depends on the params, and how large those may be depends on the bounds.
    const Numbers first = sketch.numbers();
    guessBuffers(uses, host, subject, sketch);
    shrinkToFit(sketch);
    if (sketch.numbers() != first) {
        guessBuffers(uses, host, subject, sketch);
        shrinkToFit(sketch);
    }
    return sketch;
}

} // namespace leeway::draft
