#pragma once

#include "plugins/perforate-output/coordinates.h"
#include "plugins/perforate-output/slicer.h"

namespace leeway::perforating {

/// What is known of one kernel under one perforation.
class PerforatedKernel {
public:
    /// The writer must outlive it.
    PerforatedKernel(const Writer& writing, Perforation wanted);
    PerforatedKernel(const PerforatedKernel&) = delete;

    const Writer& writer;
    const Perforation perforation;
    const Slicer slicer;
    const Sizes sizes;

    [[nodiscard]] const Syntax& syntax() const { return writer.syntax(); }
    [[nodiscard]] Coordinates coordinatesOf(const Place& place) const;
    /// Those of the first store, if one test tells for all stores whether they are kept.
    [[nodiscard]] const std::optional<Coordinates>& common() const { return m_common; }
    /// The innermost loop from one iteration of which to the next that test may change.
    [[nodiscard]] std::optional<NodeId> loop() const { return m_loop; }
    /// A name for the patch to declare.
    [[nodiscard]] std::string name(std::string_view stem) const;

private:
    std::optional<Coordinates> m_common;
    std::optional<NodeId> m_loop;
};

/// Numbers the kept elements along the one group of axes in which a regular scheme leaves gaps.
struct KeptSlots {
    Group group;
    std::size_t axis = 0;
    Size inner;  ///< How many elements in a row are kept together, as the channels of a pixel are.
    Size length; ///< Of a line, in such runs.
    Size lines;
    int k = 2;
    /// Code for the first kept run of the line that starts at `leeway_start`, if that is not always 0.
    std::optional<std::string> phase;

    /// Nothing for a custom scheme. The kernel's stores must have coordinates in common.
    [[nodiscard]] static std::optional<KeptSlots> of(const PerforatedKernel& kernel);
    /// Code for the group's value at a slot. It is negative for a slot with no element.
    [[nodiscard]] std::string valueAt(const std::string& slot) const;
    /// How many slots cover the values below `end`.
    [[nodiscard]] Extent countBelow(const Extent& end) const;
};

/// Whether a value depends on the thread or on the block, along an axis.
[[nodiscard]] bool followsAxis(const Polynomial& value, int axis);

} // namespace leeway::perforating
