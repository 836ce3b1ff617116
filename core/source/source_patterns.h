#pragma once

#include "core/access/pattern.h"
#include "core/job/job.h"
#include "core/source/source_model.h"

namespace leeway {

/// How the first launch of each step indexes the buffers, by the source alone: no data is read and no kernel runs.
[[nodiscard]] std::vector<BufferAccess> patternsInSource(const SourceModel& source, const Job& job);

} // namespace leeway
