#pragma once

#include "core/technique/buffer_loads.h"

namespace leeway::perforate_input {

/// Statements in a row that copy some of a buffer into a shared array, and end with a barrier. All the block's threads
/// run them, and none of them reads the array.
struct Staging {
    const BufferLoads::Reader* reader = nullptr;
    NameId tile = 0;
    Span statements;
    std::vector<const BufferLoads::Load*> loads; ///< Each goes straight into a cell.
    std::vector<Span> cells;                     ///< All the array's elements that the statements assign to.
    std::vector<Span> others;                    ///< The other sides of the `?:` that hold the loads.
    std::string pitch;                           ///< Code for the number of cells from one row to the next.
};

/// Those for which there is shared memory to spare. They point into `loads`.
[[nodiscard]] std::vector<Staging> findStagings(const BufferLoads& loads, const Facts& facts);

/// The subscripts of its first element.
[[nodiscard]] std::string zerosFor(const Syntax::Name& array);

} // namespace leeway::perforate_input
