#include "gpu-backends/emulator/jit/plan/pattern.h"

#include "gpu-backends/emulator/machine.h"

#include <algorithm>

namespace leeway::emulator::jit {
namespace {

template <typename Word>
void spreadWords(const Offsets& offsets, Word* __restrict lanes) {
    const auto root = static_cast<Word>(lanes[0] - offsets[0]);
    for (int lane = 0; lane < warpSize; ++lane)
        lanes[lane] = static_cast<Word>(root + offsets[lane]);
}

template <typename Word>
bool gatherWords(const Pattern& pattern, Word* values, LaneMask lanes) {
    const int first = std::countr_zero(lanes);
    const auto root = static_cast<Word>(lanes ? values[first] - pattern.offsets[first] : 0);
    auto differences = static_cast<Word>(root & lowBits(pattern.zeros));
    for (int lane = 0; lane < warpSize; ++lane)
        differences |= (values[lane] ^ static_cast<Word>(root + pattern.offsets[lane])) &
                       -static_cast<Word>((lanes & laneBits[lane]) != 0);
    if (differences == 0)
        values[0] = static_cast<Word>(root + pattern.offsets[0]);
    return differences == 0;
}

} // namespace

bool isUniform(const Offsets& offsets) {
    return std::ranges::count(offsets, offsets[0]) == warpSize;
}

Pattern Pattern::of(int width, int zeros, Offsets offsets) {
    const std::uint64_t excess = offsets[0] & ~lowBits(zeros);
    for (std::uint64_t& offset : offsets)
        offset = (offset - excess) & lowBits(width);
    return {width, zeros, offsets};
}

std::optional<Pattern> join(const Pattern& a, const Pattern& b) {
    const std::uint64_t gap = a.offsets[0] - b.offsets[0];
    for (int lane = 0; lane < warpSize; ++lane)
        if ((a.offsets[lane] - b.offsets[lane] - gap) & lowBits(a.width))
            return std::nullopt;
    return Pattern::of(a.width, std::min({a.zeros, b.zeros, std::countr_zero(gap)}), a.offsets);
}

void spread(const Pattern& pattern, std::byte* slot) {
    if (pattern.width == 64)
        spreadWords(pattern.offsets, lanesAt<std::uint64_t>(slot, 0));
    else
        spreadWords(pattern.offsets, lanesAt<std::uint32_t>(slot, 0));
}

bool gather(const Pattern& pattern, std::byte* slot, LaneMask lanes) {
    return pattern.width == 64 ? gatherWords(pattern, lanesAt<std::uint64_t>(slot, 0), lanes)
                               : gatherWords(pattern, lanesAt<std::uint32_t>(slot, 0), lanes);
}

} // namespace leeway::emulator::jit
