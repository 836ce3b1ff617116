#pragma once

#include "gpu-backends/emulator/run/launch.h"

namespace leeway::emulator {

/// What a kernel's accesses mean for races. Those of one line that act alike share a place.
struct Places {
    struct Place {
        Location where;
        Race::Action action = Race::Action::Read;
        bool isMarked = false; ///< Atomic or volatile.
        bool commutes = false; ///< An update whose result is not used, and that comes out the same in any order.

        auto operator<=>(const Place&) const = default;
    };
    struct Instruction {
        /// One for each Access::Kind, since a copy both reads and writes.
        std::array<std::uint32_t, 3> places{};
        bool isChecked = false;
        bool isWarpWide = false; ///< The warp makes it as one, so its lanes meet before and after.
        bool hasValues = false;  ///< Its op's slots hold what it stores.
        bool acquires = false;
        bool releases = false; ///< With no need of a fence before it.
    };

    std::vector<Place> places;
    std::vector<Instruction> instructions; ///< The program's.
};

[[nodiscard]] Places placesOf(const LaunchContext& context);

} // namespace leeway::emulator
