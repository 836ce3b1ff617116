#pragma once

#include "core/draft/init/drafter.h"
#include "core/draft/init/sketch.h"
#include "core/explore/builder.h"

namespace leeway::draft {

struct Bench {
    Subject subject;
    const Draft& frame; ///< The heading, the source and the options.
    const std::filesystem::path& workload;
    const Program& program;
};

/// Tries one approach after another on the emulator, mending each, and gives the first draft that runs well or else the
/// best. It fills in all but the kernels.
[[nodiscard]] Result<Drafted> findDraft(const Bench& bench, const Environment& environment, const Control& control);

} // namespace leeway::draft
