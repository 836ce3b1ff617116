#include "plugins/perforate-output/perforated_kernel.h"

#include "plugins/perforate-output/integers.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::perforating {

PerforatedKernel::PerforatedKernel(const Writer& writing, Perforation wanted)
    : writer(writing), perforation(std::move(wanted)), slicer(writer), sizes(writer) {
    const Coordinates first = coordinatesOf(writer.stores.front().place);
    for (const Store& store : writer.stores)
        if (coordinatesOf(store.place).deciding() != first.deciding())
            return;
    m_common = first;
    for (const Group& group : first.deciding())
        (void)group.value.mentions([&](const Atom& atom) {
            if (atom.kind == Atom::Kind::Counter)
                m_loop = std::max(m_loop.value_or(0), atom.node);
            return false;
        });
}

Coordinates PerforatedKernel::coordinatesOf(const Place& place) const {
    return {place.index, writer, sizes, perforation};
}

std::string PerforatedKernel::name(std::string_view stem) const {
    return freshName(*writer.source, fmt::format("leeway_{}", stem));
}

std::optional<KeptSlots> KeptSlots::of(const PerforatedKernel& kernel) {
    using Scheme = Perforation::Scheme;
    const Perforation& perforation = kernel.perforation;
    if (perforation.scheme == Scheme::Custom)
        return std::nullopt;
    const Coordinates& at = *kernel.common();
    const std::size_t y = perforation.yAxis;
    const std::size_t axis = perforation.scheme == Scheme::Rows ? y : *perforation.xAxis;
    const Group& group = at.groupOf(axis);
    const bool isOneLine = perforation.scheme == Scheme::Skip && group.has(y) && y + 1 == axis;
    const std::size_t first = isOneLine ? y : axis;
    KeptSlots slots{group,
                    axis,
                    kernel.sizes.product(axis + 1, group.end),
                    kernel.sizes.product(first, axis + 1),
                    kernel.sizes.product(group.first, first),
                    perforation.k};
    if (isOneLine || axis == y || !perforation.dependsOn(y))
        return slots;
    if (group.has(y) && y > axis)
        return std::nullopt;
    slots.phase = fmt::format("leeway::perforated::gap<{}>({}.past({}, 0))", perforation.k, at.pattern(),
                              group.has(y) ? at.along(y, "leeway_start") : at.along(y));
    return slots;
}

std::string KeptSlots::valueAt(const std::string& slot) const {
    if (lines.isOne())
        return fmt::format("leeway::perforated::nth_kept<{}>({}, {}, {})", k, slot, inner.code, phase.value_or("0"));
    return fmt::format("leeway::perforated::nth_kept<{}>({}, {}, {}, {}, [&](int leeway_start) {{ return {}; }})", k,
                       slot, inner.code, length.code, lines.code, phase.value_or("0"));
}

Extent KeptSlots::countBelow(const Extent& end) const {
    const auto runs = [&](const Extent& count) { return inner.isOne() ? count : count * inner.extent; };
    if (lines.isOne())
        return runs(ceilDiv(end, runs(k)));
    return runs(ceilDiv(end, runs(length.extent)) * ceilDiv(length.extent, k));
}

bool followsAxis(const Polynomial& value, int axis) {
    return value.mentions([&](const Atom& atom) {
        return atom.kind == Atom::Kind::BuiltIn && atom.text.back() == "xyz"[axis] && atom != builtIn("blockDim", axis);
    });
}

} // namespace leeway::perforating
