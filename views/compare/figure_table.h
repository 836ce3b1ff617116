#pragma once

#include "core/explore/variant.h"

#include <QString>

namespace leeway::views {

/// One figure of two variants, as plain text.
struct FigureRow {
    QString name;
    QString first;
    QString second;
    QString change; ///< From the first to the second. Empty where there is none, or none can be given.
};

/// The figures, the choices and the notes of two variants. Times from two cards or backends get no ratio.
[[nodiscard]] std::vector<FigureRow> figureRows(const Variant& first, const Variant& second);

} // namespace leeway::views
