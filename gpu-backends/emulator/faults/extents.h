#pragma once

#include "gpu-backends/emulator/memory.h"

namespace leeway::emulator::faults {

/// The bytes of each region that outlives a launch: the global ones, and then the constant ones.
using Regions = std::vector<std::span<std::byte>>;

[[nodiscard]] Regions regionsOf(const DeviceMemory& memory);

/// Some bytes of one of those.
struct Extent {
    std::uint32_t region = 0;
    std::uint32_t begin = 0;
    std::uint32_t end = 0; ///< Excluded.

    [[nodiscard]] std::span<std::byte> in(const Regions& regions) const {
        return regions[region].subspan(begin, end - begin);
    }
};

[[nodiscard]] Extent extentOf(BufferIndex storage, const DeviceMemory& memory, const Regions& regions);

/// A set of bytes, whose size does not grow with how often they are added.
class ExtentSet {
public:
    void add(const Extent& extent);
    /// In order, and apart.
    [[nodiscard]] std::span<const Extent> joined();
    void clear();

private:
    std::vector<Extent> m_extents;
    std::size_t m_joined = 0;
};

/// The 32-byte sectors in which a faulty run's memory differs from what the run without a fault had at that moment.
class Damage {
public:
    /// Both must outlive it, and start alike.
    Damage(const Regions& faulty, const Regions& sound);

    [[nodiscard]] bool isNone() const { return m_sectors == 0; }
    [[nodiscard]] bool touches(const Extent& extent) const;
    /// Looks again at bytes that have changed on either side.
    void update(const Extent& extent);
    void clear();

private:
    struct Marks {
        std::vector<std::uint8_t> differs;
        std::uint64_t first = UINT64_MAX; ///< No sector before this differs, nor any from `end` on.
        std::uint64_t end = 0;
    };

    const Regions& m_faulty;
    const Regions& m_sound;
    std::vector<Marks> m_marks;
    std::int64_t m_sectors = 0;
};

} // namespace leeway::emulator::faults
