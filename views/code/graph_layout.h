#pragma once

#include <QPainterPath>

#include <optional>
#include <vector>

namespace leeway::views {

struct GraphEdge {
    int from = 0;
    int to = 0;
    bool back = false; ///< It closes a loop, and is drawn upwards.
};

/// In pixels, with y downwards.
struct GraphLayout {
    std::vector<QRectF> nodes;
    struct Route {
        QPainterPath path;
        QPointF tip; ///< Of the arrow, which starts where the path ends.
    };
    std::vector<Route> edges;
};

/// Places boxes in layers with Graphviz. It blocks, may be called on any thread, and takes less care over big graphs.
[[nodiscard]] std::optional<GraphLayout> layOutGraph(const std::vector<QSizeF>& nodes,
                                                     const std::vector<GraphEdge>& edges);

} // namespace leeway::views
