#pragma once

namespace leeway {

/// All that is fitted in the model. None belongs to a kernel or to a card. scripts/score-model prints the fit.
struct ModelConstants {
    double turnaroundCycles = 300; ///< From the end of a block to the start of the next in its place.
    double dispatchCycles = 1.2;   ///< The whole card starts one block in this time.
    /// Costs that overlap add up as the p-th root of the sum of their p-th powers: within an SM, and between the SMs
    /// and what they share.
    double smOverlap = 3;
    double cardOverlap = 5;
    /// How much longer DRAM's latency is if reads, or writes, take all its bandwidth.
    double readQueueing = 0.3;
    double writeQueueing = 1;
    double dramHeadroom = 1.02; ///< The bandwidth with every queue full, over that of a streaming kernel.
    double l2WriteShare = 0.5;  ///< L2's bandwidth for writes, over that for reads.

    double idleWatts = 30;
    double smWattsPerGhz = 0.4; ///< Of an SM with nothing to do.
    double fmaPicojoules = 10;
    double dramPicojoulesPerByte = 100;
    double leastVoltage = 0.8; ///< It falls with the clock, down to this share of that at the card's full clock.
};

} // namespace leeway
