#pragma once

#include "core/model/code/warp_chain.h"

namespace leeway {

/// Cycles of one SM's parts, summed over the SMs.
struct SmCycles {
    enum Part : std::uint8_t {
        Issue,
        RegisterReads,
        Fp64,
        Fp32,
        Fp16,
        Integer,
        IntegerMultiply,
        Special,
        Conversion, ///< On the special functions' pipe.
        Tensor,
        Constant,
        // These four are on the data path of L1 and shared memory.
        Accesses,
        BankConflicts,
        SharedAtomics,
        Spills,
        L2Port,
        PartCount,
    };
    static constexpr std::size_t issuePipe = 10; ///< In `pipes()`.
    std::array<double, PartCount> parts{};

    void add(const SmCycles& other);
    /// For each pipe. One that several parts use is named after the greatest.
    [[nodiscard]] std::array<std::pair<Bound, double>, 12> pipes() const;
    /// The cycles of the pipe that has most.
    [[nodiscard]] double busiest() const;
};

/// One block's part of the code between two barriers.
struct Phase {
    ChainCycles chain;
    double busiestPipeCycles = 0;
};

struct MemoryBytes {
    double l2Read = 0;
    double l2Written = 0;
    double dramRead = 0;
    double dramWritten = 0;
};

/// What one launch asks of a card. No fitted constant has gone into it.
struct LaunchDemand {
    double blocks = 0;
    double warpsOfBlock = 0;
    double residentBlocks = 0;
    bool readSass = false;
    SmCycles sm;
    std::vector<Phase> phases;
    std::vector<double> blockLengths;
    MemoryBytes bytes;
    double atomicTurns = 0; ///< At the global address that takes most.
    double instructions = 0;
    double energyUnits = 0; ///< Of the SMs, in multiply-adds of one thread.
    double localBytes = 0;
    CacheShape l1;
    CacheShape l2;
    double l2PendingSectors = 0; ///< Reads that find their sector on its way from DRAM.
    /// What a quarter less of each cache would add to the traffic, and a quarter more take away.
    MemoryBytes bytesAtEdge;

    struct Line {
        SmCycles sm;
        double chainCycles = 0;
        MemoryBytes bytes;
        double atomicTurns = 0;
    };
    std::map<int, Line> byPtxLine;
};

/// A kernel as it was compiled. Without `sass`, its machine code is guessed.
struct KernelCode {
    KernelResources resources;
    const sass::Function* sass = nullptr;
};

[[nodiscard]] LaunchDemand demandOf(const Card& card, const LaunchTrace& trace, const KernelCode& kernel);

} // namespace leeway
