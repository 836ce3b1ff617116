#include "views/gallery/thumbnail.h"

#include "views/common/colour_map.h"
#include "views/common/theme.h"
#include "views/output/pictures.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace leeway::views {

namespace {

constexpr int largestThumbnail = 256;
constexpr QSize detailSize(48, 32);

QRect boundsOf(const ArrayForm& form) {
    return {0, 0, static_cast<int>(form.width), static_cast<int>(form.height)};
}

QRect busiestPart(const Array& values, const ArrayForm& form) {
    const QSize size = detailSize.boundedTo(boundsOf(form).size());
    QRect best({}, size);
    double most = 0;
    for (QRect part = best; part.bottom() < boundsOf(form).height(); part.translate(0, size.height())) {
        for (part.moveLeft(0); part.right() < boundsOf(form).width(); part.translate(size.width(), 0)) {
            double change = 0;
            for (int y = part.top(); y <= part.bottom(); ++y) {
                for (int x = part.left() + 1; x <= part.right(); ++x) {
                    const double here = values.at(form.indexOf(0, y, x));
                    change += std::abs(here - values.at(form.indexOf(0, y, x - 1))) +
                              std::abs(here - values.at(form.indexOf(0, std::max(y - 1, 0), x)));
                }
            }
            if (change > most) {
                most = change;
                best = part;
            }
        }
    }
    return best;
}

Thumbnail::View viewOf(const Array& reference, const Array& variant, const ArrayForm& form, const QRect& part) {
    const int step = (std::max(part.width(), part.height()) + largestThumbnail - 1) / largestThumbnail;
    Thumbnail::View view{.size = {(part.width() + step - 1) / step, (part.height() + step - 1) / step}};
    view.errors.assign(static_cast<std::size_t>(view.size.width()) * view.size.height(), -1);
    if (!form.isPicture())
        view.line.fill(view.errors);
    for (int y = 0; y < part.height(); ++y) {
        for (int x = 0; x < part.width(); ++x) {
            const std::uint64_t first = form.indexOf(0, part.top() + y, part.left() + x);
            const std::size_t point = y / step * view.size.width() + x / step;
            for (std::uint64_t at = first; at < first + form.channels; ++at) {
                const double difference = std::abs(differenceOf(reference.at(at), variant.at(at)));
                const float error = std::isnan(difference) ? INFINITY : static_cast<float>(difference);
                if (error <= view.errors[point])
                    continue;
                view.errors[point] = error;
                if (form.isPicture())
                    continue;
                view.line[0][point] = static_cast<float>(variant.at(first));
                view.line[1][point] = static_cast<float>(reference.at(first));
            }
        }
    }
    return view;
}

QRgb colourOfError(float error, double fullError, const Colours& c) {
    if (!std::isfinite(error))
        return c.nonFinite.rgb();
    return magma()[error > 0 ? qRound(std::min(error / fullError, 1.0) * 255) : 0];
}

void paintLine(QPainter& painter, const QRectF& room, const Thumbnail::View& view, Thumbnail::Side side,
               double fullError) {
    const Colours c = colours();
    painter.fillRect(room, side == Thumbnail::Side::Error ? QColor(magma()[0]) : blend(c.base, c.text, 0.04));
    const double width = room.width() / view.size.width();
    if (side == Thumbnail::Side::Error) {
        for (int x = 0; x < view.size.width(); ++x) {
            const double height = view.errors[x] > 0 ? room.height() * std::min(view.errors[x] / fullError, 1.0) : 0;
            painter.fillRect(QRectF(room.left() + x * width, room.bottom() - height, width, height),
                             QColor(colourOfError(view.errors[x], fullError, c)));
        }
        return;
    }
    float least = INFINITY;
    float most = -INFINITY;
    for (const float value : view.line[1]) {
        least = std::isfinite(value) ? std::min(least, value) : least;
        most = std::isfinite(value) ? std::max(most, value) : most;
    }
    painter.setRenderHint(QPainter::Antialiasing);
    for (int each = 1; each >= static_cast<int>(side); --each) {
        QPolygonF points;
        for (int x = 0; x < view.size.width(); ++x) {
            const double level = most > least ? (view.line[each][x] - least) / (most - least) : 0.5;
            if (std::isfinite(level))
                points << QPointF(room.left() + (x + 0.5) * width,
                                  room.bottom() - (0.08 + 0.84 * std::clamp(level, -1.0, 2.0)) * room.height());
        }
        painter.setPen(each == 0 ? c.variant : c.exact);
        painter.drawPolyline(points);
    }
}

} // namespace

Thumbnail thumbnailOf(const Array& reference, const Array& variant, QRgb nonFinite) {
    const ArrayForm form = ArrayForm::of(reference.shape);
    const QRect detail = busiestPart(reference, form);
    Thumbnail thumbnail{viewOf(reference, variant, form, boundsOf(form)), viewOf(reference, variant, form, detail),
                        detail.topLeft()};
    for (const float error : thumbnail.whole.errors)
        if (std::isfinite(error))
            thumbnail.largestError = std::max<double>(thumbnail.largestError, error);
    if (!form.isPicture())
        return thumbnail;
    const Pictures pictures = preparePictures(reference, variant, 0, nonFinite);
    for (const auto& [side, levels] : {std::pair{0, &pictures.variant}, {1, &pictures.exact}}) {
        thumbnail.whole.image[side] = *std::ranges::find_if(*levels, [](const QImage& level) {
            return std::max(level.width(), level.height()) <= 2 * largestThumbnail;
        });
        thumbnail.detail.image[side] = levels->front().copy(detail);
    }
    return thumbnail;
}

void paintThumbnail(QPainter& painter, const QRect& room, const Thumbnail& thumbnail, Thumbnail::Side side, bool zoomed,
                    double fullError) {
    const Thumbnail::View& view = zoomed ? thumbnail.detail : thumbnail.whole;
    painter.save();
    painter.setClipRect(room, Qt::IntersectClip);
    if (view.image[0].isNull()) {
        paintLine(painter, room, view, side, fullError);
        return painter.restore();
    }
    QImage image = side == Thumbnail::Side::Error ? QImage(view.size, QImage::Format_RGB32)
                                                  : view.image[static_cast<std::size_t>(side)];
    if (side == Thumbnail::Side::Error) {
        const Colours c = colours();
        std::ranges::transform(view.errors, reinterpret_cast<QRgb*>(image.bits()),
                               [&](float error) { return colourOfError(error, fullError, c); });
    }
    QRect shown({}, view.size.scaled(room.size(), Qt::KeepAspectRatio).expandedTo({1, 1}));
    // Whole screen pixels for each element, so that no pattern is drawn that is not there.
    if (zoomed && view.size == detailSize)
        shown.setSize(view.size * std::max(qCeil(1.0 * room.width() / view.size.width()),
                                           qCeil(1.0 * room.height() / view.size.height())));
    shown.moveCenter(room.center());
    if (shown.width() < image.width())
        image = image.scaled(shown.size() * painter.device()->devicePixelRatioF(), Qt::IgnoreAspectRatio,
                             Qt::SmoothTransformation);
    painter.drawImage(shown, image);
    painter.restore();
}

} // namespace leeway::views
