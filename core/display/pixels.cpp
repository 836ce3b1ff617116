#include "core/display/pixels.h"

#include "core/quality/scored_part.h"

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

/// Reads the rows of a slice, one at a time.
class Rows {
public:
    Rows(const Array& values, std::uint64_t slice)
        : m_values(values), m_form(ArrayForm::of(values.shape)), m_slice(slice), m_row(m_form.width * m_form.channels) {
    }

    std::span<const double> at(std::size_t y) {
        loadElements(m_values, m_form.indexOf(m_slice, y, 0), m_row);
        return m_row;
    }

private:
    const Array& m_values;
    ArrayForm m_form;
    std::uint64_t m_slice;
    std::vector<double> m_row;
};

/// For a value that is not negative. It is several times quicker than `lround`.
unsigned nearestLevel(double value) {
    return static_cast<unsigned>(value + 0.5); // NOLINT(bugprone-incorrect-roundings)
}

/// Each pixel's largest difference over its channels, which is infinite where a NaN or an infinity differs.
void findErrors(std::span<const double> exact, std::span<const double> variant, std::span<double> errors) {
    const std::size_t channels = exact.size() / errors.size();
    std::size_t at = 0;
    for (double& error : errors) {
        double largest = 0;
        for (const std::size_t end = at + channels; at < end; ++at) {
            double size = std::abs(variant[at] - exact[at]);
            if (std::isnan(size))
                size = std::isnan(differenceOf(exact[at], variant[at])) ? INFINITY : 0;
            largest = std::max(largest, size);
        }
        error = largest;
    }
}

template <typename Pixel, typename Join>
void joinFours(Raster<const Pixel> whole, Raster<Pixel> half, Join join) {
    for (std::size_t y = 0; y < half.height; ++y) {
        const Pixel* upper = whole.row(2 * y).data();
        const Pixel* lower = whole.row(std::min(2 * y + 1, whole.height - 1)).data();
        Pixel* to = half.row(y).data();
        for (std::size_t left = 0; left < whole.width; left += 2) {
            const std::size_t right = std::min(left + 1, whole.width - 1);
            *to++ = join(upper[left], upper[right], lower[left], lower[right]);
        }
    }
}

} // namespace

ShownRange shownRangeOf(const Array& values) {
    const ArrayForm form = ArrayForm::of(values.shape);
    double least = INFINITY;
    double most = -INFINITY;
    std::vector<double> row(form.width * form.channels);
    for (std::uint64_t first = 0; first < values.size(); first += row.size()) {
        loadElements(values, first, row);
        for (const double value : row) {
            if (std::isfinite(value)) {
                least = std::min(least, value);
                most = std::max(most, value);
            }
        }
    }
    // What fills much of a picture's usual range is drawn in it, so that its brightness is true.
    const double usual = values.type == ScalarType::U8 ? 255 : 1;
    if (most <= least) {
        const double black = std::isfinite(least) ? std::min(least, 0.0) : 0;
        return {black, std::max(most, black + usual)};
    }
    const bool isPhoto = least >= -0.01 * usual && most <= 1.01 * usual && most - least > usual / 4;
    return isPhoto ? ShownRange{0, usual} : ShownRange{least, most};
}

bool drawValues(const Array& values, std::uint64_t slice, ShownRange range, Rgb nonFinite, Raster<Rgb> image) {
    const std::uint64_t channels = ArrayForm::of(values.shape).channels;
    const auto levelOf = [black = range.black, gain = 255 / (range.white - range.black)](double value) {
        return nearestLevel(std::min(255.0, std::max(0.0, (value - black) * gain)));
    };
    bool hasNonFinite = false;
    Rows rows(values, slice);
    for (std::size_t y = 0; y < image.height; ++y) {
        const std::span<const double> row = rows.at(y);
        const std::span<Rgb> pixels = image.row(y);
        for (std::size_t x = 0; x < pixels.size(); ++x) {
            const double* value = &row[x * channels];
            const unsigned red = levelOf(value[0]);
            pixels[x] = channels == 1 ? opaqueRgb(red, red, red)
                                      : opaqueRgb(red, levelOf(value[1]), channels > 2 ? levelOf(value[2]) : 0);
        }
        for (std::size_t at = 0; at < row.size(); ++at) {
            if (!std::isfinite(row[at])) {
                pixels[at / channels] = nonFinite;
                hasNonFinite = true;
            }
        }
    }
    return hasNonFinite;
}

/// Goes over the values twice, which takes less time than keeping the errors.
ErrorLevels drawErrors(const Array& exact, const Array& variant, std::uint64_t slice, Raster<std::uint8_t> map) {
    Rows exactRows(exact, slice);
    Rows variantRows(variant, slice);
    std::vector<double> errors(map.width);
    double largest = 0;
    for (std::size_t y = 0; y < map.height; ++y) {
        findErrors(exactRows.at(y), variantRows.at(y), errors);
        for (const double error : errors)
            if (error > largest && std::isfinite(error))
                largest = error;
    }
    ErrorLevels levels{largest};
    const double whole = largest > 0 ? largest : 1;
    for (std::size_t y = 0; y < map.height; ++y) {
        findErrors(exactRows.at(y), variantRows.at(y), errors);
        std::uint8_t* pixel = map.row(y).data();
        for (const double error : errors) {
            const unsigned level =
                std::isfinite(error) ? nearestLevel(error / whole * (nonFiniteLevel - 1)) : nonFiniteLevel;
            if (level != nonFiniteLevel)
                ++levels.histogram[level / 4];
            *pixel++ = level;
        }
    }
    return levels;
}

std::array<Rgb, 256> errorColours(Rgb nonFinite) {
    std::array<Rgb, 256> colours{};
    std::copy(magma().begin() + 1, magma().end(), colours.begin());
    colours[nonFiniteLevel] = nonFinite;
    return colours;
}

void halve(Raster<const Rgb> image, Raster<Rgb> half) {
    joinFours(image, half, [](auto... pixels) {
        // Every second byte at a time, which leaves room for the sums.
        constexpr Rgb bytes = 0x00ff00ff;
        const auto mean = [&](int shift) {
            return (((((pixels >> shift) & bytes) + ... + 0x00020002U) / 4) & bytes) << shift;
        };
        return mean(0) | mean(8);
    });
}

void halve(Raster<const std::uint8_t> map, Raster<std::uint8_t> half) {
    joinFours(map, half, [](auto... levels) { return std::max({levels...}); });
}

} // namespace leeway
