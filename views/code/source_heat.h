#pragma once

#include "core/support/error.h"

#include <QString>

#include <vector>

namespace leeway::views {

/// A heat map for the source's margin.
struct SourceHeat {
    struct Line {
        Location where;
        double heat = 0; ///< From 0 to 1.
        QString text;
        QString tip;

        bool operator==(const Line&) const = default;
    };
    std::vector<Line> lines;
    QString legend; ///< Rich text for a TermLabel.

    bool operator==(const SourceHeat&) const = default;
};

} // namespace leeway::views
