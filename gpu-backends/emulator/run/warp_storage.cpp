#include "gpu-backends/emulator/run/warp_storage.h"

#include "gpu-backends/emulator/machine.h"

#include <algorithm>
#include <cstring>

namespace leeway::emulator {
namespace {

bool isOneOfThree(Special special, Special x) {
    return special >= x && static_cast<int>(special) < static_cast<int>(x) + 3;
}

std::uint32_t component(const Dim3& value, Special special) {
    return std::array{value.x, value.y, value.z}[static_cast<std::size_t>(special) % 3];
}

/// Any but the block's index.
std::uint32_t valueOf(Special special, std::uint32_t thread, const Program& program, const LaunchShape& shape) {
    if (isOneOfThree(special, Special::ThreadX))
        return component(unflatten(thread, shape.block), special);
    if (isOneOfThree(special, Special::BlockSizeX))
        return component(shape.block, special);
    if (isOneOfThree(special, Special::GridSizeX))
        return component(shape.grid, special);
    const LaneMask own = laneBits[thread % warpSize];
    switch (special) {
    case Special::Lane: return thread % warpSize;
    case Special::Warp: return thread / warpSize;
    case Special::LanesEqual: return own;
    case Special::LanesBelow: return own - 1;
    case Special::LanesUpTo: return own | (own - 1);
    case Special::LanesAbove: return ~(own | (own - 1));
    case Special::LanesFrom: return ~(own - 1);
    case Special::DynamicSharedBytes: return shape.dynamicSharedBytes;
    case Special::TotalSharedBytes:
        return static_cast<std::uint32_t>(program.staticSharedBytes) + shape.dynamicSharedBytes;
    default: return 0;
    }
}

} // namespace

Dim3 unflatten(std::uint64_t flat, const Dim3& extent) {
    return {static_cast<std::uint32_t>(flat % extent.x), static_cast<std::uint32_t>(flat / extent.x % extent.y),
            static_cast<std::uint32_t>(flat / extent.x / extent.y)};
}

WarpStorage::WarpStorage(const Program& program, const LaunchShape& shape) : m_program(program) {
    const std::size_t threads = (shape.block.volume() + warpSize - 1) / warpSize * warpSize;
    for (const auto& [slot, special] : program.specials) {
        std::vector<std::uint32_t>& values = m_specials.emplace_back(threads);
        for (std::uint32_t thread = 0; thread < threads; ++thread)
            values[thread] = valueOf(special, thread, program, shape);
    }
}

std::byte* WarpStorage::make() {
    std::byte* registers = m_all.emplace_back(sizeBytes() / sizeof(Line)).front().bytes.data();
    for (const auto& [slot, bits] : m_program.constants) {
        if (slot.wide)
            std::fill_n(lanesAt<std::uint64_t>(registers, slot.offset), warpSize, bits);
        else
            std::fill_n(lanesAt<std::uint32_t>(registers, slot.offset), warpSize, static_cast<std::uint32_t>(bits));
    }
    return registers;
}

std::byte* WarpStorage::acquire(const Dim3& block, std::size_t warp) {
    if (m_free.empty())
        m_free.push_back(make());
    std::byte* registers = m_free.back();
    m_free.pop_back();
    for (std::size_t i = 0; i < m_specials.size(); ++i) {
        const auto& [slot, special] = m_program.specials[i];
        auto* lanes = lanesAt<std::uint32_t>(registers, slot.offset);
        if (isOneOfThree(special, Special::BlockX))
            std::fill_n(lanes, warpSize, component(block, special));
        else
            std::memcpy(lanes, &m_specials[i][warp * warpSize], warpSize * sizeof *lanes);
    }
    // Whatever a kernel reads before it writes must not depend on which warp was here before.
    for (const Slot slot : m_program.zeroed)
        std::memset(registers + slot.offset, 0, slot.sizeBytes());
    std::memset(registers + m_program.registerBytes, 0, warpSize * m_program.localBytes);
    return registers;
}

} // namespace leeway::emulator
