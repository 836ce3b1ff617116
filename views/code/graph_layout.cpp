#include "views/code/graph_layout.h"

#include <graphviz/gvc.h>

#include <algorithm>
#include <mutex>
#include <sstream>

namespace leeway::views {

namespace {

constexpr double pointsPerInch = 72;
constexpr std::size_t mostNodesWithCare = 150;

/// Graphviz's time grows faster than the number of layers that edges cross, which their spans in the text stand for.
constexpr int spanBudget = 3000;

/// The shortest edge into each node, then the others from the shortest up, while the budget lasts.
std::vector<GraphEdge> edgesToRoute(std::vector<GraphEdge> edges, std::size_t nodeCount) {
    const auto span = [](const GraphEdge& edge) { return std::abs(edge.to - edge.from); };
    std::ranges::stable_sort(edges, {}, span);
    std::vector<bool> reached(nodeCount);
    int spent = 0;
    std::vector<GraphEdge> routed;
    for (const GraphEdge& edge : edges) {
        // A routine that many call would draw them all towards it.
        if (edge.isCall && reached[edge.to])
            continue;
        spent += std::max(span(edge) - 2, 0);
        const bool isFirstWayIn = !edge.back && !reached[edge.to];

        if (isFirstWayIn || span(edge) <= 2 || spent <= spanBudget)
            routed.push_back(edge);
        reached[edge.to] = reached[edge.to] || isFirstWayIn;
    }
    return routed;
}

GraphLayout::Route stubFrom(const QRectF& box) {
    const QPointF start(box.right(), box.bottom() - 10);
    GraphLayout::Route route{.path = QPainterPath(start), .tip = start + QPointF(24, 0), .isStub = true};
    route.path.lineTo(start + QPointF(17, 0));
    return route;
}

std::string dotText(const std::vector<QSizeF>& nodes, const std::vector<GraphEdge>& edges) {
    std::ostringstream dot;
    dot << "digraph { nodesep=0.35; ranksep=0.35; node [shape=box, fixedsize=true, label=\"\"]; edge [arrowsize=0.7];";
    if (nodes.size() > mostNodesWithCare)
        dot << "nslimit=1; nslimit1=1; mclimit=0.1; searchsize=10; splines=polyline;";
    for (std::size_t node = 0; node < nodes.size(); ++node)
        dot << node << " [width=" << nodes[node].width() / pointsPerInch
            << ", height=" << nodes[node].height() / pointsPerInch << "];";
    for (const GraphEdge& edge : edges)
        dot << edge.from << " -> " << edge.to << (edge.to == edge.from + 1 ? " [weight=4];" : ";");
    dot << '}';
    return dot.str();
}

QPointF pointOf(const pointf& point) {
    return {point.x, -point.y};
}

GraphLayout::Route routeOf(Agedge_t* edge) {
    GraphLayout::Route route;
    const bezier& curve = ED_spl(edge)->list[0];
    route.path.moveTo(pointOf(curve.list[0]));
    for (int point = 1; point + 2 < static_cast<int>(curve.size); point += 3)
        route.path.cubicTo(pointOf(curve.list[point]), pointOf(curve.list[point + 1]), pointOf(curve.list[point + 2]));
    route.tip = curve.eflag != 0 ? pointOf(curve.ep) : route.path.currentPosition();
    return route;
}

} // namespace

std::optional<GraphLayout> layOutGraph(const std::vector<QSizeF>& nodes, const std::vector<GraphEdge>& edges) {
    // Graphviz keeps global state.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    static GVC_t* const context = gvContext();

    const std::unique_ptr<Agraph_t, int (*)(Agraph_t*)> graph(
        agmemread(dotText(nodes, edgesToRoute(edges, nodes.size())).c_str()), agclose);
    if (!graph || gvLayout(context, graph.get(), "dot") != 0)
        return std::nullopt;
    const auto nodeAt = [&](std::size_t index) { return agnode(graph.get(), std::to_string(index).data(), 0); };
    GraphLayout layout;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        layout.nodes.emplace_back(QPointF(), nodes[node]);
        layout.nodes.back().moveCenter(pointOf(ND_coord(nodeAt(node))));
    }
    for (const GraphEdge& edge : edges) {
        Agedge_t* routed = agedge(graph.get(), nodeAt(edge.from), nodeAt(edge.to), nullptr, 0);
        const bool drawn = routed != nullptr && ED_spl(routed) != nullptr && ED_spl(routed)->size > 0;
        layout.edges.push_back(drawn ? routeOf(routed) : stubFrom(layout.nodes[edge.from]));
    }
    gvFreeLayout(context, graph.get());
    return layout;
}

} // namespace leeway::views
