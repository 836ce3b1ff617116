#pragma once

#include "core/explore/explorer.h"
#include "core/technique/buffer_facts.h"

namespace leeway {

struct SourceModel;

[[nodiscard]] BufferFacts bufferFactsOf(const SourceModel& source, const Job& job);

/// What runs of the baseline add to the inventory's buffers.
struct BufferStudy {
    std::vector<BufferAccess> accesses;
    std::optional<Error> traceFailure; ///< The patterns are then those of the source alone.
    /// By the buffer's name: its offers, now that the techniques can see what limits the kernels.
    std::map<std::string, std::vector<Offer>> offers;
};

/// Checks the source's access patterns against a trace, and models the baseline. Either is left out if it fails or
/// takes longer than the limit.
[[nodiscard]] Result<BufferStudy> studyBuffers(Explorer& explorer, const Control& control, Seconds limit = Seconds{10});

} // namespace leeway
