#pragma once

#include "core/job/array.h"

#include <span>
#include <string>

namespace leeway {

/// Where the numbers lie in each struct of a buffer.
struct StructLayout {
    /// One scalar, or one from each element of the arrays and vectors that hold it.
    struct Field {
        std::string name; ///< As `origin.x`.
        ScalarType type = ScalarType::F32;
        std::uint64_t offsetBytes = 0;
        Shape shape;                             ///< Of those arrays, outermost first.
        std::vector<std::uint64_t> stridesBytes; ///< For each axis of `shape`.
    };
    std::string name;
    std::vector<Field> fields;
};

/// Whether all of a field lies inside a struct of this size.
[[nodiscard]] bool liesWithin(const StructLayout::Field& field, std::uint64_t structBytes);

// Structs are held as bytes, with a `shape` that ends in the size of one. A field's values have the shape of the
// structs, followed by the field's own.
[[nodiscard]] Shape shapeOfField(const StructLayout::Field& field, const Shape& shape);
/// Where the value with this flat index lies among the structs.
[[nodiscard]] std::uint64_t offsetOfValue(const StructLayout::Field& field, const Shape& shape, std::uint64_t index);
[[nodiscard]] Array gatherField(const StructLayout::Field& field, const Shape& shape,
                                std::span<const std::byte> structs);
void scatterField(const StructLayout::Field& field, const Shape& shape, std::span<const std::byte> values,
                  std::span<std::byte> structs);

} // namespace leeway
