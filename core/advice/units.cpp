#include "core/advice/units.h"

#include <fmt/core.h>

#include <cmath>

namespace leeway {

namespace {

std::string extentText(const Dim3& extent) {
    if (extent.z > 1)
        return fmt::format("{}×{}×{}", extent.x, extent.y, extent.z);
    return extent.y > 1 ? fmt::format("{}×{}", extent.x, extent.y) : std::to_string(extent.x);
}

} // namespace

std::string quantityText(double value, std::string_view unit) {
    constexpr std::array<std::string_view, 9> prefixes{"n", "µ", "m", "", "k", "M", "G", "T", "P"};
    std::size_t prefix = 3;
    for (; std::abs(value) >= 999.5 && prefix + 1 < prefixes.size(); ++prefix)
        value /= 1e3;
    // Things that are counted have no thousandths.
    const bool counted = unit.empty() || unit.starts_with('B');
    for (; !counted && value != 0 && std::abs(value) < 0.9995 && prefix > 0; --prefix)
        value *= 1e3;
    return fmt::format("{:.3g}{}{}{}", value, prefixes[prefix].empty() && unit.empty() ? "" : " ", prefixes[prefix],
                       unit);
}

std::string capacityText(double bytes) {
    constexpr std::array<std::string_view, 5> units{"B", "KiB", "MiB", "GiB", "TiB"};
    std::size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit)
        bytes /= 1024;
    return fmt::format("{:.3g} {}", bytes, units[unit]);
}

std::string shareText(double fraction) {
    constexpr double rounding = 1e-9;
    if (fraction > rounding && fraction < 0.005)
        return "<1 %";
    if (fraction >= 0.995 && fraction < 1 - rounding)
        return ">99 %";
    return fmt::format("{} %", std::llround(fraction * 100));
}

std::string bandText(double band) {
    return fmt::format("±{:.0f} %", std::ceil((band - 1) * 100 - 1e-6) + 0.0);
}

std::string shapeText(const LaunchShape& shape) {
    return fmt::format("{}, {} block{} of {}", shape.kernel, extentText(shape.grid),
                       shape.grid.volume() == 1 ? "" : "s", extentText(shape.block));
}

} // namespace leeway
