#pragma once

#include "core/job/job_result.h"
#include "core/model/cache/block_trace.h"

#include <span>

namespace leeway {

/// A buffer's reads and its writes are followed apart, as two streams.
[[nodiscard]] constexpr std::size_t streamOf(std::uint32_t buffer, bool writes) {
    return 2 * std::size_t{buffer} + (writes ? 1 : 0);
}

/// One block, and those next to it in the grid, where there are such.
struct Neighbours {
    const BlockTrace* block = nullptr;
    Dim3 place{0, 0, 0};
    std::array<const BlockTrace*, 3> next{}; ///< Along x, y and z.
    const BlockTrace* farther = nullptr;     ///< `fartherBy` blocks along x.
    int fartherBy = 0;
};

/// How many sectors a run of consecutive blocks touches, worked out from one block.
///
/// An instruction's addresses mostly move by a fixed step from a block to its neighbour. Then the sectors of a box of
/// blocks are those of one block, swept along the steps, and no other block need run. Where the steps are not fixed,
/// the addresses are taken to fall at random.
class GridFootprint {
public:
    /// `extents` are the most sectors that each stream can have.
    GridFootprint(const Neighbours& neighbours, const Dim3& grid, std::vector<double> extents);

    [[nodiscard]] double sectors(std::size_t stream, double blocks) const;
    /// Of all the buffers.
    [[nodiscard]] double bytes(double blocks) const;

private:
    std::vector<double> m_extents;
    std::vector<double> m_blocks;             ///< The sizes of the boxes, rising.
    std::vector<std::vector<double>> m_swept; ///< For each stream and box.
    std::vector<double> m_scattered;          ///< For each stream, in one block.
};

} // namespace leeway
