#include "gpu-backends/emulator/run/warp_storage.h"

#include "gpu-backends/emulator/machine.h"

#include <algorithm>
#include <cstring>

namespace leeway::emulator {
namespace {

bool isOneOfThree(Special special, Special x) {
    return special >= x && static_cast<int>(special) < static_cast<int>(x) + 3;
}

std::uint32_t Dim3::* axisOf(Special special) {
    return std::array{&Dim3::x, &Dim3::y, &Dim3::z}[static_cast<std::size_t>(special) % 3];
}

std::uint32_t component(const Dim3& value, Special special) {
    return value.*axisOf(special);
}

/// Any but the block's index.
std::uint32_t valueOf(Special special, std::uint32_t thread, const Program& program, const LaunchShape& shape) {
    if (dependsOnBlockAlone(special))
        return valueInBlock(special, thread, shape.block);
    if (isOneOfThree(special, Special::GridSizeX))
        return component(shape.grid, special);
    return shape.dynamicSharedBytes +
           (special == Special::TotalSharedBytes ? static_cast<std::uint32_t>(program.staticSharedBytes) : 0);
}

} // namespace

bool dependsOnBlockAlone(Special special) {
    return !isOneOfThree(special, Special::BlockX) && !isOneOfThree(special, Special::GridSizeX) &&
           special < Special::DynamicSharedBytes;
}

std::uint32_t valueInBlock(Special special, std::uint32_t thread, const Dim3& block) {
    if (isOneOfThree(special, Special::ThreadX))
        return component(unflatten(thread, block), special);
    const LaneMask own = laneBits[thread % warpSize];
    switch (special) {
    case Special::Lane: return thread % warpSize;
    case Special::Warp: return thread / warpSize;
    case Special::LanesEqual: return own;
    case Special::LanesBelow: return own - 1;
    case Special::LanesUpTo: return own | (own - 1);
    case Special::LanesAbove: return ~(own | (own - 1));
    case Special::LanesFrom: return ~(own - 1);
    default: return component(block, special);
    }
}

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
    // Whatever a kernel reads before it writes must not depend on which warp was here before.
    std::vector<Slot> slots = program.zeroed;
    std::ranges::transform(program.specials, std::back_inserter(slots), &std::pair<Slot, Special>::first);
    m_forInterpreter = sourcesOf(slots);
}

std::vector<WarpStorage::Source> WarpStorage::sourcesOf(std::span<const Slot> slots) const {
    std::vector<Source> sources;
    for (const Slot slot : slots) {
        const auto& specials = m_program.specials;
        const auto found = std::ranges::find(specials, slot, &std::pair<Slot, Special>::first);
        if (found != specials.end() && isOneOfThree(found->second, Special::BlockX))
            sources.push_back({slot, nullptr, axisOf(found->second)});
        else if (found != specials.end())
            sources.push_back({slot, m_specials[found - specials.begin()].data()});
        else if (std::ranges::count(m_program.zeroed, slot) > 0)
            sources.push_back({slot});
    }
    return sources;
}

void WarpStorage::prepareForCode(std::span<const Slot> whole, std::span<const Slot> firstLanes) {
    m_wholeForCode = sourcesOf(whole);
    m_firstLanesForCode = sourcesOf(firstLanes);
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

std::byte* WarpStorage::take() {
    if (m_free.empty())
        m_free.push_back(make());
    std::byte* registers = m_free.back();
    m_free.pop_back();
    if (m_program.localBytes > 0)
        std::memset(registers + m_program.registerBytes, 0, warpSize * m_program.localBytes);
    return registers;
}

void WarpStorage::fill(std::span<const Source> sources, std::byte* registers, const Dim3& block, std::size_t warp) {
    for (const auto& [slot, threads, axis] : sources) {
        auto* lanes = lanesAt<std::uint32_t>(registers, slot.offset);
        if (threads)
            std::memcpy(lanes, threads + warp * warpSize, warpSize * sizeof *lanes);
        else if (axis)
            std::fill_n(lanes, warpSize, block.*axis);
        else
            std::memset(lanes, 0, slot.sizeBytes());
    }
}

std::byte* WarpStorage::acquire(const Dim3& block, std::size_t warp) {
    std::byte* registers = take();
    fill(m_forInterpreter, registers, block, warp);
    return registers;
}

std::byte* WarpStorage::acquireForCode(const Dim3& block, std::size_t warp) {
    std::byte* registers = take();
    if (!m_wholeForCode.empty())
        fill(m_wholeForCode, registers, block, warp);
    // A narrow slot's second lane is set too, and means nothing.
    for (const auto& [slot, threads, axis] : m_firstLanesForCode)
        *lanesAt<std::uint64_t>(registers, slot.offset) = threads ? threads[warp * warpSize] : axis ? block.*axis : 0;
    return registers;
}

} // namespace leeway::emulator
