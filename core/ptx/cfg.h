#pragma once

#include "core/ptx/module.h"

namespace leeway::ptx {

/// A function's control-flow graph. Blocks are in the order of the text, so the entry is the first.
struct Cfg {
    struct Block {
        std::string label;
        int begin = 0;
        int end = 0; ///< Excluded. Only the last block can be empty.
        std::vector<int> successors;
        std::vector<int> predecessors;
        std::optional<int> dominator; ///< The immediate one. The entry and unreachable blocks have none.
        std::optional<int> loop;      ///< The innermost one that holds it.
    };
    /// A natural loop. Back edges to one header make one loop; a cycle with two ways in makes none.
    struct Loop {
        int header = 0;
        std::vector<int> blocks; ///< Sorted, with those of inner loops.
        std::vector<int> latches;
        std::optional<int> parent;
        int depth = 1;
    };

    std::vector<Block> blocks;
    std::vector<Loop> loops;           ///< An outer loop comes before those inside it.
    std::vector<int> reversePostOrder; ///< Of the blocks that can be reached.

    /// The block that holds an instruction, or that starts at the end of the function.
    [[nodiscard]] int blockAt(int instruction) const;
    [[nodiscard]] bool dominates(int dominator, int block) const;
};

[[nodiscard]] Cfg buildCfg(const Function& function);

/// The instructions that a branch can go to; none for any other instruction.
[[nodiscard]] std::vector<int> branchTargets(const Function& function, const Instruction& instruction);
/// Whether the next instruction can run straight after this one.
[[nodiscard]] bool fallsThrough(const Instruction& instruction);

} // namespace leeway::ptx
