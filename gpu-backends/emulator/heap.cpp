#include "gpu-backends/emulator/heap.h"

#include <algorithm>

namespace leeway::emulator {

std::uint64_t Heap::allocate(std::uint64_t bytes, std::uint64_t alignment) {
    constexpr std::uint64_t unit = 16;
    if (bytes > sizeBytes || alignment > sizeBytes)
        return 0;
    const auto roundUp = [](std::uint64_t value, std::uint64_t step) { return (value + step - 1) / step * step; };
    bytes = roundUp(std::max(bytes, unit), unit);
    for (const auto& gap : m_free) {
        const auto [start, room] = gap;
        const std::uint64_t address = roundUp(start, std::max(alignment, unit));
        if (address + bytes > start + room)
            continue;
        m_free.erase(start);
        if (address > start)
            m_free.emplace(start, address - start);
        if (address + bytes < start + room)
            m_free.emplace(address + bytes, start + room - address - bytes);
        m_used.emplace(address, bytes);
        return address;
    }
    return 0;
}

bool Heap::release(std::uint64_t address) {
    auto used = m_used.extract(address);
    if (!used)
        return false;
    if (const auto after = m_free.extract(address + used.mapped()))
        used.mapped() += after.mapped();
    const auto gap = m_free.insert(std::move(used)).position;
    if (gap != m_free.begin() && std::prev(gap)->first + std::prev(gap)->second == address) {
        std::prev(gap)->second += gap->second;
        m_free.erase(gap);
    }
    return true;
}

} // namespace leeway::emulator
