#include "gpu-backends/emulator/faults/extents.h"

#include <algorithm>
#include <cstring>

namespace leeway::emulator::faults {
namespace {

constexpr std::size_t leastToJoin = 4096;

std::uint64_t sectorsIn(std::uint64_t bytes) {
    return (bytes + sectorBytes - 1) / sectorBytes;
}

bool joinTo(Extent& extent, const Extent& other) {
    if (other.region != extent.region || other.begin > extent.end || other.end < extent.begin)
        return false;
    extent = {extent.region, std::min(extent.begin, other.begin), std::max(extent.end, other.end)};
    return true;
}

} // namespace

Regions regionsOf(const DeviceMemory& memory) {
    Regions regions;
    for (const ptx::Space space : {ptx::Space::Global, ptx::Space::Const})
        for (const Region& region : memory.regions(space))
            regions.emplace_back(region.data, region.sizeBytes);
    return regions;
}

Extent extentOf(BufferIndex storage, const DeviceMemory& memory, const Regions& regions) {
    const std::span<std::byte> bytes = memory.bytesOf(storage);
    const auto found = std::ranges::find(regions, bytes.data(), &std::span<std::byte>::data);
    return {static_cast<std::uint32_t>(found - regions.begin()), 0, static_cast<std::uint32_t>(bytes.size())};
}

void ExtentSet::add(const Extent& extent) {
    if (!m_extents.empty() && joinTo(m_extents.back(), extent))
        return;
    m_extents.push_back(extent);
    if (m_extents.size() > 2 * m_joined + leastToJoin)
        m_joined = joined().size();
}

std::span<const Extent> ExtentSet::joined() {
    std::ranges::sort(m_extents, {}, [](const Extent& one) { return std::uint64_t{one.region} << 32 | one.begin; });
    std::size_t kept = 0;
    for (const Extent& extent : m_extents)
        if (kept == 0 || !joinTo(m_extents[kept - 1], extent))
            m_extents[kept++] = extent;
    m_extents.resize(kept);
    return m_extents;
}

void ExtentSet::clear() {
    m_extents.clear();
    m_joined = 0;
}

Damage::Damage(const Regions& faulty, const Regions& sound) : m_faulty(faulty), m_sound(sound) {
    for (const std::span<std::byte> region : faulty)
        m_marks.push_back({std::vector<std::uint8_t>(sectorsIn(region.size()))});
}

bool Damage::touches(const Extent& extent) const {
    const Marks& marks = m_marks[extent.region];
    const std::uint64_t first = std::max<std::uint64_t>(extent.begin / sectorBytes, marks.first);
    const std::uint64_t end = std::min(sectorsIn(extent.end), marks.end);
    return first < end && std::memchr(&marks.differs[first], 1, end - first) != nullptr;
}

void Damage::update(const Extent& extent) {
    Marks& marks = m_marks[extent.region];
    const std::span<std::byte> faulty = m_faulty[extent.region];
    for (std::uint64_t sector = extent.begin / sectorBytes; sector < sectorsIn(extent.end); ++sector) {
        const std::uint64_t at = sector * sectorBytes;
        const bool differs = std::memcmp(&faulty[at], &m_sound[extent.region][at],
                                         std::min<std::uint64_t>(sectorBytes, faulty.size() - at)) != 0;
        m_sectors += static_cast<int>(differs) - marks.differs[sector];
        marks.differs[sector] = differs;
        if (differs) {
            marks.first = std::min(marks.first, sector);
            marks.end = std::max(marks.end, sector + 1);
        }
    }
}

void Damage::clear() {
    for (Marks& marks : m_marks) {
        if (marks.first < marks.end)
            std::memset(&marks.differs[marks.first], 0, marks.end - marks.first);
        marks.first = UINT64_MAX;
        marks.end = 0;
    }
    m_sectors = 0;
}

} // namespace leeway::emulator::faults
