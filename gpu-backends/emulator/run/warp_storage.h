#pragma once

#include "core/job/job_result.h"
#include "gpu-backends/emulator/program.h"

namespace leeway::emulator {

/// The index, x fastest, of the `flat`-th element of a grid or a block.
[[nodiscard]] Dim3 unflatten(std::uint64_t flat, const Dim3& extent);

/// Whether a special register is the same in every launch with blocks of one size, and in every block.
[[nodiscard]] bool dependsOnBlockAlone(Special special);
/// The value of such a one.
[[nodiscard]] std::uint32_t valueInBlock(Special special, std::uint32_t thread, const Dim3& block);

/// Registers, followed by local memory, for the warps of one launch. What an exited warp had goes to the next one, so
/// a kernel without barriers stays in the processor's first cache.
class WarpStorage {
public:
    WarpStorage(const Program& program, const LaunchShape& shape);

    /// Ready for this warp of this block to start.
    [[nodiscard]] std::byte* acquire(const Dim3& block, std::size_t warp);
    /// From now on `acquireForCode` sets all the lanes of some specials and zeroed slots, and the first of others.
    void prepareForCode(std::span<const Slot> whole, std::span<const Slot> firstLanes);
    [[nodiscard]] std::byte* acquireForCode(const Dim3& block, std::size_t warp);
    void release(std::byte* registers) { m_free.push_back(registers); }
    [[nodiscard]] std::size_t sizeBytes() const { return m_program.registerBytes + warpSize * m_program.localBytes; }

private:
    struct alignas(64) Line {
        std::array<std::byte, 64> bytes;
    };
    /// Where a slot gets its values from: the threads' of a special, the block's index, or else zeros.
    struct Source {
        Slot slot;
        const std::uint32_t* threads = nullptr;
        std::uint32_t Dim3::* axis = nullptr;
    };
    std::byte* make();
    std::byte* take();
    [[nodiscard]] std::vector<Source> sourcesOf(std::span<const Slot> slots) const;
    static void fill(std::span<const Source> sources, std::byte* registers, const Dim3& block, std::size_t warp);

    const Program& m_program;
    std::vector<std::vector<Line>> m_all;
    std::vector<std::byte*> m_free;
    /// For each of the program's special registers, its value in every thread of a block.
    std::vector<std::vector<std::uint32_t>> m_specials;
    std::vector<Source> m_forInterpreter;
    std::vector<Source> m_wholeForCode;
    std::vector<Source> m_firstLanesForCode;
};

} // namespace leeway::emulator
