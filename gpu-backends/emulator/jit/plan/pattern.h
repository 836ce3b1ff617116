#pragma once

#include "gpu-backends/emulator/program.h"

namespace leeway::emulator::jit {

/// A number for each lane, with no bits beyond the width of its type.
using Offsets = std::array<std::uint64_t, warpSize>;

[[nodiscard]] constexpr std::uint64_t lowBits(int count) {
    return count >= 64 ? UINT64_MAX : (std::uint64_t{1} << count) - 1;
}

[[nodiscard]] constexpr std::int64_t signedOf(std::uint64_t bits, int width) {
    return static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width);
}

[[nodiscard]] bool isUniform(const Offsets& offsets);

/// What the lanes of a slot hold: one number, the *root*, which is known only at run time, plus an offset for each
/// lane. Uniform and affine values are patterns, and so are the indices of a warp that spans several rows of its block.
///
/// Compiled code keeps only lane 0 of such a slot up to date.
struct Pattern {
    int width = 32;
    int zeros = 0;     ///< The root is a multiple of 2^zeros. With `width` of them it is 0, and the lanes are known.
    Offsets offsets{}; ///< The first is below 2^zeros.

    /// Moves into the root what the first offset has too much.
    [[nodiscard]] static Pattern of(int width, int zeros, Offsets offsets);

    auto operator<=>(const Pattern&) const = default;
};

/// The most exact pattern that covers both, if there is one.
[[nodiscard]] std::optional<Pattern> join(const Pattern& a, const Pattern& b);

/// Fills a slot's lanes from its first.
void spread(const Pattern& pattern, std::byte* slot);

/// Whether these lanes of a slot follow a pattern. If so, the first lane is made to follow it too.
[[nodiscard]] bool gather(const Pattern& pattern, std::byte* slot, LaneMask lanes);

} // namespace leeway::emulator::jit
