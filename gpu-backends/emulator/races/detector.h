#pragma once

#include "gpu-backends/emulator/races/places.h"
#include "gpu-backends/emulator/races/shadow.h"

#include <map>

namespace leeway::emulator {

/// Two places that met at one word with no order between them.
struct Conflict {
    std::array<std::uint32_t, 2> places;
    ptx::Space space;
    std::uint32_t region;
    Race::Kind kind;
    bool isWithinWarp;

    auto operator<=>(const Conflict&) const = default;
};

/// How often a conflict came about in a block, and between which threads at first.
struct Sighting {
    std::uint64_t times = 0;
    std::array<std::uint32_t, 2> threads{};
    std::uint32_t offsetBytes = 0;
};

using Conflicts = std::map<Conflict, Sighting>;

/// Finds the conflicts in one block at a time.
///
/// An access is compared with the marks that earlier ones left on its words, and conflicts with those that `Ordering`
/// does not put before it. So a race is found whichever way round its accesses ran. A barrier that the whole block
/// passes wipes all marks. Reads of an array that nothing has written since are only listed, and become marks if a
/// write comes: between two barriers most arrays are only read, and cost next to nothing.
class Detector {
public:
    /// It gives up on the block after checking `budget` words. Conflicts of two marked accesses are optional.
    void startBlock(const Places& places, std::uint64_t budget, bool findsMarked);
    [[nodiscard]] Ordering& ordering() { return m_ordering; }
    /// Before the access takes effect.
    void check(const Access& access, std::size_t warp);
    /// Everything so far is ordered before everything to come.
    void forget();

    [[nodiscard]] const Conflicts& conflicts() const { return m_conflicts; }
    /// Whether nothing went unchecked for want of time or room.
    [[nodiscard]] bool isWhole() const { return m_isWhole; }

private:
    /// An access, free of the machine's state.
    struct Visit {
        std::array<std::uint32_t, warpSize> offsets;
        std::uint32_t sizeBytes;
        Mark mark;
    };
    struct Array {
        bool isWritten = false;
        std::vector<Visit> reads;         ///< While it is not.
        std::vector<std::uint8_t> filled; ///< For each word of a shared one, the bytes that the block has written.
    };

    Array& arrayOf(const Region& region);
    void markListedReads(Array& array, const Region& region);
    void checkRead(const Region& region, std::uint32_t offset, const Mark& read);
    void checkWrite(const Region& region, Array& array, std::uint32_t offset, Mark write);
    [[nodiscard]] LaneMask rivalsOf(const Mark& mark, const Mark& earlier) const;
    void note(const Region& region, std::uint32_t offset, const Mark& mark, const Mark& earlier, LaneMask rivals,
              bool isSameValue);
    void synchronise(const Access& access, const Places::Instruction& instruction, std::size_t warp);

    const Places* m_places = nullptr;
    Ordering m_ordering;
    Shadow m_shadow;
    std::array<std::vector<Array>, 2> m_arrays; ///< Global, then shared.
    std::size_t m_listedReads = 0;
    std::uint64_t m_budget = 0;
    bool m_findsMarked = false;
    bool m_isWhole = true;
    Conflicts m_conflicts;
    Conflicts::value_type* m_lastConflict = nullptr;
};

} // namespace leeway::emulator
