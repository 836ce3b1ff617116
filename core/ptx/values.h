#pragma once

#include "core/ptx/liveness.h"

namespace leeway::ptx {

/// What one instruction does to registers, in PTX or in machine code.
struct Step {
    RegisterUse use;
    bool isConditional = false; ///< What it writes may keep its old value.
};

/// The values that a function's registers hold, in static single assignment form.
struct Values {
    static constexpr int undefined = -1;

    /// What one instruction writes to one register, or the meeting of several such where paths join.
    struct Value {
        std::uint32_t reg = 0;
        int at = 0; ///< The instruction that writes it, or the first of the block where paths join.
        bool isJoin = false;
        std::vector<int> joined; ///< The values that meet; for a conditional write, the one that may survive.
        std::vector<int> reads;
        /// The instructions after which it is still needed. Sorted and disjoint.
        std::vector<Liveness::Range> live;
    };

    std::vector<Value> values;
    // For each instruction, the values in the order of its RegisterUse.
    std::vector<std::vector<int>> read;
    std::vector<std::vector<int>> written;
};

/// Only the blocks' bounds and predecessors matter. A register holds nothing on a path that has not written it.
[[nodiscard]] Values findValues(std::span<const Step> steps, std::span<const Cfg::Block> blocks);

} // namespace leeway::ptx
