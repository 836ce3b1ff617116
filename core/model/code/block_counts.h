#pragma once

#include "core/model/trace.h"
#include "core/sass/listing.h"

namespace leeway {

struct BlockCount {
    double warps = 0;
    double longestWarp = 0;
};

/// The instruction of a trace that is on a line of the PTX, if there is one.
[[nodiscard]] const InstructionTrace* instructionAt(const LaunchTrace& trace, int ptxLine);

/// How often each block of a kernel's machine code runs, given how often its PTX instructions do.
///
/// ptxas copies instructions when it unrolls, and moves them between blocks. So each machine instruction votes for its
/// PTX line's count over the number of its copies, and a block takes the median. Of the loops that ptxas makes from
/// one, that with the most copies is given all the trips.
[[nodiscard]] std::vector<BlockCount> countBlocks(const LaunchTrace& trace, const sass::Function& function);

} // namespace leeway
