#pragma once

#include "core/ptx/values.h"
#include "core/sass/listing.h"

namespace leeway::sass {

/// The general registers that an instruction reads and writes, with each word of a wide operand, in order.
[[nodiscard]] ptx::RegisterUse registersUsed(const Instruction& instruction);

/// Whether it calls a routine. ptxas also uses CALL for a long branch.
[[nodiscard]] bool callsRoutine(const Instruction& instruction);

/// The first instruction of the routines that follow a kernel, or else its length.
[[nodiscard]] int endOfKernel(const Function& function);

/// The values in the general registers. A call reads its routine's arguments and writes what the routine does not
/// restore; inside a routine only its own values are counted.
[[nodiscard]] ptx::Values findValues(const Function& function);

} // namespace leeway::sass
