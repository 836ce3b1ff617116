#pragma once

#include "core/job/job.h"

namespace leeway {

inline constexpr std::uint64_t maxBufferBytes = std::uint64_t{1} << 40;
inline constexpr int maxRepeatDepth = 64;

/// Whether the array's bytes are exactly those that its type and shape need.
[[nodiscard]] bool isWellFormed(const Array& array);

/// Checks all that can be known before a job runs: every index, offset and expression, the buffers' sizes and data,
/// and that the buffers of each swap and copy match. Code that takes a checked job need not check these again.
[[nodiscard]] Result<void> checkJob(const Job& job);

/// A lower bound on the steps that will run, from the repeats whose counts are known beforehand.
[[nodiscard]] double leastSteps(const Step& step);
/// Refuses steps that are sure to pass `maxExecutedSteps`.
[[nodiscard]] Result<void> checkStepCount(std::span<const Step> steps);
[[nodiscard]] Failure tooManySteps(const Location& where);

} // namespace leeway
