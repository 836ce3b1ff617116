#pragma once

#include "core/job/scalar.h"
#include "core/support/blob.h"

#include <cstdint>
#include <vector>

namespace leeway {

/// Extents, row-major, slowest first.
using Shape = std::vector<std::uint64_t>;

[[nodiscard]] std::uint64_t elementCount(const Shape& shape);
/// How many elements lie from one index along an axis to the next.
[[nodiscard]] std::uint64_t strideAlong(const Shape& shape, std::size_t axis);

/// Typed, shaped, immutable data. Copies share their bytes.
struct Array {
    ScalarType type = ScalarType::F32;
    Shape shape;
    Blob data;

    [[nodiscard]] std::uint64_t size() const { return data.size() / sizeOf(type); }
    [[nodiscard]] double at(std::uint64_t flatIndex) const {
        return loadScalar(type, data.bytes().data() + flatIndex * sizeOf(type));
    }
    /// Whether it has no NaN and no infinity.
    [[nodiscard]] bool isFinite() const;
    bool operator==(const Array&) const = default;
};

/// At most `count` different elements from all over an array, as a vector. Their places depend only on its size.
[[nodiscard]] Array sampleOf(const Array& array, std::uint64_t count);

} // namespace leeway
