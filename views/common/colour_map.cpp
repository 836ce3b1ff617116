#include "views/common/colour_map.h"

#include "views/common/theme.h"

namespace leeway::views {

const std::array<QRgb, 256>& magma() {
    // Every 15th colour of magma, by Nathaniel Smith and Stéfan van der Walt (CC0).
    constexpr int spacing = 15;
    static constexpr std::array<QRgb, 18> anchors{0x000004, 0x090720, 0x1a1042, 0x311165, 0x4a1079, 0x621980,
                                                  0x792282, 0x912b81, 0xaa337d, 0xc23b75, 0xd9466b, 0xec5860,
                                                  0xf7725c, 0xfc8e64, 0xfeaa74, 0xfec68a, 0xfde2a3, 0xfcfdbf};
    static const std::array<QRgb, 256> table = [] {
        std::array<QRgb, 256> result{};
        for (int index = 0; index < 256; ++index) {
            const double share = static_cast<double>(index % spacing) / spacing;
            result[index] = blend(anchors[index / spacing], anchors[(index + spacing - 1) / spacing], share).rgb();
        }
        return result;
    }();
    return table;
}

} // namespace leeway::views
