#pragma once

#include "core/capture/capture.h"
#include "core/capture/workload/drafting.h"

namespace leeway::capture {

/// Opens a workload that was just written, runs its baseline, and compares that with the recording.
[[nodiscard]] Result<std::vector<Check>> replay(const std::filesystem::path& workload, const Drafted& drafted,
                                                const Recording& recording, const Environment& environment,
                                                const Control& control);

} // namespace leeway::capture
