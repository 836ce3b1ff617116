#include "core/job/array.h"

#include <numeric>

namespace leeway {

std::uint64_t elementCount(const Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

} // namespace leeway
