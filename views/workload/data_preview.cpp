#include "views/workload/data_preview.h"

#include "core/job/step_walker.h"
#include "views/common/colour_map.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/output/array_form.h"

#include <QLocale>
#include <QPainter>

#include <cmath>

namespace leeway::views {

namespace {

constexpr std::uint64_t previewSide = 256;
constexpr std::uint64_t valuesListed = 6;

QImage previewPictureOf(const Array& array, const ArrayForm& form, const DataSummary& summary) {
    QImage picture(std::min(form.width, previewSide), std::min(form.height, previewSide), QImage::Format_RGB32);
    const auto level = [&](std::uint64_t index) {
        const double share = (array.at(index) - summary.least) / (summary.most - summary.least);
        return std::isfinite(share) ? static_cast<int>(std::lround(255 * share)) : 0;
    };
    for (int y = 0; y < picture.height(); ++y) {
        for (int x = 0; x < picture.width(); ++x) {
            const std::uint64_t at =
                form.indexOf(0, y * form.height / picture.height(), x * form.width / picture.width());
            picture.setPixel(x, y,
                             form.channels >= 3 ? qRgb(level(at), level(at + 1), level(at + 2)) : magma()[level(at)]);
        }
    }
    return picture;
}

} // namespace

DataSummary DataSummary::of(const JobBuffer& buffer) {
    const bool hasField = buffer.structs && !buffer.structs->fields.empty();
    Shape shape = buffer.shape;
    shape.resize(shape.size() - (buffer.structs ? 1 : 0));
    QStringList extents;
    for (const std::uint64_t extent : shape)
        extents << QString::number(extent);
    DataSummary summary{qs(buffer.name), qs(buffer.typeName()) + ", " + extents.join(" × ") + ", " +
                                             QLocale::c().formattedDataSize(sizeInBytes(buffer), 1)};
    if (!buffer.initial) {
        summary.description += "\nAll zeros";
        return summary;
    }
    Array array = *buffer.initial;
    if (hasField) {
        array = gatherField(buffer.structs->fields.front(), array.shape, array.data.bytes());
        summary.description += "\nField " + qs(buffer.structs->fields.front().name);
    }
    std::uint64_t notFinite = 0;
    std::tie(summary.least, summary.most) = std::pair(INFINITY, -INFINITY);
    for (std::uint64_t index = 0; index < array.size(); ++index) {
        if (const double value = array.at(index); std::isfinite(value))
            std::tie(summary.least, summary.most) =
                std::pair(std::min(summary.least, value), std::max(summary.most, value));
        else
            ++notFinite;
    }
    if (notFinite < array.size())
        summary.description += "\nFrom " + numberText(summary.least, 4) + " to " + numberText(summary.most, 4);
    if (notFinite > 0)
        summary.description += QString("\n%1 not finite").arg(notFinite);
    QStringList first;
    for (std::uint64_t index = 0; index < std::min(array.size(), valuesListed); ++index)
        first << numberText(array.at(index), 4);
    summary.description += "\nStarts " + first.join(", ") + (array.size() > valuesListed ? ", …" : "");

    const ArrayForm form = ArrayForm::of(array.shape);
    if (!(summary.least < summary.most))
        return summary;
    if (form.isPicture()) {
        summary.picture = previewPictureOf(array, form, summary);
        return summary;
    }
    const std::uint64_t count = std::min(form.width, 2 * previewSide);
    for (std::uint64_t point = 0; point < count; ++point)
        if (const double value = array.at(form.indexOf(0, 0, point * form.width / count)); std::isfinite(value))
            summary.curve << QPointF((point + 0.5) / count, (value - summary.least) / (summary.most - summary.least));
    return summary;
}

DataPreview::DataPreview() {
    setObjectName("dataPreview");
    setFixedWidth(fontMetrics().horizontalAdvance('0') * 33);
}

void DataPreview::setSummary(std::optional<DataSummary> summary) {
    m_summary = std::move(summary);
    setAccessibleName(m_summary ? m_summary->name : "");
    setAccessibleDescription(m_summary ? m_summary->description : "");
    update();
}

void DataPreview::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    QRect area = rect().adjusted(8, 8, -2, 0);
    if (!m_summary) {
        painter.setPen(colours().dim);
        painter.drawText(area, Qt::TextWordWrap, "A buffer's data shows here once the workload has no error.");
        return;
    }
    painter.setFont(bold(font()));
    painter.drawText(area, 0, painter.fontMetrics().elidedText(m_summary->name, Qt::ElideRight, area.width()));
    painter.setFont(font());
    area.setTop(area.top() + fontMetrics().lineSpacing() + 4);
    QRect taken;
    painter.drawText(area, Qt::TextWordWrap, m_summary->description, &taken);
    area.setTop(taken.bottom() + 10);
    painter.setFont(smallFont());
    if (!m_summary->picture.isNull())
        paintPicture(painter, area);
    else if (!m_summary->curve.isEmpty())
        paintCurve(painter, {area.topLeft(), QSize(area.width(), area.width() * 2 / 3)});
}

void DataPreview::paintPicture(QPainter& painter, const QRect& area) const {
    const QSize size =
        m_summary->picture.size().scaled(area.width(), area.width(), Qt::KeepAspectRatio).expandedTo({24, 24});
    painter.drawImage(QRect(area.topLeft(), size), m_summary->picture);
    const QRect legend(area.left(), area.top() + size.height() + 6, area.width(), 8);
    const bool isMapped = std::ranges::count(magma(), m_summary->picture.pixel(0, 0)) > 0;
    for (int x = 0; isMapped && x < legend.width(); ++x)
        painter.fillRect(legend.left() + x, legend.top(), 1, legend.height(), magma()[x * 255 / legend.width()]);
    painter.setPen(colours().dim);
    const QRect labels(legend.left(), legend.bottom() + 2, legend.width(), painter.fontMetrics().height());
    if (isMapped) {
        painter.drawText(labels, Qt::AlignLeft, numberText(m_summary->least));
        painter.drawText(labels, Qt::AlignRight, numberText(m_summary->most));
    }
}

void DataPreview::paintCurve(QPainter& painter, const QRect& area) const {
    const Colours c = colours();
    painter.fillRect(area, c.base);
    painter.setPen(c.dim);
    painter.drawText(QRect(area.bottomLeft() + QPoint(0, 3), QSize(area.width(), 40)), 0, "Value by index");
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(c.variant, m_summary->curve.size() < 64 ? 5 : 2.5, Qt::SolidLine, Qt::RoundCap));
    const QRectF inside = area.adjusted(5, 5, -5, -5);
    for (const QPointF& point : m_summary->curve)
        painter.drawPoint(
            QPointF(inside.left() + point.x() * inside.width(), inside.bottom() - point.y() * inside.height()));
}

} // namespace leeway::views
