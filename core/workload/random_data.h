#pragma once

#include "core/workload/number.h"

// Random data comes from SplitMix64 through operations that IEEE 754 defines exactly, so that it is the same on every
// platform. Saved explorations depend on that: the values for a seed must never change.
namespace leeway {

/// The 64-bit FNV-1a hash of a buffer's name.
[[nodiscard]] std::uint64_t defaultSeed(std::string_view bufferName);

/// Values in [low, high), even after rounding to `type`.
[[nodiscard]] Result<Array> uniformArray(ScalarType type, const Shape& shape, const Number& low, const Number& high,
                                         std::uint64_t seed, const Location& where);

/// Values for an integer type are rounded.
[[nodiscard]] Result<Array> normalArray(ScalarType type, const Shape& shape, double mean, double deviation,
                                        std::uint64_t seed, const Location& where);

} // namespace leeway
