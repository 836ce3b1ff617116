#pragma once

#include <cstdint>
#include <vector>

namespace leeway {

/// One step of a warp, as its SM's L1 sees it.
struct WarpEvent {
    enum class Kind : std::uint8_t {
        Load,
        BypassingLoad, ///< It goes to L2, and leaves nothing in L1.
        Store,
        Atomic,
        Wait, ///< For the warp's loads.
        Barrier,
        // The trips of a loop that stand for others. The event at their end has as its weight how many trips each of
        // them stands for.
        WindowStart,
        WindowMiddle,
        WindowEnd,
    };
    Kind kind = Kind::Load;
    std::uint8_t sectors = 0; ///< A bit for each of the line's four.
    bool continues = false;   ///< It is another line of the same warp access as the event before.
    std::uint8_t work = 0;    ///< Instructions since the event before.
    std::uint32_t site = 0;   ///< The instruction that it belongs to, numbered from 0.
    std::uint32_t buffer = 0;
    std::uint32_t line = 0; ///< Within the buffer.
    float weight = 1;       ///< How many such events it stands for.

    [[nodiscard]] bool isAccess() const { return kind <= Kind::Atomic; }
    [[nodiscard]] bool writes() const { return kind == Kind::Store || kind == Kind::Atomic; }
    [[nodiscard]] bool reads() const { return isAccess() && kind != Kind::Store; }
    [[nodiscard]] std::uint64_t address() const { return std::uint64_t{buffer} << 32 | line; }
};

/// What a block does to global memory, warp by warp. It never leaves the emulator's process.
using BlockTrace = std::vector<std::vector<WarpEvent>>;

} // namespace leeway
