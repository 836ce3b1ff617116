#include "views/output/pictures.h"

#include "views/common/colour_map.h"

#include <algorithm>
#include <cmath>

namespace leeway::views {

namespace {

constexpr int smallestLevel = 64;
/// In an error map, 0 to 254 are magnitudes.
constexpr int nonFiniteIndex = 255;

void chooseRange(Pictures& pictures) {
    const Array& values = pictures.exactValues;
    double least = INFINITY;
    double most = -INFINITY;
    for (std::uint64_t index = 0, size = values.size(); index < size; ++index) {
        if (const double value = values.at(index); std::isfinite(value)) {
            least = std::min(least, value);
            most = std::max(most, value);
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

QImage render(Pictures& pictures, const Array& values, QRgb nonFinite) {
    const ArrayForm& form = pictures.form;
    QImage image(static_cast<int>(form.width), static_cast<int>(form.height), QImage::Format_RGB32);
    const double gain = 255 / (pictures.white - pictures.black);
    std::uint64_t index = form.indexOf(pictures.slice, 0, 0);
    for (int y = 0; y < image.height(); ++y) {
        for (QRgb& pixel : std::span(reinterpret_cast<QRgb*>(image.scanLine(y)), form.width)) {
            std::array<int, 4> levels{};
            bool finite = true;
            for (std::uint64_t channel = 0; channel < form.channels; ++channel) {
                const double value = values.at(index++);
                finite = finite && std::isfinite(value);
                const double level = (value - pictures.black) * gain;
                levels[channel] = level > 0 ? qRound(std::min(level, 255.0)) : 0;
            }
            pictures.hasNonFinite = pictures.hasNonFinite || !finite;
            pixel = !finite              ? nonFinite
                    : form.channels == 1 ? qRgb(levels[0], levels[0], levels[0])
                                         : qRgb(levels[0], levels[1], levels[2]);
        }
    }
    return image;
}

QImage renderError(Pictures& pictures) {
    const ArrayForm& form = pictures.form;
    std::vector<double> errors(form.width * form.height);
    std::uint64_t index = form.indexOf(pictures.slice, 0, 0);
    for (double& error : errors) {
        for (std::uint64_t channel = 0; channel < form.channels; ++channel, ++index) {
            const double size =
                std::abs(differenceOf(pictures.exactValues.at(index), pictures.variantValues->at(index)));
            error = std::max(error, std::isnan(size) ? INFINITY : size);
        }
        if (std::isfinite(error))
            pictures.largestError = std::max(pictures.largestError, error);
    }
    QImage image(static_cast<int>(form.width), static_cast<int>(form.height), QImage::Format_Indexed8);
    auto error = errors.begin();
    for (int y = 0; y < image.height(); ++y) {
        for (uchar& pixel : std::span(image.scanLine(y), form.width)) {
            pixel = !std::isfinite(*error) ? nonFiniteIndex
                    : *error > 0           ? qRound(*error / pictures.largestError * (nonFiniteIndex - 1))
                                           : 0;
            if (pixel != nonFiniteIndex)
                ++pictures.histogram[pixel / 4];
            ++error;
        }
    }
    return image;
}

QSize halfOf(const QImage& image) {
    return {(image.width() + 1) / 2, (image.height() + 1) / 2};
}

bool needsAnotherLevel(const QImage& image) {
    return std::max(image.width(), image.height()) > smallestLevel;
}

Pyramid averagedLevels(QImage image) {
    Pyramid levels{std::move(image)};
    while (needsAnotherLevel(levels.back()))
        levels.push_back(levels.back().scaled(halfOf(levels.back()), Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
    return levels;
}

Pyramid largestLevels(QImage indices, QRgb nonFinite) {
    QList<QRgb> table(magma().begin() + 1, magma().end());
    table << nonFinite;
    Pyramid levels;
    while (true) {
        indices.setColorTable(table);
        levels.push_back(indices.convertToFormat(QImage::Format_RGB32));
        if (!needsAnotherLevel(indices))
            return levels;
        QImage half(halfOf(indices), QImage::Format_Indexed8);
        half.fill(0);
        for (int y = 0; y < indices.height(); ++y) {
            const uchar* from = indices.constScanLine(y);
            uchar* to = half.scanLine(y / 2);
            for (int x = 0, width = indices.width(); x < width; ++x)
                to[x / 2] = std::max(to[x / 2], from[x]);
        }
        indices = half;
    }
}

} // namespace

Pictures preparePictures(const Array& exact, const std::optional<Array>& variant, std::uint64_t slice, QRgb nonFinite,
                         const std::stop_token& stop) {
    Pictures pictures{
        .exactValues = exact, .variantValues = variant, .form = ArrayForm::of(exact.shape), .slice = slice};
    chooseRange(pictures);
    pictures.exact = averagedLevels(render(pictures, exact, nonFinite));
    if (variant && !stop.stop_requested())
        pictures.variant = averagedLevels(render(pictures, *variant, nonFinite));
    if (variant && !stop.stop_requested())
        pictures.error = largestLevels(renderError(pictures), nonFinite);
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
