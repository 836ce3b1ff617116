#include "views/common/theme.h"

#include "core/display/colour_map.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPainter>
#include <QPalette>
#include <QSettings>
#include <QToolTip>

namespace leeway::views {

namespace {

QPalette paletteOf(const QColor& window, const QColor& base, const QColor& text, const QColor& accent) {
    QPalette palette(blend(window, Qt::white, 0.05), window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, blend(window, text, 0.4));
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::AlternateBase, blend(base, text, 0.03));
    palette.setColor(QPalette::ToolTipBase, base);
    palette.setColor(QPalette::PlaceholderText, blend(base, text, 0.6));
    palette.setColor(QPalette::Highlight, accent);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, blend(accent, text, 0.25));
    palette.setColor(QPalette::Disabled, QPalette::Light, window);
    return palette;
}

} // namespace

void applyTheme(Theme theme) {
    static const QPalette system = QApplication::palette();
    const bool dark = theme == Theme::System ? system.window().color().lightness() < 128 : theme == Theme::Dark;
    const QPalette palette =
        dark ? paletteOf(0x2b2d31, 0x1d1f22, 0xdfe1e5, 0x2f7fc4) : paletteOf(0xf1f2f4, 0xffffff, 0x1f2328, 0x0f6cb6);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
    QSettings().setValue("theme", static_cast<int>(theme));
}

Theme savedTheme() {
    return static_cast<Theme>(std::clamp(QSettings().value("theme").toInt(), 0, static_cast<int>(Theme::Dark)));
}

Colours colours() {
    const QPalette palette = QApplication::palette();
    Colours c;
    c.window = palette.window().color();
    c.base = palette.base().color();
    c.text = palette.text().color();
    c.dark = c.base.lightness() < 128;
    c.dim = blend(c.base, c.text, 0.62);
    c.line = blend(c.base, c.text, 0.22);
    c.grid = blend(c.base, c.text, 0.08);
    // Hues of Okabe and Ito's set.
    c.exact = blend(c.base, c.text, 0.7);
    c.variant = c.dark ? 0x56b4e9 : 0x0072b2;
    c.other = blend(c.base, c.variant, 0.45);
    c.selected = c.dark ? 0xf0b429 : 0xd98a00;
    c.selectedFill = blend(c.base, 0xf0b429, c.dark ? 0.17 : 0.22);
    c.loop = c.dark ? 0x3cc29d : 0x00875f;
    c.warning = c.selected;
    c.error = c.dark ? 0xff8552 : 0xc44a00;
    c.nonFinite = nonFiniteRgb;
    c.keyword = c.dark ? 0x82b8f0 : 0x1550a8;
    c.number = c.dark ? 0xdfa0c6 : 0x9c3a76;
    return c;
}

QColor blend(const QColor& under, const QColor& over, double share) {
    const auto mix = [&](int a, int b) { return qRound(a + (b - a) * share); };
    return {mix(under.red(), over.red()), mix(under.green(), over.green()), mix(under.blue(), over.blue())};
}

QFont codeFont() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(QApplication::font().pointSizeF());
    return font;
}

QFont smallFont() {
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * 0.88);
    return font;
}

QFont bold(QFont font) {
    font.setBold(true);
    return font;
}

QIcon iconOf(Glyph glyph) {
    QPixmap pixmap(128, 128);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(8, 8);
    painter.setPen(Qt::NoPen);
    switch (glyph) {
    case Glyph::Run:
        painter.setBrush(QColor(0x14a37a));
        painter.drawPolygon(QPolygonF({{3.5, 2}, {14, 8}, {3.5, 14}}));
        break;
    case Glyph::Stop:
        painter.setBrush(QColor(0xe0631a));
        painter.drawRoundedRect(QRectF(3, 3, 10, 10), 1.5, 1.5);
        break;
    case Glyph::Logo:
        painter.setBrush(QColor(0x0f6cb6));
        painter.drawRoundedRect(QRectF(0, 0, 16, 16), 3.5, 3.5);
        painter.setPen(Qt::white);
        QFont font = bold(QApplication::font());
        font.setPixelSize(14);
        painter.setFont(font);
        painter.drawText(QRectF(0, -0.6, 16, 16), Qt::AlignCenter, "≈");
        break;
    }
    return pixmap;
}

} // namespace leeway::views
