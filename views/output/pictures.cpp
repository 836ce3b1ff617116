#include "views/output/pictures.h"

#include "core/quality/scored_part.h"
#include "views/common/colour_map.h"

#include <algorithm>
#include <cmath>
#include <future>

namespace leeway::views {

namespace {

constexpr int smallestLevel = 64;
/// In an error map, 0 to 254 are magnitudes.
constexpr int nonFiniteIndex = 255;

void chooseRange(Pictures& pictures) {
    const Array& values = pictures.exactValues;
    double least = INFINITY;
    double most = -INFINITY;
    std::vector<double> row(pictures.form.width * pictures.form.channels);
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
    const bool isPhoto = least >= -0.01 * usual && most <= 1.01 * usual && most - least > usual / 4;
    const bool isFlat = most <= least;
    pictures.black = isPhoto ? 0 : least;
    pictures.white = isPhoto ? usual : most;
    if (isFlat) {
        pictures.black = std::isfinite(least) ? std::min(least, 0.0) : 0;
        pictures.white = std::max(most, pictures.black + usual);
    }
}

/// Reads the rows of the slice on show, one at a time.
class Rows {
public:
    Rows(const Pictures& pictures, const Array& values)
        : m_pictures(pictures), m_values(values), m_row(pictures.form.width * pictures.form.channels) {}

    std::span<const double> at(int y) {
        loadElements(m_values, m_pictures.form.indexOf(m_pictures.slice, y, 0), m_row);
        return m_row;
    }

private:
    const Pictures& m_pictures;
    const Array& m_values;
    std::vector<double> m_row;
};

QImage render(const Pictures& pictures, const Array& values, bool& hasNonFinite) {
    const std::uint64_t channels = pictures.form.channels;
    QImage image(static_cast<int>(pictures.form.width), static_cast<int>(pictures.form.height), QImage::Format_RGB32);
    const auto levelOf = [black = pictures.black, gain = 255 / (pictures.white - pictures.black)](double value) {
        return qRound(std::min(255.0, std::max(0.0, (value - black) * gain)));
    };
    Rows rows(pictures, values);
    for (int y = 0; y < image.height(); ++y) {
        const std::span<const double> row = rows.at(y);
        const std::span pixels(reinterpret_cast<QRgb*>(image.scanLine(y)), pictures.form.width);
        for (std::size_t x = 0; x < pixels.size(); ++x) {
            const double* value = &row[x * channels];
            const int red = levelOf(value[0]);
            pixels[x] = channels == 1 ? qRgb(red, red, red)
                                      : qRgb(red, levelOf(value[1]), channels > 2 ? levelOf(value[2]) : 0);
        }
        for (std::size_t at = 0; at < row.size(); ++at) {
            if (!std::isfinite(row[at])) {
                pixels[at / channels] = pictures.nonFinite;
                hasNonFinite = true;
            }
        }
    }
    return image;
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

/// Goes over the values twice, which takes less time than keeping the errors.
QImage renderError(Pictures& pictures) {
    QImage image(static_cast<int>(pictures.form.width), static_cast<int>(pictures.form.height),
                 QImage::Format_Indexed8);
    Rows exact(pictures, pictures.exactValues);
    Rows variant(pictures, *pictures.variantValues);
    std::vector<double> errors(pictures.form.width);
    double largest = 0;
    for (int y = 0; y < image.height(); ++y) {
        findErrors(exact.at(y), variant.at(y), errors);
        for (const double error : errors)
            if (error > largest && std::isfinite(error))
                largest = error;
    }
    pictures.largestError = largest;
    const double whole = largest > 0 ? largest : 1;
    for (int y = 0; y < image.height(); ++y) {
        findErrors(exact.at(y), variant.at(y), errors);
        uchar* pixel = image.scanLine(y);
        for (const double error : errors) {
            const int index = std::isfinite(error) ? qRound(error / whole * (nonFiniteIndex - 1)) : nonFiniteIndex;
            if (index != nonFiniteIndex)
                ++pictures.histogram[index / 4];
            *pixel++ = index;
        }
    }
    return image;
}

/// An image and its halves. Each pixel of a half is what `join` makes of the four that it covers.
template <typename Pixel, typename Join>
Pyramid levelsOf(QImage whole, Join join) {
    Pyramid levels{std::move(whole)};
    while (std::max(levels.back().width(), levels.back().height()) > smallestLevel) {
        const QImage& image = levels.back();
        const int width = image.width();
        QImage half((width + 1) / 2, (image.height() + 1) / 2, image.format());
        half.setColorTable(image.colorTable());
        for (int y = 0; y < half.height(); ++y) {
            const auto* upper = reinterpret_cast<const Pixel*>(image.constScanLine(2 * y));
            const auto* lower =
                reinterpret_cast<const Pixel*>(image.constScanLine(std::min(2 * y + 1, image.height() - 1)));
            auto* to = reinterpret_cast<Pixel*>(half.scanLine(y));
            for (int left = 0; left < width; left += 2) {
                const int right = std::min(left + 1, width - 1);
                *to++ = join(upper[left], upper[right], lower[left], lower[right]);
            }
        }
        levels.push_back(std::move(half));
    }
    return levels;
}

Pyramid averagedLevels(QImage image) {
    return levelsOf<QRgb>(std::move(image), [](auto... pixels) {
        // Every second byte at a time, which leaves room for the sums.
        constexpr QRgb bytes = 0x00ff00ff;
        const auto mean = [&](int shift) {
            return (((((pixels >> shift) & bytes) + ... + 0x00020002U) / 4) & bytes) << shift;
        };
        return mean(0) | mean(8);
    });
}

Pyramid largestLevels(QImage indices, QRgb nonFinite) {
    QList<QRgb> table(magma().begin() + 1, magma().end());
    indices.setColorTable(table << nonFinite);
    return levelsOf<uchar>(std::move(indices), [](auto... pixels) { return std::max({pixels...}); });
}

void prepareExact(Pictures& pictures, const Pictures* earlier) {
    if (earlier && earlier->exactValues.data.bytes().data() == pictures.exactValues.data.bytes().data() &&
        earlier->form == pictures.form && earlier->slice == pictures.slice &&
        earlier->nonFinite == pictures.nonFinite && !earlier->hasNonFinite) {
        pictures.black = earlier->black;
        pictures.white = earlier->white;
        pictures.exact = earlier->exact;
        return;
    }
    chooseRange(pictures);
    pictures.exact = averagedLevels(render(pictures, pictures.exactValues, pictures.hasNonFinite));
}

} // namespace

Pictures preparePictures(const Array& exact, const std::optional<Array>& variant, std::uint64_t slice, QRgb nonFinite,
                         const std::stop_token& stop, const Pictures* earlier) {
    Pictures pictures{.exactValues = exact,
                      .variantValues = variant,
                      .form = ArrayForm::of(exact.shape),
                      .slice = slice,
                      .nonFinite = nonFinite};
    prepareExact(pictures, earlier);
    if (!variant || stop.stop_requested())
        return pictures;
    auto error = std::async(std::launch::async, [&] { return largestLevels(renderError(pictures), nonFinite); });
    pictures.variant = averagedLevels(render(pictures, *variant, pictures.hasNonFinite));
    pictures.error = error.get();
    return pictures;
}

bool isFilledIn(const Perforation& perforation, const Shape& shape, std::uint64_t index, std::uint64_t channels) {
    const std::uint64_t distinct = perforation.dependsOn(shape.size() - 1) || shape.back() == 1 ? channels : 1;
    for (std::uint64_t channel = 0; channel < distinct; ++channel)
        if (!isKept(perforation, shape, index + channel))
            return true;
    return false;
}

void addMask(Pictures& pictures, const Perforation& perforation, QRgb tint, const std::stop_token& stop) {
    const ArrayForm& form = pictures.form;
    QImage image(static_cast<int>(form.width), static_cast<int>(form.height), QImage::Format_ARGB32_Premultiplied);
    std::uint64_t index = form.indexOf(pictures.slice, 0, 0);
    for (int y = 0; y < image.height(); ++y) {
        if (stop.stop_requested())
            return;
        for (QRgb& pixel : std::span(reinterpret_cast<QRgb*>(image.scanLine(y)), form.width)) {
            pixel = isFilledIn(perforation, pictures.exactValues.shape, index, form.channels) ? qPremultiply(tint) : 0;
            index += form.channels;
        }
    }
    pictures.mask = averagedLevels(std::move(image));
}

} // namespace leeway::views
