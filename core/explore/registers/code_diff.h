#pragma once

#include "core/ptx/analysis.h"

namespace leeway {

/// An instruction of the baseline, of the variant, or of both.
struct DiffLine {
    std::optional<int> exact;
    std::optional<int> variant;
};

/// In the variant's order. Two instructions count as the same if their opcodes and source lines are: after any change
/// ptxas numbers the registers and orders the instructions anew, which would drown what has really changed.
[[nodiscard]] std::vector<DiffLine> diffCode(const KernelAnalysis& exact, const KernelAnalysis& variant);

/// How many more instructions of each mnemonic the variant has, the largest change first.
[[nodiscard]] std::vector<std::pair<std::string, int>> mnemonicChanges(const KernelAnalysis& exact,
                                                                       const KernelAnalysis& variant);

} // namespace leeway
