#pragma once

#include "gpu-backends/emulator/jit/plan/kernel_plan.h"

#include <set>

namespace leeway::emulator::jit {

/// Gathers the loads and stores of a stretch into spans, and says when one cannot be part of it.
///
/// A stretch runs a few lanes at a time, so no lane may see what another stores in it. It therefore only loads from a
/// space, or only stores to it, at addresses that are known to differ.
class Spans {
public:
    struct Placed {
        NodeId locate = noNode;
        Offsets distances{}; ///< In the host's memory, where each lane's local memory lies apart.
    };

    Spans(Graph& graph, Algebra& algebra, std::uint64_t localBytes)
        : m_graph(graph), m_algebra(algebra), m_localBytes(localBytes) {}

    /// Whether any stretch could do this access, whose address does not vary.
    [[nodiscard]] static bool canCompile(const Op& op, const Value& address);
    /// Nothing if it needs a stretch of its own.
    [[nodiscard]] std::optional<Placed> place(const Op& op, const Value& address);
    [[nodiscard]] const std::vector<Span>& all() const { return m_spans; }

private:
    struct Origin {
        Number type;
        NodeId root;
        std::uint64_t offset;
        NodeId locate;
        std::set<std::int64_t> storedBytes;
    };
    [[nodiscard]] bool join(std::size_t index, const Op& op, const Value& address);

    Graph& m_graph;
    Algebra& m_algebra;
    std::uint64_t m_localBytes;
    std::vector<Span> m_spans;
    std::vector<Origin> m_origins;
};

/// Whether each lane's bytes follow the last one's, within each group of `groupLanes`.
[[nodiscard]] bool isContiguous(const Offsets& distances, int bytes);
inline constexpr int groupLanes = 8;

} // namespace leeway::emulator::jit
