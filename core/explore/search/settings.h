#pragma once

#include "core/explore/occupancy/candidates.h"
#include "core/explore/search/strategy/space.h"
#include "core/technique/proposer.h"

// Which settings of each technique a search tries, and what it expects of them.
namespace leeway::search {

struct SiteFacts {
    const Site& site;
    const Offer& offer;
    double weight = 1;                     ///< Its kernels' share of the time, or a buffer's share of the traffic.
    const KernelFigures* kernel = nullptr; ///< If the site is one.
    const GpuDescription& gpu;
    std::size_t axes = 0;                      ///< Of a buffer.
    std::vector<Proposer::Proposal> proposals; ///< Of a technique from outside.
};

/// The most telling first. A technique that has no list here is tried as it offers itself.
[[nodiscard]] std::vector<Move> settingsOf(const TechniqueInfo& technique, const SiteFacts& facts);

[[nodiscard]] Guess guessForMerge(Candidate::Harm worst);
[[nodiscard]] Guess guessForTuning();

} // namespace leeway::search
