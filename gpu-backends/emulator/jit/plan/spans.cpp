#include "gpu-backends/emulator/jit/plan/spans.h"

#include "gpu-backends/emulator/memory.h"

#include <algorithm>

namespace leeway::emulator::jit {
namespace {

using ptx::Space;

/// A generic address is taken for a global one, and any other fails its check.
Space spaceOf(const Op& op) {
    return std::max(op.space, Space::Global);
}

/// Bytes that are no further apart lie in one region, or not all in bounds.
std::int64_t widestSpan(Space space) {
    return space == Space::Global ? std::int64_t{1} << 30 : static_cast<std::int64_t>(maxSmallRegionBytes);
}

std::int64_t distanceOf(const Op& op, const Value& address, int lane, std::uint64_t origin) {
    return signedOf(address.offsets[lane] + op.immediate - origin, widthOf(address.type));
}

bool isNear(const Op& op, const Value& address, std::uint64_t origin) {
    const std::int64_t reach = widestSpan(spaceOf(op)) / 2;
    for (int lane = 0; lane < warpSize; ++lane)
        if (const std::int64_t distance = distanceOf(op, address, lane, origin); distance < -reach || distance > reach)
            return false;
    return true;
}

} // namespace

bool isContiguous(const Offsets& distances, int bytes) {
    for (int lane = 0; lane < warpSize; ++lane)
        if (distances[lane] !=
            distances[lane - lane % groupLanes] + static_cast<std::uint64_t>(lane % groupLanes * bytes))
            return false;
    return true;
}

bool Spans::canCompile(const Op& op, const Value& address) {
    const Space space = spaceOf(op);
    const auto isAligned = [&](std::uint64_t offset) {
        return (offset - address.offsets[0]) % (op.count * op.elementBytes) == 0;
    };
    return !(space == Space::Global && op.ordered) && !(space >= Space::Const && op.kind == Op::Kind::Store) &&
           std::has_single_bit(op.count) && std::ranges::all_of(address.offsets, isAligned) &&
           isNear(op, address, address.offsets[0] + op.immediate);
}

bool Spans::join(std::size_t index, const Op& op, const Value& address) {
    Span& span = m_spans[index];
    Origin& origin = m_origins[index];
    if (span.space != spaceOf(op) || origin.type != address.type || origin.root != address.node ||
        !isNear(op, address, origin.offset))
        return false;
    Span::Access access{.sizeBytes = static_cast<std::uint32_t>(op.count * op.elementBytes)};
    for (int lane = 0; lane < warpSize; ++lane)
        access.distances[lane] = static_cast<std::int32_t>(distanceOf(op, address, lane, origin.offset));
    if ((access.distances[0] - span.aligned) % std::min(span.alignment, access.sizeBytes) != 0)
        return false;
    if (span.isStore) {
        const auto isTaken = [&](std::int64_t distance) {
            return origin.storedBytes.lower_bound(distance) !=
                   origin.storedBytes.lower_bound(distance + access.sizeBytes);
        };
        if (std::ranges::any_of(access.distances, isTaken))
            return false;
        for (const std::int64_t distance : access.distances)
            for (std::uint32_t byte = 0; byte < access.sizeBytes; ++byte)
                origin.storedBytes.insert(distance + byte);
    }
    if (access.sizeBytes > span.alignment) {
        span.alignment = access.sizeBytes;
        span.aligned = access.distances[0];
    }
    const auto [least, most] = std::ranges::minmax(access.distances);
    span.lowest = std::min<std::int64_t>(span.lowest, least);
    span.end = std::max(span.end, std::int64_t{most} + access.sizeBytes);
    span.accesses.push_back(access);
    return true;
}

std::optional<Spans::Placed> Spans::place(const Op& op, const Value& address) {
    const bool isStore = op.kind == Op::Kind::Store;
    const auto countOf = [&](bool stores) {
        return std::ranges::count_if(
            m_spans, [&](const Span& span) { return span.space == spaceOf(op) && span.isStore == stores; });
    };
    if (countOf(!isStore) > 0)
        return std::nullopt;
    std::size_t index = 0;
    while (index < m_spans.size() && !join(index, op, address))
        ++index;
    if (index == m_spans.size()) {
        if (isStore && countOf(true) > 0)
            return std::nullopt;
        const std::uint64_t offset = address.offsets[0] + op.immediate;
        const NodeId origin = m_algebra.rootPlus(address, offset);
        const NodeId locate =
            m_graph.add({.role = Node::Role::Locate, .operands = {origin, noNode, noNode}, .bits = index});
        m_spans.push_back({spaceOf(op), isStore});
        m_origins.push_back({address.type, address.node, offset, locate});
        std::ignore = join(index, op, address);
    }

    Span& span = m_spans[index];
    Placed placed{m_origins[index].locate};
    for (int lane = 0; lane < warpSize; ++lane)
        placed.distances[lane] =
            span.accesses.back().distances[lane] + (span.space == Space::Local ? lane * m_localBytes : 0);
    span.needsAllLanes |= isStore && !isUniform(placed.distances) && !isContiguous(placed.distances, op.elementBytes);
    return placed;
}

} // namespace leeway::emulator::jit
