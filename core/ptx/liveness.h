#pragma once

#include "core/ptx/cfg.h"

namespace leeway::ptx {

/// The registers that an instruction names, each once, by their index in the function.
struct RegisterUse {
    std::vector<std::uint32_t> reads; ///< With the guard.
    std::vector<std::uint32_t> writes;
};

[[nodiscard]] RegisterUse registersUsed(const Instruction& instruction);

struct Liveness {
    struct Range {
        int begin = 0;
        int end = 0; ///< Included.

        bool operator==(const Range&) const = default;
    };
    /// For each register, the instructions that write it or that it is live into, in text order. Sorted and disjoint.
    std::vector<std::vector<Range>> ranges;
    /// For each instruction, the 32-bit registers that the values live after it fill. Predicates are not counted.
    std::vector<int> pressure;
    /// The registers that some path reads before it writes them.
    std::vector<std::uint32_t> liveAtEntry;
};

/// Finds where each register holds a value that is still needed.
/// A predicated write does not end a range: the old value may survive it.
[[nodiscard]] Liveness computeLiveness(const Function& function, const Cfg& cfg);

} // namespace leeway::ptx
