#pragma once

#include <QPainterPath>

#include <optional>
#include <vector>

namespace leeway::views {

struct GraphEdge {
    int from = 0;
    int to = 0;
    bool back = false; ///< It closes a loop, and is drawn upwards.
    bool isCall = false;
};

/// In pixels, with y downwards.
struct GraphLayout {
    std::vector<QRectF> nodes;
    struct Route {
        QPainterPath path;
        QPointF tip;         ///< Of the arrow, which starts where the path ends.
        bool isStub = false; ///< It stops just outside its node, and wants a label.
    };
    std::vector<Route> edges;
};

/// Places boxes in layers with Graphviz. It blocks, and may be called on any thread. It takes less care over a big
/// graph, and where many edges are long the longest become stubs.
[[nodiscard]] std::optional<GraphLayout> layOutGraph(const std::vector<QSizeF>& nodes,
                                                     const std::vector<GraphEdge>& edges);

} // namespace leeway::views
