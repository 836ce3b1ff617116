#include "plugins/precision/twins.h"

#include "core/source/arithmetic.h"

#include <algorithm>
#include <tuple>

namespace leeway {

namespace {

template <typename TypeOf>
std::optional<ScalarType> widestOf(std::span<const NodeId> twins, TypeOf typeOf) {
    ScalarType widest = ScalarType::F32;
    for (const NodeId twin : twins) {
        const std::optional<ScalarType> type = typeOf(twin);
        if (!type)
            return std::nullopt;
        if (type == ScalarType::F64)
            widest = *type;
    }
    return widest;
}

} // namespace

Twins::Twins(const Syntax& syntax, std::span<const NodeId> bodies) : m_syntax(syntax) {
    // The nodes of a macro's body all have one place, and are told apart by their order.
    using Text = std::tuple<Location, Syntax::Kind, bool, std::string>;
    std::map<std::pair<Text, int>, std::size_t> groups;
    for (const NodeId body : bodies) {
        std::map<Text, int> seen;
        for (const NodeId id : syntax.within(body)) {
            const Text text{syntax[id].where, syntax[id].kind, syntax[id].isImplicit, syntax[id].text};
            const auto [group, isNew] = groups.emplace(std::pair(text, seen[text]++), m_groups.size());
            if (isNew)
                m_groups.emplace_back();
            m_groups[group->second].push_back(id);
            m_groupOf[id] = group->second;
        }
    }
}

std::optional<ScalarType> Twins::widestType(NodeId id) const {
    return widestOf(of(id), [&](NodeId twin) {
        return isReal(m_syntax[twin].type) ? std::optional(m_syntax[twin].type.scalar) : std::nullopt;
    });
}

std::optional<ScalarType> Twins::widestCalculation(NodeId id) const {
    return widestOf(of(id), [&](NodeId twin) {
        return calculationOf(m_syntax, twin) == Calculation::None ? std::nullopt
                                                                  : std::optional(typeOfCalculation(m_syntax, twin));
    });
}

bool Twins::haveOneType(NodeId id) const {
    return std::ranges::all_of(of(id), [&](NodeId twin) { return m_syntax[twin].type == m_syntax[id].type; });
}

} // namespace leeway
