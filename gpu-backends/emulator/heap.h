#pragma once

#include <cstdint>
#include <map>

namespace leeway::emulator {

/// Which parts of one region `malloc` has handed out. Only the block that has the turn may use it.
class Heap {
public:
    /// A card's default.
    static constexpr std::uint64_t sizeBytes = 8 << 20;

    explicit Heap(std::uint64_t address) : m_free{{address, sizeBytes}} {}

    /// An address that is a multiple of 16 and of `alignment`, a power of two, or 0 if there is no room.
    [[nodiscard]] std::uint64_t allocate(std::uint64_t bytes, std::uint64_t alignment);
    /// False unless the address is one that is still allocated.
    [[nodiscard]] bool release(std::uint64_t address);

private:
    // Sizes, by address.
    std::map<std::uint64_t, std::uint64_t> m_free;
    std::map<std::uint64_t, std::uint64_t> m_used;
};

} // namespace leeway::emulator
