#include "core/quality/scored_part.h"

#include <cstring>

namespace leeway {

namespace {

template <typename T>
T elementOf(const std::byte* bytes, std::uint64_t index) {
    T value;
    std::memcpy(&value, bytes + index * sizeof value, sizeof value);
    return value;
}

template <typename T>
void loadAs(const std::byte* from, std::span<double> into) {
    for (std::size_t index = 0; index < into.size(); ++index)
        into[index] = static_cast<double>(elementOf<T>(from, index));
}

/// Decoding 16-bit floats one by one would take most of a comparison's time.
template <ScalarType Type>
void loadByTable(const std::byte* from, std::span<double> into) {
    static const std::vector<float> values = [] {
        std::vector<float> table(1 << 16);
        for (std::uint32_t bits = 0; bits < table.size(); ++bits)
            table[bits] = static_cast<float>(loadScalar(Type, reinterpret_cast<const std::byte*>(&bits)));
        return table;
    }();
    for (std::size_t index = 0; index < into.size(); ++index)
        into[index] = values[elementOf<std::uint16_t>(from, index)];
}

__int128 wideElement(const Array& array, std::uint64_t index) {
    const std::byte* bytes = array.data.bytes().data();
    if (array.type == ScalarType::I64)
        return elementOf<std::int64_t>(bytes, index);
    return elementOf<std::uint64_t>(bytes, index);
}

} // namespace

Shape scoredShape(const Shape& shape, std::span<const Scoring::Range> region) {
    Shape scored = shape;
    for (std::size_t axis = 0; axis < region.size(); ++axis)
        scored[axis] = region[axis].end - region[axis].begin;
    return scored;
}

std::uint64_t indexInWhole(const Shape& shape, std::span<const Scoring::Range> region, std::uint64_t index) {
    std::uint64_t whole = 0;
    std::uint64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
        const Scoring::Range range = axis < region.size() ? region[axis] : Scoring::Range{0, shape[axis]};
        whole += (range.begin + index % (range.end - range.begin)) * stride;
        index /= range.end - range.begin;
    }
    return whole;
}

Array scoredPart(const Array& array, std::span<const Scoring::Range> region) {
    const Shape shape = scoredShape(array.shape, region);
    if (shape == array.shape)
        return array;
    const std::uint64_t run = elementCount(Shape(shape.begin() + std::ssize(region) - 1, shape.end()));
    const std::size_t elementBytes = sizeOf(array.type);
    std::string bytes;
    for (std::uint64_t index = 0, count = elementCount(shape); index < count; index += run)
        bytes += array.data.text().substr(indexInWhole(array.shape, region, index) * elementBytes, run * elementBytes);
    return {array.type, shape, Blob(std::move(bytes))};
}

void loadElements(const Array& array, std::uint64_t first, std::span<double> into) {
    const std::byte* from = array.data.bytes().data() + first * sizeOf(array.type);
    switch (array.type) {
    case ScalarType::F64: return loadAs<double>(from, into);
    case ScalarType::F32: return loadAs<float>(from, into);
    case ScalarType::F16: return loadByTable<ScalarType::F16>(from, into);
    case ScalarType::BF16: return loadByTable<ScalarType::BF16>(from, into);
    case ScalarType::I8: return loadAs<std::int8_t>(from, into);
    case ScalarType::U8: return loadAs<std::uint8_t>(from, into);
    case ScalarType::I16: return loadAs<std::int16_t>(from, into);
    case ScalarType::U16: return loadAs<std::uint16_t>(from, into);
    case ScalarType::I32: return loadAs<std::int32_t>(from, into);
    case ScalarType::U32: return loadAs<std::uint32_t>(from, into);
    case ScalarType::I64: return loadAs<std::int64_t>(from, into);
    case ScalarType::U64: return loadAs<std::uint64_t>(from, into);
    }
}

double exactDifference(const Array& minuend, std::uint64_t minuendIndex, const Array& subtrahend,
                       std::uint64_t subtrahendIndex) {
    return static_cast<double>(wideElement(minuend, minuendIndex) - wideElement(subtrahend, subtrahendIndex));
}

} // namespace leeway
