#include "views/common/picture_export.h"

#include "core/support/files.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace leeway::views {

namespace {

void writePng(Panel& panel, QIODevice& to) {
    const QSize size = panel.pictureSize();
    const double scale = std::min(2.0, 8192.0 / std::max(size.width(), size.height()));
    QImage image(size * scale, QImage::Format_RGB32);
    image.setDevicePixelRatio(scale);
    image.fill(colours().base);
    panel.drawPicture(image);
    image.save(&to, "PNG");
}

void writeSvg(Panel& panel, QIODevice& to) {
    QSvgGenerator svg;
    svg.setOutputDevice(&to);
    svg.setTitle(panel.objectName());
    svg.setDescription("Drawn by Leeway");
    svg.setResolution(panel.logicalDpiX());
    svg.setSize(panel.pictureSize());
    svg.setViewBox(QRect({}, panel.pictureSize()));
    panel.drawPicture(svg);
}

void writePdf(Panel& panel, QIODevice& to) {
    QPdfWriter pdf(&to);
    pdf.setResolution(panel.logicalDpiX());
    const QSizeF inches = QSizeF(panel.pictureSize()) / panel.logicalDpiX();
    pdf.setPageSize(QPageSize(inches, QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    panel.drawPicture(pdf);
}

} // namespace

Result<void> exportPicture(Panel& panel, const std::filesystem::path& path) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    const QString extension = pathText(path.extension()).toLower();
    if (extension == ".png")
        writePng(panel, buffer);
    else if (extension == ".svg")
        writeSvg(panel, buffer);
    else if (extension == ".pdf")
        writePdf(panel, buffer);
    else
        return badInput({path.string()}, "a picture's name must end in .png, .svg or .pdf");
    return writeFile(path, buffer.data().toStdString());
}

} // namespace leeway::views
