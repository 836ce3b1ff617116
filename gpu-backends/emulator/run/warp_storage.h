#pragma once

#include "core/job/job_result.h"
#include "gpu-backends/emulator/program.h"

namespace leeway::emulator {

/// The index, x fastest, of the `flat`-th element of a grid or a block.
[[nodiscard]] Dim3 unflatten(std::uint64_t flat, const Dim3& extent);

/// Registers, followed by local memory, for the warps of one launch. What an exited warp had goes to the next one, so
/// a kernel without barriers stays in the processor's first cache.
class WarpStorage {
public:
    WarpStorage(const Program& program, const LaunchShape& shape);

    /// Ready for this warp of this block to start.
    [[nodiscard]] std::byte* acquire(const Dim3& block, std::size_t warp);
    void release(std::byte* registers) { m_free.push_back(registers); }
    [[nodiscard]] std::size_t sizeBytes() const { return m_program.registerBytes + warpSize * m_program.localBytes; }

private:
    struct alignas(64) Line {
        std::array<std::byte, 64> bytes;
    };
    std::byte* make();

    const Program& m_program;
    std::vector<std::vector<Line>> m_all;
    std::vector<std::byte*> m_free;
    /// For each of the program's special registers, its value in every thread of a block.
    std::vector<std::vector<std::uint32_t>> m_specials;
};

} // namespace leeway::emulator
