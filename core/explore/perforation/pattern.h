#pragma once

#include "core/technique/perforation/perforation.h"

#include <map>

namespace leeway {

/// Whether a technique's choices describe a `Perforation` of a buffer.
[[nodiscard]] bool perforatesData(std::string_view technique);

/// The first elements of a pattern's plane, with the indices along all other axes at 0.
struct PatternCorner {
    int rows = 0; ///< 1 for a line.
    int columns = 0;
    std::vector<bool> kept; ///< Row by row.
};

/// It is smaller than asked for where the buffer is.
[[nodiscard]] PatternCorner cornerOf(const Perforation& perforation, const Shape& shape, int rows, int columns);

struct KeptShare {
    double fraction = 1;
    bool isEstimate = false; ///< A custom pattern over many elements is sampled.
};

[[nodiscard]] KeptShare keptShareOf(const Perforation& perforation, const Shape& shape);

/// A plan's pattern, as it falls on an output.
struct OutputMask {
    std::string technique;
    std::string buffer; ///< The one that is perforated, which may not be the output.
    Perforation perforation;
};

/// The output's own pattern, or else that of an input or an earlier result with the same extents along the axes that
/// matter. `shapes` has the workload's buffers.
[[nodiscard]] std::optional<OutputMask> maskOver(const std::string& output, const Plan& plan,
                                                 const std::map<std::string, Shape>& shapes);

} // namespace leeway
