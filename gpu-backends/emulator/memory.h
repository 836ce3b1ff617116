#pragma once

#include "core/job/job.h"
#include "core/ptx/module.h"
#include "gpu-backends/emulator/heap.h"
#include "gpu-backends/emulator/textures.h"

namespace leeway::emulator {

inline constexpr std::uint32_t sectorBytes = 32;

/// Zeroed, page-aligned bytes that cost nothing until they are touched.
class Pages {
public:
    /// Bytes that will all be touched come in large pages, which are quicker to get and to use.
    enum class Use { Sparse, Whole };

    /// Throws std::bad_alloc.
    explicit Pages(std::size_t size, Use use = Use::Sparse);

    [[nodiscard]] std::byte* data() const { return m_data.get(); }
    [[nodiscard]] std::span<std::byte> bytes() const { return {data(), m_data.get_deleter().size}; }

private:
    struct Unmap {
        std::size_t size;
        void operator()(std::byte* data) const;
    };
    std::unique_ptr<std::byte, Unmap> m_data;
};

/// One buffer or variable. Each lies in the middle of its own wide range of addresses, so an address that has run off
/// either end still tells which one was meant.
struct Region {
    std::byte* data = nullptr;
    std::uint64_t address = 0; ///< In its own space.
    std::uint64_t sizeBytes = 0;
    ptx::Space space = ptx::Space::Global;
    std::uint32_t index = 0;      ///< Among those of its space.
    std::uint32_t laneStride = 0; ///< Local memory has a copy for each lane.
    std::uint32_t elementBytes = 1;
    std::string name; ///< For messages: "buffer 'a'".
};

/// Offsets into a region have 32 bits.
inline constexpr std::uint64_t maxRegionBytes = UINT32_MAX;
/// Addresses outside global memory have 32 bits, which limits the number and size of the regions there.
inline constexpr std::size_t maxSmallRegions = 1023;
inline constexpr std::uint64_t maxSmallRegionBytes = 1 << 20;

[[nodiscard]] constexpr int regionShift(ptx::Space space) {
    return space == ptx::Space::Global ? 40 : 22;
}

[[nodiscard]] constexpr std::uint64_t regionAddress(ptx::Space space, std::uint64_t index) {
    return (2 * index + 3) << (regionShift(space) - 1);
}

/// What turns an address in a space into a generic one when it is added.
[[nodiscard]] constexpr std::uint64_t windowOf(ptx::Space space) {
    return space <= ptx::Space::Global ? 0 : static_cast<std::uint64_t>(space) << 32;
}

[[nodiscard]] constexpr ptx::Space spaceOfGeneric(std::uint64_t address) {
    const bool inWindow = address >= windowOf(ptx::Space::Shared) && address >> 32 <= windowOf(ptx::Space::Param) >> 32;
    return inWindow ? static_cast<ptx::Space>(address >> 32) : ptx::Space::Global;
}

/// What a pointer to a function holds.
[[nodiscard]] constexpr std::uint64_t functionAddress(std::uint32_t function) {
    return (std::uint64_t{function} + 1) * 256;
}

/// The memory that outlives a launch: a job's buffers and textures, and its module's variables and heap.
class DeviceMemory {
public:
    [[nodiscard]] static Result<DeviceMemory> create(const Job& job, const ptx::Module& module,
                                                     Pages::Use use = Pages::Use::Sparse);

    [[nodiscard]] std::span<const Region> regions(ptx::Space space) const {
        return space == ptx::Space::Const ? m_constant : m_global;
    }
    /// Takes the place of the global region with the same index. A job never does this; a program does, between
    /// launches.
    void replaceGlobal(const Region& region) { m_global[region.index] = region; }
    [[nodiscard]] std::span<std::byte> bytesOf(BufferIndex buffer) const { return m_buffers[buffer].bytes; }
    /// The same without a copy, for when nothing will change them again.
    [[nodiscard]] Blob finalBytesOf(BufferIndex buffer) const;
    /// As a generic address.
    [[nodiscard]] std::uint64_t addressOf(BufferIndex buffer) const { return m_buffers[buffer].address; }
    /// In the variable's own space. One that the module only declares has none.
    [[nodiscard]] std::optional<std::uint64_t> addressOfVariable(std::uint32_t variable) const;
    /// The handle of a texture of a buffer, for the next launch.
    [[nodiscard]] std::uint64_t bindTexture(BufferIndex buffer, const Texture& texture);
    [[nodiscard]] Textures& textures() { return m_textures; }
    [[nodiscard]] const Textures& textures() const { return m_textures; }
    /// Null unless the module declares `malloc`.
    [[nodiscard]] Heap* heap() const { return m_heap.get(); }

private:
    struct Buffer {
        std::span<std::byte> bytes;
        std::uint64_t address = 0;
        ScalarType type = ScalarType::F32;
        ptx::Space space = ptx::Space::Global;
        std::uint32_t region = 0;
    };
    Result<Region*> add(ptx::Space space, std::uint64_t sizeBytes, std::string name, const Location& where);
    Result<Region*> regionOfSymbol(const JobBuffer& buffer, const Job& job, const ptx::Module& module);
    Region& regionOf(std::uint32_t variable, const ptx::Module& module);
    [[nodiscard]] std::uint64_t initialValue(const ptx::Operand& value, ptx::Type type,
                                             const ptx::Module& module) const;

    Pages::Use m_use = Pages::Use::Sparse;
    std::vector<std::shared_ptr<Pages>> m_pages;
    std::vector<Region> m_global;
    std::vector<Region> m_constant;
    std::vector<Buffer> m_buffers;
    std::map<std::uint32_t, std::uint64_t> m_variables;
    Textures m_textures;
    std::unique_ptr<Heap> m_heap;
};

/// The bits that a number in the PTX text stands for in an instruction or a variable of this type.
[[nodiscard]] std::uint64_t literalBits(const ptx::Operand& number, ptx::Type type);

} // namespace leeway::emulator
