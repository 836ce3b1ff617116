#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>

namespace leeway {

/// In a job whose goal is ranges, a `mov` to a register with this name and a number shows a value to the emulator.
inline constexpr std::string_view markRegisterStem = "leeway_mark_";

/// What is known of all the values that something held. The three bounds leave NaN and the infinities out.
struct SeenValues {
    /// Below this, f16 keeps fewer digits than bf16.
    static constexpr double tinyMagnitude = 0x1p-17;

    double minimum = HUGE_VAL;
    double maximum = -HUGE_VAL;
    double smallestMagnitude = HUGE_VAL; ///< Of those that are not zero.
    std::uint64_t nonZero = 0;           ///< How many were finite and not zero.
    std::uint64_t tiny = 0;              ///< How many of those were below `tinyMagnitude`.
    std::uint64_t nonFinite = 0;

    [[nodiscard]] bool hasFinite() const { return minimum <= maximum; }
    [[nodiscard]] double largestMagnitude() const { return hasFinite() ? std::max(-minimum, maximum) : 0; }

    void add(double value) {
        if (!std::isfinite(value)) {
            ++nonFinite;
            return;
        }
        // Adding zero turns -0 into 0, so that the order of values does not matter.
        minimum = std::min(minimum, value + 0.0);
        maximum = std::max(maximum, value + 0.0);
        if (value == 0)
            return;
        smallestMagnitude = std::min(smallestMagnitude, std::abs(value));
        ++nonZero;
        tiny += std::abs(value) < tinyMagnitude;
    }

    SeenValues& operator+=(const SeenValues& other) {
        minimum = std::min(minimum, other.minimum);
        maximum = std::max(maximum, other.maximum);
        smallestMagnitude = std::min(smallestMagnitude, other.smallestMagnitude);
        nonZero += other.nonZero;
        tiny += other.tiny;
        nonFinite += other.nonFinite;
        return *this;
    }
    bool operator==(const SeenValues&) const = default;
};

} // namespace leeway
