#pragma once

#include "core/technique/technique.h"

namespace leeway {

/// The range of each buffer of numbers in a run of the baseline's job: its initial data, and what it holds after each
/// step that may change it. Of a repeat's passes, up to 8 are seen, the first and the last among them.
[[nodiscard]] Result<BufferRanges> findBufferRanges(Job baseline, Backend& backend, const RunOptions& options,
                                                    const Control& control);

} // namespace leeway
