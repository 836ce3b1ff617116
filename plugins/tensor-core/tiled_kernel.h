#pragma once

#include "core/technique/rewrite.h"
#include "plugins/tensor-core/product.h"

namespace leeway::tensor {

/// The most threads that a block of the new launch has.
inline constexpr int mostThreads = 192;

/// A body that computes a product through leeway_tensor_core.cuh. It quotes the kernel's own code, macros and all.
/// `operands` and `sums` name types of that header.
[[nodiscard]] tl::expected<Code, Obstacle> tiledBody(const SourceModel& source, const Product& product,
                                                     std::string_view operands, std::string_view sums);

/// The launch with which that body computes the elements that the old launch did, and no others.
[[nodiscard]] ShapeChange tiledShape(const Syntax& syntax, const Product& product);

} // namespace leeway::tensor
