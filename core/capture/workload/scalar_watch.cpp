#include "core/capture/workload/scalar_watch.h"

#include <fmt/core.h>

#include <cmath>

namespace leeway::capture {

void ScalarWatch::note(const std::string& kernel, const std::string& argument, double value, std::uint64_t launch) {
    if (std::isnan(value))
        return;
    if (!m_lastRead)
        m_early.insert(value);
    std::vector<Use>& uses = m_uses[{kernel, argument}];
    if (uses.empty() || uses.back().value != value)
        uses.push_back({value, launch, m_lastRead});
}

std::vector<std::string> ScalarWatch::warnings() const {
    std::vector<std::string> warnings;
    for (const auto& entry : m_uses) {
        const std::vector<Use>& uses = entry.second;
        const auto isEvenFrom = [&](std::size_t first) {
            return first < uses.size() && first + 2 < uses.size() &&
                   uses[first + 1].value - uses[first].value == uses[first + 2].value - uses[first + 1].value;
        };
        for (std::size_t at = 0; at < uses.size(); ++at) {
            const auto& [value, launch, lastRead] = uses[at];
            if (!lastRead || m_early.contains(value) || isEvenFrom(at) || isEvenFrom(at - 1) || isEvenFrom(at - 2))
                continue;
            warnings.push_back(fmt::format(
                "The host may have computed the argument '{}' of '{}' from device results: it is {:g} in launch {}, "
                "after '{}' was read back. Every variant gets the recorded values.",
                entry.first.second, entry.first.first, value, launch, *lastRead));
            break;
        }
    }
    return warnings;
}

} // namespace leeway::capture
