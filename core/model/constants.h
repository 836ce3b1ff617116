#pragma once

namespace leeway {

/// All that is fitted in the model. None belongs to a kernel or to a card. scripts/score-model prints the fit.
struct ModelConstants {
    double turnaroundCycles = 305; ///< From the end of a block to the start of the next in its place.
    double dispatchCycles = 1.17;  ///< The whole card starts one block in this time.
    /// Costs that overlap add up as the p-th root of the sum of their p-th powers: within an SM, and between the SMs
    /// and what they share.
    double smOverlap = 2.21;
    double cardOverlap = 5.51;
    /// How much longer DRAM's latency is if reads, or writes, take all its bandwidth.
    double readQueueing = 0.354;
    double writeQueueing = 1.05;
    double dramHeadroom = 0.986; ///< The bandwidth with every queue full, over that of a streaming kernel.
    double l2WriteShare = 0.523; ///< L2's bandwidth for writes, over that for reads.

    double idleWattsPerSm = 0.592; ///< What leaks whatever the clock.
    double smWattsPerGhz = 0.51;   ///< Of an SM with nothing to do.
    double fmaPicojoules = 7.48;
    double dramPicojoulesPerByte = 70.1;
    double leastVoltage = 0.784; ///< It falls with the clock, down to this share of that at the card's full clock.
};

} // namespace leeway
