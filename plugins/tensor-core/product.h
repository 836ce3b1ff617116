#pragma once

#include "core/source/polynomial.h"
#include "core/source/source_model.h"

#include <array>

namespace leeway::tensor {

/// A kernel in which the thread at (x, y) of the whole grid adds up `scale * p(x, k) * q(y, k)` over k.
///
/// Each thread may do anything else before and after that loop, so long as no other thread can tell when, and a thread
/// beyond the bounds changes nothing.
struct Product {
    /// A value that an index stays below, or reaches too.
    struct Bound {
        NodeId value = 0;
        bool isInclusive = false;
    };
    /// What depends on x, or on y.
    struct Axis {
        /// If set, the kernel multiplies `blockIdx` by this in place of `blockDim`.
        std::optional<std::int64_t> blockSize;
        std::vector<Bound> bounds;
        NodeId operand = 0;
        bool isAlongK = false; ///< Consecutive terms are neighbours in memory.
    };

    InstanceId instance = 0;
    std::array<Axis, 2> axes;
    int columnAxis = 0; ///< The one whose neighbours store neighbouring results.

    NodeId loop = 0;
    NameId counter = 0;
    NodeId first = 0;
    Bound end;
    NodeId sum = 0; ///< The place that the loop adds to.
    bool subtracts = false;
    std::vector<NodeId> scales;
};

/// The product that a kernel is, or the first thing that keeps it from being one.
[[nodiscard]] tl::expected<Product, Obstacle> recogniseProduct(const Syntax& syntax, InstanceId kernel);

} // namespace leeway::tensor
