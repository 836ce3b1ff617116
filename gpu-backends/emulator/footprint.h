#pragma once

#include "gpu-backends/emulator/program.h"

namespace leeway::emulator {

/// How the addresses in a register lie to one another. Unrolled code uses one register for many accesses, so this is
/// worked out once, and the rest of each check is on single numbers.
struct Footprint {
    static constexpr std::int32_t irregular = -1;
    static constexpr int groupLanes = 8;

    /// From `first`, in bytes. A lane that takes no part has 0.
    alignas(64) std::array<std::int32_t, warpSize> distances;
    std::uint64_t first; ///< The address of the first lane that takes part.
    std::int32_t lowest; ///< Of the distances.
    std::int32_t highest;
    std::uint32_t anyBits;    ///< Those that are set in some distance.
    std::int32_t stride;      ///< From each lane to the next, if it is the same throughout and not negative.
    std::int32_t groupStride; ///< The same within each group of lanes.
    bool isCompact;           ///< The distances fit their type. If not, `measure` has found nothing.

    /// One whose distances are still to be filled in, and of which nothing else is claimed.
    [[nodiscard]] static Footprint unknown() {
        return {.lowest = -(1 << 30), .highest = 1 << 30, .stride = irregular, .groupStride = irregular};
    }

    template <typename Pointer>
    void measure(const Pointer* addresses, LaneMask lanes) {
        first = addresses[std::countr_zero(lanes)];
        if (lanes != allLanes || !measureRegular(addresses))
            measureAny(addresses, lanes);
    }

private:
    template <typename Pointer>
    bool measureRegular(const Pointer* addresses) {
        const Pointer step = addresses[1] - addresses[0];
        if (step >= 1 << 20 || addresses[warpSize - 1] - addresses[0] != step * (warpSize - 1))
            return false;
        Pointer expected = addresses[0];
        Pointer differences = 0;
        for (int lane = 0; lane < warpSize; ++lane, expected += step)
            differences |= addresses[lane] ^ expected;
        if (differences != 0)
            return false;
        anyBits = stride = groupStride = static_cast<std::int32_t>(step);
        for (int lane = 0; lane < warpSize; ++lane)
            distances[lane] = lane * stride;
        lowest = 0;
        highest = (warpSize - 1) * stride;
        return isCompact = true;
    }

    template <typename Pointer>
    void measureAny(const Pointer* __restrict addresses, LaneMask lanes) {
        const auto origin = static_cast<Pointer>(first);
        Pointer beyond = 0;
        std::int32_t least = 0;
        std::int32_t most = 0;
        std::int32_t bits = 0;
        for (int lane = 0; lane < warpSize; ++lane) {
            const Pointer distance = (addresses[lane] - origin) & -static_cast<Pointer>((lanes & laneBits[lane]) != 0);
            const auto narrow = distances[lane] = static_cast<std::int32_t>(distance);
            beyond |= distance + (1U << 30);
            least = narrow < least ? narrow : least;
            most = narrow > most ? narrow : most;
            bits |= narrow;
        }
        lowest = least;
        highest = most;
        anyBits = bits;
        isCompact = beyond >> 31 == 0;
        stride = least == most ? 0 : irregular;
        groupStride = isCompact ? strideWithinGroups() : irregular;
    }

    [[nodiscard]] std::int32_t strideWithinGroups() const {
        const std::int32_t step = distances[1] - distances[0];
        if (step < 0 || step > 8)
            return irregular;
        std::int32_t differences = 0;
        for (int group = 0; group < warpSize; group += groupLanes)
            for (int lane = 0; lane < groupLanes; ++lane)
                differences |= distances[group + lane] ^ (distances[group] + lane * step);
        return differences == 0 ? step : irregular;
    }
};

} // namespace leeway::emulator
