#include "core/display/colour_map.h"

#include <cmath>

namespace leeway {

const std::array<Rgb, 256>& magma() {
    // Every 15th colour of magma, by Nathaniel Smith and Stéfan van der Walt (CC0).
    constexpr int spacing = 15;
    static constexpr std::array<Rgb, 18> anchors{0x000004, 0x090720, 0x1a1042, 0x311165, 0x4a1079, 0x621980,
                                                 0x792282, 0x912b81, 0xaa337d, 0xc23b75, 0xd9466b, 0xec5860,
                                                 0xf7725c, 0xfc8e64, 0xfeaa74, 0xfec68a, 0xfde2a3, 0xfcfdbf};
    static const std::array<Rgb, 256> table = [] {
        std::array<Rgb, 256> result{};
        for (int index = 0; index < 256; ++index) {
            const auto channel = [&](int shift) {
                const double below = (anchors[index / spacing] >> shift) & 0xff;
                const double above = (anchors[(index + spacing - 1) / spacing] >> shift) & 0xff;
                return static_cast<unsigned>(std::lround(below + (above - below) * (index % spacing) / spacing));
            };
            result[index] = opaqueRgb(channel(16), channel(8), channel(0));
        }
        return result;
    }();
    return table;
}

} // namespace leeway
