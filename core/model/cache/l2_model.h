#pragma once

#include "core/model/cache/footprint.h"
#include "core/model/cache/l1_model.h"

// Reuse distances in L2, as one histogram for each stream. They do not depend on L2's size.
namespace leeway {

using StreamReuse = std::vector<ReuseHistogram>;

/// From all that the SMs pass on in a launch. A write is a reuse only of a sector that is dirty already.
[[nodiscard]] StreamReuse measureL2Reuse(std::vector<L2Request> requests, std::size_t buffers);

struct Dealing {
    double blocks = 0;
    double sms = 0; ///< That have a block.
    double residentBlocks = 0;
};

/// From a sample. `passedOn` is for the whole launch, by its reuse within an SM.
///
/// By footprint theory (Xiang, Ding, Luo and Bao, 2013), what a block adds to the footprint of the n before it is what
/// none of them touched. So the footprint's slope says how many sectors were last used more than n blocks ago, and its
/// height how much has been touched since.
[[nodiscard]] StreamReuse estimateL2Reuse(const StreamReuse& passedOn, const GridFootprint& footprint,
                                          const Dealing& dealing);

/// Follows whole buffers through L2, from one step of a job to the next.
class BufferHistory {
public:
    struct Use {
        std::uint32_t buffer = 0;
        double bytes = 0;
    };
    struct Reuse {
        double share = 0; ///< Of the bytes that the step uses.
        double distanceBytes = 0;
    };

    /// One for each of the step's uses. A step is taken to go through a buffer in the order that the last one did.
    [[nodiscard]] std::vector<Reuse> step(std::span<const Use> uses);

private:
    struct Last {
        std::uint64_t step = 0;
        double bytes = 0;
    };
    std::map<std::uint32_t, Last> m_last;
    std::uint64_t m_steps = 0;
};

} // namespace leeway
