#pragma once

#include "core/job/array.h"

#include <QImage>

namespace leeway::views {

/// A small copy of an output's first slice, beside its reference: all of it, and a piece at full resolution.
struct Thumbnail {
    enum class Side { Variant, Exact, Error };
    struct View {
        QSize size;                  ///< Of `errors`. Its height is 1 for a vector.
        std::vector<float> errors;   ///< The largest under each point; infinite for a new NaN or infinity.
        std::array<QImage, 2> image; ///< Of a picture, by `Side`.
        /// Of a vector, by `Side`. Each point is the element with the largest error among those that it stands for.
        std::array<std::vector<float>, 2> line;
    };
    View whole;
    View detail;     ///< Where the reference changes most from one element to the next, so the same for every variant.
    QPoint detailAt; ///< Its first column and row.
    double largestError = 0; ///< Of the finite ones.
};

[[nodiscard]] Thumbnail thumbnailOf(const Array& reference, const Array& variant, QRgb nonFinite);

/// A picture keeps its proportions, and a detail is cut to fill the room. `fullError` gets the brightest colour.
void paintThumbnail(QPainter& painter, const QRect& room, const Thumbnail& thumbnail, Thumbnail::Side side, bool zoomed,
                    double fullError);

} // namespace leeway::views
