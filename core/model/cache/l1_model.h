#pragma once

#include "core/model/cache/block_trace.h"
#include "core/model/cache/reuse.h"

#include <span>

// After Nugteren, van den Braak, Corporaal and Bal, "A Detailed GPU Cache Model Based on Reuse Distance Theory": the
// resident warps take turns, a miss stays in flight for a while, and only so many can be in flight at once.
namespace leeway {

struct L1Setup {
    CacheShape cache;
    int residentBlocks = 1;
    double hitCycles = 0;
    double missCycles = 0;
    std::size_t maxOutstandingLines = SIZE_MAX;
};

/// Sectors read that L1 did not have ready, by cause.
struct L1Misses {
    double compulsory = 0; ///< With the loads that bypass it.
    double capacity = 0;
    double associativity = 0;
    double latency = 0;     ///< They were on their way, so L2 is not asked again.
    double outstanding = 0; ///< Beyond those that there would be with no limit on outstanding misses.

    [[nodiscard]] double fetched() const { return compulsory + capacity + associativity + outstanding; }
    void add(const L1Misses& other, double factor);
};

/// A request that L1 passes on to L2.
struct L2Request {
    double cycle = 0;
    WarpEvent event;
};

/// Sums over all the SMs that were simulated.
struct L1Result {
    struct Site {
        double accesses = 0;
        double slowAccesses = 0; ///< Those that wait for L2.
        double fetchedSectors = 0;
    };
    struct Buffer {
        double readSectors = 0;
        double pendingSectors = 0;
        /// What is passed on to L2, by its reuse distance within the SM. Atomics are in both.
        ReuseHistogram fetched;
        ReuseHistogram written;
    };
    std::vector<Site> sites;
    std::vector<Buffer> buffers;
    L1Misses misses;
    ReuseHistogram reuse; ///< Of the sectors read.
};

/// Runs blocks on one SM, in order, from an empty cache. `result` must have room for their sites and buffers.
/// If there is a `passedOn`, L2's requests are appended to it.
void simulateL1(std::span<const BlockTrace* const> blocks, const L1Setup& setup, L1Result& result,
                std::vector<L2Request>* passedOn = nullptr);

} // namespace leeway
