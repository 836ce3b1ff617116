#pragma once

// Every scheme and fill of a perforation, by brute force from their definitions in docs/perforation.md. It shares no
// code with the product.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace leeway::testing {

struct Perforated {
    using Index = std::vector<long>;

    Index shape;
    std::string scheme = "rows";
    long k = 2;
    std::string fill = "nearest";
    int yAxis = 0;
    int xAxis = 1;                          ///< -1, or beyond the shape, along a line.
    std::function<bool(const Index&)> keep; ///< Of `custom`.
    bool isWhole = false;                   ///< Blends round to nearest, halves away from zero.

    [[nodiscard]] bool keeps(long flat) const { return keepsAt(indexOf(flat)); }

    /// `exact` with each element that is not kept filled in from those that are. With `none` it is zero.
    [[nodiscard]] std::vector<double> of(const std::vector<double>& exact) const {
        std::vector<double> result = exact;
        for (long flat = 0; flat < std::ssize(exact); ++flat)
            if (const Index at = indexOf(flat); !keepsAt(at))
                result[flat] = isWhole ? std::round(filled(exact, at)) : filled(exact, at);
        return result;
    }

private:
    static constexpr long customReach = 8;

    [[nodiscard]] bool isLine() const { return xAxis < 0 || xAxis >= std::ssize(shape); }
    [[nodiscard]] long height() const { return shape[yAxis]; }
    [[nodiscard]] long width() const { return isLine() ? 1 : shape[xAxis]; }
    [[nodiscard]] long xOf(const Index& at) const { return isLine() ? 0 : at[xAxis]; }
    [[nodiscard]] bool isFlat() const { return scheme == "skip" || (isLine() && scheme != "custom"); }

    [[nodiscard]] Index indexOf(long flat) const {
        Index at(shape.size());
        for (std::size_t axis = shape.size(); axis-- > 0; flat /= shape[axis])
            at[axis] = flat % shape[axis];
        return at;
    }

    [[nodiscard]] bool keepsAt(const Index& at) const {
        const long y = at[yAxis];
        const long x = xOf(at);
        if (scheme == "custom")
            return keep(at);
        return (isFlat() ? y * width() + x : scheme == "rows" ? y : scheme == "columns" ? x : x + y) % k == 0;
    }

    /// The value some way from an element, if one is kept there.
    [[nodiscard]] std::optional<double> keptAt(const std::vector<double>& exact, Index at, long down,
                                               long right) const {
        const long y = at[yAxis] + down;
        const long x = xOf(at) + right;
        if (y < 0 || y >= height() || x < 0 || x >= width())
            return std::nullopt;
        at[yAxis] = y;
        if (!isLine())
            at[xAxis] = x;
        long flat = 0;
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            flat = flat * shape[axis] + at[axis];
        return keepsAt(at) ? std::optional(exact[flat]) : std::nullopt;
    }

    /// Likewise along `y`, along `x`, or along the plane's flat index, `f`.
    [[nodiscard]] std::optional<double> keptAlong(const std::vector<double>& exact, const Index& at, char way,
                                                  long steps) const {
        if (way != 'f')
            return keptAt(exact, at, way == 'y' ? steps : 0, way == 'x' ? steps : 0);
        const long flat = at[yAxis] * width() + xOf(at) + steps;
        return flat < 0 ? std::nullopt : keptAt(exact, at, flat / width() - at[yAxis], flat % width() - xOf(at));
    }

    [[nodiscard]] long reach() const { return scheme == "custom" ? customReach : k; }

    [[nodiscard]] double nearest(const std::vector<double>& exact, const Index& at) const {
        double best = std::nan("");
        long least = 1L << 40;
        const long rows = isFlat() ? 0 : reach();
        for (long down = -rows; down <= rows; ++down) {
            for (long right = -reach(); right <= reach(); ++right) {
                if (down * down + right * right >= least)
                    continue;
                if (const auto value = isFlat() ? keptAlong(exact, at, 'f', right) : keptAt(exact, at, down, right)) {
                    best = *value;
                    least = down * down + right * right;
                }
            }
        }
        return best;
    }

    [[nodiscard]] std::optional<double> linear(const std::vector<double>& exact, const Index& at) const {
        const std::string ways = isFlat() ? "f" : scheme == "rows" ? "y" : scheme == "custom" ? "xy" : "x";
        for (const char way : ways)
            for (long back = 1; back <= reach(); ++back)
                for (long on = 1; on <= reach(); ++on)
                    if (const auto a = keptAlong(exact, at, way, -back), b = a ? keptAlong(exact, at, way, on) : a; b)
                        return (*a * static_cast<double>(on) + *b * static_cast<double>(back)) /
                               static_cast<double>(back + on);
        return std::nullopt;
    }

    [[nodiscard]] std::optional<double> stencil(const std::vector<double>& exact, const Index& at) const {
        std::vector neighbours{keptAt(exact, at, -1, 0), keptAt(exact, at, 1, 0)};
        if (width() > 1)
            neighbours.insert(neighbours.end(), {keptAt(exact, at, 0, -1), keptAt(exact, at, 0, 1)});
        double sum = 0;
        for (const std::optional<double>& neighbour : neighbours) {
            if (!neighbour)
                return std::nullopt;
            sum += *neighbour;
        }
        return sum / static_cast<double>(neighbours.size());
    }

    [[nodiscard]] double filled(const std::vector<double>& exact, const Index& at) const {
        if (fill == "none")
            return 0;
        const auto blended = fill == "linear"    ? linear(exact, at)
                             : fill == "stencil" ? stencil(exact, at)
                                                 : std::nullopt;
        return blended ? *blended : nearest(exact, at);
    }
};

} // namespace leeway::testing
