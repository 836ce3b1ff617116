#pragma once

#include "core/capture/workload/history.h"

namespace leeway::capture {

/// A buffer's type and shape. It may have a few bytes more than its allocation.
struct Layout {
    ScalarType type = ScalarType::U8;
    std::string structName; ///< If set, it holds these structs.
    std::uint64_t elementBytes = 1;
    Shape shape;

    auto operator<=>(const Layout&) const = default;
};

/// One for each of the history's buffers. Those that are copied to each other have the same.
[[nodiscard]] std::vector<Layout> layoutsOf(const History& history, const SourceModel& model);

/// Whether a workload must say that it means to give such a buffer to this pointer.
[[nodiscard]] bool needsReinterpreting(const Layout& layout, const Parameter& pointer);

} // namespace leeway::capture
