#include "plugins/swizzle/layouts.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace leeway::swizzle {

namespace {

constexpr std::uint32_t bankCount = 32;
constexpr std::uint32_t wordBytes = 4;
constexpr std::uint32_t maxShift = 10;

/// The bits of an index that choose its element's bank: the lowest, and one past the highest.
std::pair<std::uint32_t, std::uint32_t> bankBitsOf(const SharedArray& array) {
    const auto sizeBits = static_cast<std::uint32_t>(std::min(std::countr_zero(array.elementBytes), 4));
    return {2 - std::min(sizeBits, 2U), 7 - sizeBits};
}

/// Lanes take turns in groups that ask for 128 bytes, and a group takes a pass for each word of its busiest bank.
double passesOf(const std::array<std::uint32_t, 32>& offsets, std::uint32_t lanes, std::uint32_t sizeBytes) {
    const std::uint32_t groupLanes = bankCount / std::max(sizeBytes / wordBytes, 1U);
    double passes = 0;
    for (std::uint32_t first = 0; first < offsets.size(); first += groupLanes) {
        std::vector<std::uint32_t> words;
        for (std::uint32_t lane = first; lane < first + groupLanes; ++lane)
            if (lanes >> lane & 1)
                words.push_back(offsets[lane] / wordBytes);
        std::ranges::sort(words);
        words.erase(std::unique(words.begin(), words.end()), words.end());
        std::array<int, bankCount> asked{};
        for (const std::uint32_t word : words)
            ++asked[word % bankCount];
        passes += std::ranges::max(asked);
    }
    return passes;
}

} // namespace

std::uint32_t Layout::placeOf(std::uint32_t index, const SharedArray& array) const {
    switch (kind) {
    case Kind::PaddedRows: return index + index / array.extents.back() * amount;
    case Kind::Gaps: return index + (index >> shift) * amount;
    case Kind::Xor: return index ^ (index >> shift & amount);
    case Kind::Plain: break;
    }
    return index;
}

int Layout::extraBytes(const SharedArray& array) const {
    const std::uint32_t count = std::reduce(array.extents.begin(), array.extents.end(), 1U, std::multiplies());
    const std::uint32_t room = kind == Kind::Xor ? ((count - 1) | amount | (amount - 1)) + 1 : placeOf(count, array);
    return static_cast<int>((room - count) * array.elementBytes);
}

std::vector<Layout> paddedLayouts(const SharedArray& array) {
    const auto [low, high] = bankBitsOf(array);
    std::vector<Layout> layouts;
    for (std::uint32_t words = 1; words <= bankCount / 2; ++words) {
        if (!array.mayBeUsedFlat && array.extents.size() > 1)
            layouts.push_back({Layout::Kind::PaddedRows, 0, words << low});
        else if (std::has_single_bit(words))
            for (std::uint32_t shift = high; shift <= maxShift; ++shift)
                layouts.push_back({Layout::Kind::Gaps, shift, words << low});
    }
    return layouts;
}

std::vector<Layout> xorLayouts(const SharedArray& array) {
    const auto [low, high] = bankBitsOf(array);
    std::vector<Layout> layouts;
    for (std::uint32_t bottom = low; bottom < high; ++bottom)
        for (std::uint32_t top = high; top > bottom; --top)
            for (std::uint32_t step = 0; step < maxShift; ++step)
                layouts.push_back(
                    {Layout::Kind::Xor, (high - bottom - 1 + step) % maxShift + 1, (1U << top) - (1U << bottom)});
    return layouts;
}

double passesOf(std::span<const SharedPattern> patterns, const Layout& layout, const SharedArray& array) {
    double passes = 0;
    for (const SharedPattern& pattern : patterns) {
        // The compiler joins the accesses to neighbouring elements only while it can tell that they are neighbours.
        const bool staysJoined =
            layout.kind == Layout::Kind::Plain ||
            (layout.kind == Layout::Kind::PaddedRows && layout.amount * array.elementBytes % pattern.sizeBytes == 0);
        const std::uint32_t sizeBytes =
            staysJoined ? pattern.sizeBytes : std::min(pattern.sizeBytes, std::bit_floor(array.elementBytes));
        for (std::uint32_t part = 0; part < pattern.sizeBytes; part += sizeBytes) {
            std::array<std::uint32_t, 32> offsets{};
            std::ranges::transform(pattern.offsets, offsets.begin(), [&](std::uint32_t offset) {
                return layout.placeOf((offset + part) / array.elementBytes, array) * array.elementBytes +
                       (offset + part) % array.elementBytes;
            });
            passes += pattern.accesses * passesOf(offsets, pattern.lanes, sizeBytes);
        }
    }
    return passes;
}

} // namespace leeway::swizzle
