#pragma once

#include "core/model/code/instruction_cost.h"
#include "core/model/trace.h"

namespace leeway::sass {
struct Function;
}

namespace leeway {

/// What one run of an instruction asks of memory, on average.
struct StepMemory {
    AccessTrace::Space space = AccessTrace::Space::Shared;
    bool isStore = false;
    bool isSpill = false;
    std::uint32_t buffer = 0;
    double chance = 1; ///< That its guard lets it through. The passes include this.
    double passes = 1;
    double bankConflicts = 0; ///< Among the passes.
    double atomicPasses = 0;  ///< Beyond them.
    double slowChance = 0;    ///< That it waits for L2, if it runs.
    double fetchedLines = 0;  ///< When it does.
};

/// One machine instruction, or the few that a PTX instruction is guessed to become.
struct MachineStep {
    InstructionCost cost;
    int ptxLine = 0;
    double registerReads = 0;
    double stallCycles = 0;  ///< Until the warp's next step.
    double resultCycles = 0; ///< Until its scoreboard is free, unless it is a load.
    std::optional<int> writeScoreboard;
    std::optional<int> readScoreboard;
    unsigned waitMask = 0;
    bool isBarrier = false;
    std::optional<StepMemory> memory;
    double barrierChance = 1; ///< That its guard lets a barrier through.
};

/// A kernel as the card runs it, with how often each part runs in one launch.
struct MachineCode {
    struct Block {
        std::vector<MachineStep> steps;
        double warps = 0;
        double longestWarp = 0; ///< As in InstructionTrace.
        double chance = 1;      ///< That a trip round its loop, or the kernel, passes through it.
        /// Of the block that starts a loop: its last block, and the share of its trips that are a warp's first.
        std::optional<std::size_t> loopEnd;
        double firstTrips = 1;
    };
    std::vector<Block> blocks;
};

/// Guesses from the PTX what ptxas has made of it.
[[nodiscard]] MachineCode guessMachineCode(const LaunchTrace& trace, const KernelResources& resources, int capability);
/// The function must have PTX lines.
[[nodiscard]] MachineCode readMachineCode(const LaunchTrace& trace, const sass::Function& function);

/// The mean of an instruction's accesses.
[[nodiscard]] StepMemory meanOf(const AccessTrace& access);

} // namespace leeway
