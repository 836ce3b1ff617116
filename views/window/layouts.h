#pragma once

#include "views/code/source_panel.h"

#include <QKeySequence>

#include <span>

namespace leeway::views {

/// A named arrangement of docks around the code, as it is before the user changes it.
struct Layout {
    struct Place {
        const char* dock; ///< Its title.
        Qt::DockWidgetArea area;
        int height; ///< In per cent of the window's.
    };
    const char* name;
    QKeySequence key;
    SourcePanel::Margin margin;
    /// Each area's from the top. The first is for a laptop, and the second for a window with room.
    std::vector<Place> tight, roomy;
    bool hasWideBottom = false; ///< On a laptop, the bottom dock runs on under the right ones.
    /// For the room that a lab leaves on a laptop, if `tight` needs more. Its bottom dock is wide.
    std::vector<Place> narrow = {};
};

enum class Room { Narrow, Tight, Roomy };

[[nodiscard]] std::span<const Layout> layouts();
[[nodiscard]] Room roomIn(QSize workspace);

} // namespace leeway::views
