#pragma once

#include "core/quality/quality.h"

namespace leeway {

/// The shape of the part of an output that is scored.
[[nodiscard]] Shape scoredShape(const Shape& shape, std::span<const Scoring::Range> region);

/// That part as an array of its own.
[[nodiscard]] Array scoredPart(const Array& array, std::span<const Scoring::Range> region);

/// The flat index in the whole output of an element of that part.
[[nodiscard]] std::uint64_t indexInWhole(const Shape& shape, std::span<const Scoring::Range> region,
                                         std::uint64_t index);

/// Reads consecutive elements as doubles.
void loadElements(const Array& array, std::uint64_t first, std::span<double> into);

/// Elements of a 64-bit integer type, which a double may not tell apart, subtracted exactly.
[[nodiscard]] double exactDifference(const Array& minuend, std::uint64_t minuendIndex, const Array& subtrahend,
                                     std::uint64_t subtrahendIndex);

} // namespace leeway
