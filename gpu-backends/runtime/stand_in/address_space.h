#pragma once

#include "gpu-backends/emulator/memory.h"

#include <deque>

namespace leeway::stand_in {

/// All of a program's global memory, in the emulator's regions. Each allocation has a region to itself while there are
/// enough, and so its own bounds; the rest share one.
///
/// Each module needs a DeviceMemory of its own. They all have the same regions at the same places: first those whose
/// addresses the host can use too, then every module's variables, then the device's allocations.
class AddressSpace {
public:
    enum class Kind { Device, Managed, Pinned, Variable, Registered };

    struct Allocation {
        Kind kind = Kind::Device;
        std::uint64_t address = 0;
        std::span<std::byte> bytes;
        std::uint32_t region = 0;
    };

    AddressSpace();

    /// Zeroed memory. Managed and pinned memory has one address on both sides. Null if there is no room.
    const Allocation* allocate(Kind kind, std::size_t sizeBytes);
    /// A global address for bytes that lie elsewhere, and stay there. Null if there is no room.
    const Allocation* expose(Kind kind, std::span<std::byte> bytes, std::string name);
    void release(const Allocation& allocation);

    /// The allocation that an address lies in, or null.
    [[nodiscard]] const Allocation* find(std::uint64_t address) const;
    [[nodiscard]] const std::map<std::uint64_t, Allocation>& allocations() const { return m_allocations; }
    [[nodiscard]] const emulator::Region& regionOf(const Allocation& allocation) const {
        return m_regions[allocation.region];
    }

    /// A module's code, and the memory that its kernels see.
    struct View {
        ptx::Module module;
        emulator::DeviceMemory memory;
    };
    /// Parses PTX and places its variables. The view lives as long as the address space.
    [[nodiscard]] Result<View*> load(std::string ptx, const std::string& name);
    /// The bytes of a module's variable, if it has one of this name.
    [[nodiscard]] static std::optional<std::span<std::byte>> variable(const View& view, const std::string& name);
    /// Has a `__device__` variable lie in other bytes from now on.
    void moveVariable(const View& view, const std::string& name, std::byte* to);

private:
    /// Regions are handed out in turn, so that a pointer to freed memory stays invalid for as long as can be.
    struct Range {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
        std::uint32_t next = 0;
    };
    std::optional<std::uint32_t> takeRegion(Range& range);
    const Allocation* allocateInArena(Kind kind, std::size_t sizeBytes);
    const Allocation* occupy(Kind kind, std::uint32_t region, std::span<std::byte> bytes, std::string name);
    void publish(std::uint32_t region);

    std::vector<emulator::Region> m_regions;
    std::map<std::uint64_t, Allocation> m_allocations;
    std::deque<View> m_views;
    Range m_sharedWithHost;
    Range m_deviceOnly;
    std::uint32_t m_nextVariable;
    std::optional<std::uint32_t> m_arena;
    std::size_t m_arenaUsedBytes = 0;
    std::uint64_t m_count = 0;
};

} // namespace leeway::stand_in
