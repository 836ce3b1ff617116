#pragma once

#include "core/workload/workload.h"

#include <functional>

namespace leeway {

/// A workload for a copy of the source whose floats have all been made doubles. `job` is the workload's own, at
/// Size::Quality. `widenCode` does to the C++ in names and macros what was done to the source.
/// Its buffers have no data: `widenData` gives a job of it the same as `job` has.
[[nodiscard]] Result<Workload> widenWorkload(const Workload& workload, const Job& job,
                                             const std::function<std::string(std::string_view)>& widenCode);

void widenData(const Job& original, Job& widened);

} // namespace leeway
