#pragma once

#include "core/explore/registers/ptx_holders.h"
#include "core/sass/listing.h"

namespace leeway::registers {

/// For each instruction of the machine code, the PTX instruction that its line information names.
[[nodiscard]] std::vector<std::optional<int>> ptxInstructionsOf(const sass::Function& code, const ptx::Function& ptx);

/// Whether it moves a register to or from the stack, and no local array of the PTX asks for that.
[[nodiscard]] bool isSpill(const sass::Instruction& instruction, const ptx::Instruction* from);

/// Who holds each value of the machine code.
///
/// A result belongs to whoever holds the result of its PTX instruction, if the two are the same kind of operation.
/// Moves, spills and joins have no reliable line, so they take the holders of what flows into them, and where those
/// differ, the one whose PTX register their readers' PTX instructions read.
[[nodiscard]] std::vector<Claim> claimsOf(const sass::Function& code, const ptx::Values& values,
                                          const ptx::Module& module, int architecture, PtxHolders& holders);

} // namespace leeway::registers
