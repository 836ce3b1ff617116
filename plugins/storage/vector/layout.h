#pragma once

#include "core/source/indices.h"
#include "core/source/source_model.h"
#include "plugins/storage/vector/variation.h"

#include <map>

namespace leeway::packing {

/// How the elements that a thread's lanes reach at one place lie in memory. The names are those of leeway_vector.cuh.
struct Placement {
    enum class Kind { Apart, Adjacent, Aligned, Shifted };
    Kind kind = Kind::Apart;
    int shift = 0;
};

/// The placement of each of a kernel's loads and stores.
class Layout {
public:
    Layout(const SourceModel& source, InstanceId kernel, const Variation& variation, int lanes);

    [[nodiscard]] Placement of(NodeId place) const;
    /// Whether any access to memory outside the block moves several elements at once.
    [[nodiscard]] bool packsBuffers() const { return m_packsBuffers; }
    /// As code: the pointers that must be aligned, and the numbers that must be multiples of the lanes, for any
    /// placement but Apart to hold. The kernel checks them when it starts.
    [[nodiscard]] const std::vector<std::string>& requirements() const { return m_requirements; }
    /// Whether a test that reads no memory has the wanted result in all lanes if it has it in the last.
    [[nodiscard]] bool lastLaneDecides(NodeId test, bool wanted) const;

private:
    /// An access at which each lane's element follows the one before.
    struct Run {
        NodeId place = 0;
        std::optional<Element> element;
        Polynomial first; ///< The index of the first lane's.
    };

    [[nodiscard]] std::optional<Run> runAt(NodeId place) const;
    [[nodiscard]] Polynomial withoutCounters(Polynomial index) const;
    [[nodiscard]] std::optional<std::int64_t> stepBetweenLanes(const Polynomial& index) const;
    [[nodiscard]] bool hasAlignedBase(const Run& run) const;
    void findPitches(const std::vector<Run>& runs);
    [[nodiscard]] bool isMultiple(const Polynomial::Term& term) const;
    [[nodiscard]] bool runsTogether(NodeId first, NodeId second) const;
    void findShifts(const std::vector<Run>& runs);
    void requireConstants(NodeId id);
    void require(std::string code);

    const SourceModel& m_source;
    const Syntax& m_syntax;
    InstanceId m_kernel;
    const Variation& m_variation;
    int m_lanes;
    std::map<NodeId, Placement> m_placements;
    std::set<Atom> m_pitches;
    std::set<NodeId> m_searched;
    std::vector<std::string> m_requirements;
    bool m_packsBuffers = false;
};

} // namespace leeway::packing
