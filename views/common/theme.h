#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>

namespace leeway::views {

enum class Theme { System, Light, Dark };

/// Sets the application's palette, and remembers the choice.
void applyTheme(Theme theme);
[[nodiscard]] Theme savedTheme();

/// What the views paint with. They follow the application's palette, and categories are safe for the colour-blind.
struct Colours {
    bool dark = false;
    QColor window, base, text, dim, line, grid;
    QColor exact, variant, other; ///< The baseline, the variant on show, and the other variants.
    QColor selected, selectedFill;
    QColor loop, warning, error, nonFinite;
    QColor keyword, number;
};

[[nodiscard]] Colours colours();
/// `share` of `over`, and the rest of `under`.
[[nodiscard]] QColor blend(const QColor& under, const QColor& over, double share);
[[nodiscard]] QFont codeFont();
[[nodiscard]] QFont smallFont();
[[nodiscard]] QFont bold(QFont font);

enum class Glyph { Run, Stop, Logo };
[[nodiscard]] QIcon iconOf(Glyph glyph);

} // namespace leeway::views
