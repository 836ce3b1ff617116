#pragma once

#include "core/model/code/machine_code.h"

namespace leeway {

/// Where the reads that L1 passes on are served. The rest hit the near part of L2.
struct L2Outcome {
    double far = 0;
    double dram = 0; ///< With those that find their sector on its way from there.
};

struct ChainSetting {
    CardRates rates;
    std::vector<L2Outcome> buffers;
    double localMissChance = 0;
};

/// Cycles of the longest warp of each block, if it had its SM to itself, summed over the blocks.
struct ChainCycles {
    double all = 0;
    double global = 0; ///< Those spent waiting for global memory,
    double dram = 0;   ///< and those for DRAM.
    /// The first wait for global memory after a barrier or the start, in which the block's other warps wait too.
    double together = 0;
    double dramTogether = 0;

    void add(const ChainCycles& other, double factor);
};

struct WarpChain {
    std::vector<ChainCycles> phases; ///< Each barrier in the code starts another.
    std::map<int, double> byPtxLine; ///< A wait counts against the instruction that is waited for.
};

/// Walks the code in order, as a warp's scheduler does, with its stalls and scoreboards.
[[nodiscard]] WarpChain followWarp(const MachineCode& code, const ChainSetting& setting);

/// The cycles for which an access holds the data path of L1 and shared memory.
[[nodiscard]] double pathCycles(const StepMemory& memory, const CardRates& rates);

} // namespace leeway
