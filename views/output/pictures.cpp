#include "views/output/pictures.h"

#include "core/display/pixels.h"

#include <algorithm>
#include <future>

namespace leeway::views {

namespace {

constexpr int smallestLevel = 64;

template <typename Pixel, typename Image>
Raster<Pixel> rasterOf(Image& image) {
    return {reinterpret_cast<Pixel*>(image.bits()), static_cast<std::size_t>(image.width()),
            static_cast<std::size_t>(image.height()), image.bytesPerLine() / sizeof(Pixel)};
}

/// An image and its halves.
template <typename Pixel>
Pyramid levelsOf(QImage whole) {
    Pyramid levels{std::move(whole)};
    while (std::max(levels.back().width(), levels.back().height()) > smallestLevel) {
        const QImage& image = levels.back();
        QImage half((image.width() + 1) / 2, (image.height() + 1) / 2, image.format());
        half.setColorTable(image.colorTable());
        halve(rasterOf<const Pixel>(image), rasterOf<Pixel>(half));
        levels.push_back(std::move(half));
    }
    return levels;
}

QImage imageOf(const ArrayForm& form, QImage::Format format) {
    return {static_cast<int>(form.width), static_cast<int>(form.height), format};
}

Pyramid renderValues(Pictures& pictures, const Array& values) {
    QImage image = imageOf(pictures.form, QImage::Format_RGB32);
    pictures.hasNonFinite |=
        drawValues(values, pictures.slice, {pictures.black, pictures.white}, pictures.nonFinite, rasterOf<QRgb>(image));
    return levelsOf<QRgb>(std::move(image));
}

Pyramid renderError(Pictures& pictures) {
    QImage map = imageOf(pictures.form, QImage::Format_Indexed8);
    const ErrorLevels levels =
        drawErrors(pictures.exactValues, *pictures.variantValues, pictures.slice, rasterOf<uchar>(map));
    pictures.largestError = levels.largest;
    pictures.histogram = levels.histogram;
    const std::array<Rgb, 256> table = errorColours(pictures.nonFinite);
    map.setColorTable({table.begin(), table.end()});
    return levelsOf<uchar>(std::move(map));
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
    const ShownRange range = shownRangeOf(pictures.exactValues);
    pictures.black = range.black;
    pictures.white = range.white;
    pictures.exact = renderValues(pictures, pictures.exactValues);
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
    auto error = std::async(std::launch::async, [&] { return renderError(pictures); });
    pictures.variant = renderValues(pictures, *variant);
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
    QImage image = imageOf(form, QImage::Format_ARGB32_Premultiplied);
    std::uint64_t index = form.indexOf(pictures.slice, 0, 0);
    for (int y = 0; y < image.height(); ++y) {
        if (stop.stop_requested())
            return;
        for (QRgb& pixel : std::span(reinterpret_cast<QRgb*>(image.scanLine(y)), form.width)) {
            pixel = isFilledIn(perforation, pictures.exactValues.shape, index, form.channels) ? qPremultiply(tint) : 0;
            index += form.channels;
        }
    }
    pictures.mask = levelsOf<QRgb>(std::move(image));
}

} // namespace leeway::views
