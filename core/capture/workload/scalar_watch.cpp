#include "core/capture/workload/scalar_watch.h"

#include <fmt/format.h>

#include <cmath>

namespace leeway::capture {

void ScalarWatch::note(const std::string& kernel, const std::string& argument, double value, std::uint64_t launch) {
    if (std::isnan(value))
        return;
    if (!m_lastRead)
        m_early.insert(value);
    std::vector<Use>& uses = m_uses[kernel][argument];
    if (uses.empty() || uses.back().value != value)
        uses.push_back({value, launch, m_lastRead});
}

const ScalarWatch::Use* ScalarWatch::firstDoubtful(const std::vector<Use>& uses) const {
    const auto isEvenFrom = [&](std::size_t first) {
        return first < uses.size() && first + 2 < uses.size() &&
               uses[first + 1].value - uses[first].value == uses[first + 2].value - uses[first + 1].value;
    };
    for (std::size_t at = 0; at < uses.size(); ++at)
        if (uses[at].lastRead && !m_early.contains(uses[at].value) && !isEvenFrom(at) && !isEvenFrom(at - 1) &&
            !isEvenFrom(at - 2))
            return &uses[at];
    return nullptr;
}

std::vector<std::string> ScalarWatch::warnings() const {
    std::vector<std::string> warnings;
    for (const auto& [kernel, arguments] : m_uses) {
        std::vector<std::string> doubts;
        const Use* earliest = nullptr;
        for (const auto& [argument, uses] : arguments) {
            const Use* use = firstDoubtful(uses);
            if (!use)
                continue;
            // One that changes is the likeliest.
            const bool changes = use != &uses.back();
            doubts.insert(changes ? doubts.begin() : doubts.end(),
                          fmt::format("'{}' ({:g}{})", argument, use->value, changes ? ", then others" : ""));
            earliest = earliest && earliest->launch < use->launch ? earliest : use;
        }
        if (earliest)
            warnings.push_back(fmt::format("The host may have computed {} for '{}' from device results: it read '{}' "
                                           "back before launch {}. Every variant gets the recorded values.",
                                           fmt::join(doubts, ", "), kernel, *earliest->lastRead, earliest->launch));
    }
    return warnings;
}

} // namespace leeway::capture
