#pragma once

#include "core/job/scalar.h"
#include "core/source/syntax.h"
#include "core/technique/code.h"

namespace leeway::packing {

/// A body for a kernel whose blocks are `lanes` times narrower along x, in which each thread does the work of that many
/// neighbours, statement by statement; or why there can be none. With a `format`, sums and products of data are packed
/// arithmetic in it. The body names no buffer's type, so it suits buffers of any.
[[nodiscard]] std::variant<Code, Obstacle> packedBody(const SourceModel& source, InstanceId kernel, int lanes,
                                                      std::optional<ScalarType> format);

} // namespace leeway::packing
