#include "core/job/array.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace leeway {

std::uint64_t elementCount(const Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

std::uint64_t strideAlong(const Shape& shape, std::size_t axis) {
    return elementCount(Shape(shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1, shape.end()));
}

bool Array::isFinite() const {
    for (std::uint64_t index = 0; isFloat(type) && index < size(); ++index)
        if (!std::isfinite(at(index)))
            return false;
    return true;
}

Array sampleOf(const Array& array, std::uint64_t count) {
    const std::uint64_t size = array.size();
    count = std::min(count, size);
    // Steps of the golden ratio spread evenly, and one with no factor of the size meets no element twice.
    auto stride = static_cast<std::uint64_t>(static_cast<double>(size) / std::numbers::phi);
    while (std::gcd(stride, size) != 1)
        ++stride;
    std::string bytes;
    for (std::uint64_t taken = 0, index = 0; taken < count; ++taken, index = (index + stride) % size)
        bytes += array.data.text().substr(index * sizeOf(array.type), sizeOf(array.type));
    return {array.type, {count}, Blob(std::move(bytes))};
}

} // namespace leeway
