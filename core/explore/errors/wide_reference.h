#pragma once

#include "core/explore/builder.h"

namespace leeway {

/// The job of the baseline with all its floats made doubles. Its inputs are the baseline's, exactly; its literals and
/// its arguments are the doubles nearest to what is written. Where that cannot be done truthfully, the error says why.
[[nodiscard]] Result<Job> wideJobOf(const Workload& workload, const SourceModel& source, const Job& job,
                                    const Environment& environment, const Control& control);

/// An error from making or running that job, as the user should read it.
[[nodiscard]] Error aboutWideReference(Error error);

} // namespace leeway
