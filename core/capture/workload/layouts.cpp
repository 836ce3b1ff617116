#include "core/capture/workload/layouts.h"

#include "core/capture/workload/strides.h"
#include "core/workload/struct_fields.h"

#include <algorithm>
#include <numeric>

namespace leeway::capture {

namespace {

/// Buffers that are copied to each other.
struct Family {
    std::vector<const History::Use*> uses;
    std::uint64_t offsetDivisor = 0;
    std::uint64_t pitchBytes = 0;
    std::uint64_t sizeBytes = 0;
    std::optional<Launched::TextureObject> texture;
};

std::vector<BufferId> eldestOfEach(const History& history) {
    std::vector<BufferId> eldest(history.buffers.size());
    std::iota(eldest.begin(), eldest.end(), 0);
    for (const Action& action : history.actions) {
        if (action.kind != Action::Kind::Copy || eldest[action.buffers[0]] == eldest[action.buffers[1]])
            continue;
        const BufferId one = eldest[action.buffers[0]];
        const BufferId other = eldest[action.buffers[1]];
        std::ranges::replace(eldest, BufferId{std::max(one, other)}, BufferId{std::min(one, other)});
    }
    return eldest;
}

Layout layoutOfTexels(const Launched::TextureObject& object) {
    const Texture& texture = object.texture;
    Layout layout{object.type, {}, sizeOf(object.type)};
    for (std::size_t axis = std::max(texture.dimensions + texture.layered, 1U); axis-- > 0;)
        layout.shape.push_back(texture.extents[axis]);
    if (texture.channels > 1)
        layout.shape.push_back(texture.channels);
    return layout;
}

/// The size of what a pointer points at, or 0 if that is not known.
std::uint64_t unitBytesOf(const Parameter& pointer) {
    if (const Parameter* pointee = pointeeOf(pointer))
        return pointee->sizeBytes;
    return pointer.type ? sizeOf(*pointer.type) : 0;
}

Layout layoutOfFamily(const Family& family, const SourceModel& model) {
    if (family.texture)
        return layoutOfTexels(*family.texture);
    // A `char*` may point at anything, so the first other pointer decides, if its elements fit the offsets.
    const Parameter* typed = nullptr;
    for (const History::Use* use : family.uses) {
        const Parameter& pointer = use->pointer;
        const std::uint64_t elementBytes = pointer.type ? sizeOf(*pointer.type) : unitBytesOf(pointer);
        if (elementBytes != 0 && family.offsetDivisor % elementBytes == 0 && (!typed || unitBytesOf(*typed) == 1))
            typed = &pointer;
    }
    Layout layout;
    if (typed && typed->type)
        layout = {*typed->type, {}, sizeOf(*typed->type)};
    else if (typed)
        layout = {ScalarType::U8, pointeeOf(*typed)->structNames.front(), unitBytesOf(*typed)};

    std::uint64_t unitBytes = typed ? unitBytesOf(*typed) : 1;
    if (family.sizeBytes % unitBytes != 0)
        unitBytes = layout.elementBytes;
    const std::uint64_t count = (family.sizeBytes + unitBytes - 1) / unitBytes;
    if (family.pitchBytes != 0 && family.pitchBytes % unitBytes == 0)
        layout.shape = {family.sizeBytes / family.pitchBytes, family.pitchBytes / unitBytes};
    for (const History::Use* use : family.uses)
        if (layout.shape.empty() && unitBytesOf(use->pointer) == unitBytes)
            layout.shape = extentsSeenIn(*use, count, model);
    if (layout.shape.empty())
        layout.shape = {count};
    if (unitBytes != layout.elementBytes)
        layout.shape.push_back(unitBytes / layout.elementBytes);
    return layout;
}

/// Buffers that take turns at one pointer can be swapped only if they have one shape: that with the most axes.
void shareShapes(const std::map<BufferId, Family>& families, std::vector<Layout>& layouts) {
    std::map<std::tuple<std::string, std::uint64_t, ScalarType, std::string>, Shape> shapes;
    for (const bool isTaking : {false, true}) {
        for (const auto& [eldest, family] : families) {
            Layout& layout = layouts[eldest];
            for (const History::Use* use : family.texture ? decltype(family.uses)() : family.uses) {
                Shape& shared = shapes[{use->place, elementCount(layout.shape), layout.type, layout.structName}];
                if (isTaking)
                    layout.shape = shared.size() > layout.shape.size() ? shared : layout.shape;
                else if (layout.shape.size() > shared.size())
                    shared = layout.shape;
            }
        }
    }
}

} // namespace

std::vector<Layout> layoutsOf(const History& history, const SourceModel& model) {
    const std::vector<BufferId> eldest = eldestOfEach(history);
    std::map<BufferId, Family> families;
    for (BufferId id = 0; id < eldest.size(); ++id) {
        const History::Buffer& buffer = history.buffers[id];
        Family& family = families[eldest[id]];
        // A variable must have its own type.
        for (const History::Use& use : buffer.uses)
            family.uses.insert(use.place == buffer.symbol ? family.uses.begin() : family.uses.end(), &use);
        family.offsetDivisor = std::gcd(family.offsetDivisor, buffer.offsetDivisor);
        family.pitchBytes = std::max(family.pitchBytes, buffer.allocation.pitchBytes);
        family.sizeBytes = buffer.allocation.sizeBytes;
        if (buffer.texture && (!family.texture || buffer.texture->texture.dimensions > 0))
            family.texture = buffer.texture;
    }
    std::vector<Layout> layouts(eldest.size());
    for (const auto& [id, family] : families)
        layouts[id] = layoutOfFamily(family, model);
    shareShapes(families, layouts);
    for (BufferId id = 0; id < eldest.size(); ++id)
        layouts[id] = layouts[eldest[id]];
    return layouts;
}

bool needsReinterpreting(const Layout& layout, const Parameter& pointer) {
    if (const Parameter* pointee = pointeeOf(pointer); pointee && !layout.structName.empty())
        return pointee->structNames.front() != layout.structName;
    if (!pointer.type || pointer.type == ScalarType::I8)
        return false;
    const bool areIntegers = !isFloat(*pointer.type) && !isFloat(layout.type);
    return !layout.structName.empty() ||
           (areIntegers ? sizeOf(*pointer.type) != sizeOf(layout.type) : pointer.type != layout.type);
}

} // namespace leeway::capture
