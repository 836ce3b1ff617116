#include "core/job/struct_layout.h"

#include <cstring>

namespace leeway {

namespace {

using Field = StructLayout::Field;

/// Calls `visit` with the offset of each of a field's values among the structs, and with its offset among the values.
void forEachValue(const Field& field, const Shape& shape, auto visit) {
    std::vector<std::uint64_t> offsets(elementCount(field.shape));
    for (std::uint64_t index = 0; index < offsets.size(); ++index)
        offsets[index] = offsetOfValue(field, shape, index);
    const std::uint64_t end = elementCount(shape);
    for (std::uint64_t start = 0, packed = 0; start < end; start += shape.back()) {
        for (const std::uint64_t offset : offsets) {
            visit(start + offset, packed);
            packed += sizeOf(field.type);
        }
    }
}

} // namespace

bool liesWithin(const Field& field, std::uint64_t structBytes) {
    if (field.shape.size() != field.stridesBytes.size())
        return false;
    // From the innermost array out, each element must end before the next begins.
    std::uint64_t spanned = sizeOf(field.type);
    for (std::size_t axis = field.shape.size(); axis-- > 0;) {
        const std::uint64_t stride = field.stridesBytes[axis];
        if (stride < spanned || field.shape[axis] == 0 || field.shape[axis] - 1 > structBytes / stride)
            return false;
        spanned += (field.shape[axis] - 1) * stride;
    }
    return spanned <= structBytes && field.offsetBytes <= structBytes - spanned;
}

Shape shapeOfField(const Field& field, const Shape& shape) {
    Shape whole(shape.begin(), shape.end() - 1);
    whole.insert(whole.end(), field.shape.begin(), field.shape.end());
    return whole;
}

std::uint64_t offsetOfValue(const Field& field, const Shape& shape, std::uint64_t index) {
    std::uint64_t offset = field.offsetBytes;
    for (std::size_t axis = field.shape.size(); axis-- > 0; index /= field.shape[axis])
        offset += index % field.shape[axis] * field.stridesBytes[axis];
    return offset + index * shape.back();
}

Array gatherField(const Field& field, const Shape& shape, std::span<const std::byte> structs) {
    Shape whole = shapeOfField(field, shape);
    std::string values(elementCount(whole) * sizeOf(field.type), '\0');
    forEachValue(field, shape, [&](std::uint64_t spread, std::uint64_t packed) {
        std::memcpy(&values[packed], &structs[spread], sizeOf(field.type));
    });
    return {field.type, std::move(whole), Blob(std::move(values))};
}

void scatterField(const Field& field, const Shape& shape, std::span<const std::byte> values,
                  std::span<std::byte> structs) {
    forEachValue(field, shape, [&](std::uint64_t spread, std::uint64_t packed) {
        std::memcpy(&structs[spread], &values[packed], sizeOf(field.type));
    });
}

} // namespace leeway
