#include "core/capture/workload/outcomes.h"

#include <algorithm>

namespace leeway::capture {

namespace {

/// With more batches than this, only the last is kept, so that the steps still fold.
constexpr std::size_t mostResults = 8;
/// One number that is read again and again steers the host, and is not what the program is run for.
constexpr std::uint64_t flagBytes = 8;

} // namespace

void Outcomes::noteReadBack(BufferId buffer, const Content& content, std::size_t position) {
    auto& [results, positions] = m_readings[buffer];
    if (positions.empty() || positions.back() != position)
        positions.push_back(position);
    if (!results.empty() && (results.back().newData == m_newData || results.back().content == content))
        results.pop_back();
    results.push_back({content, position, m_newData});
}

std::size_t Outcomes::timesReadBefore(BufferId buffer, std::size_t position) const {
    const auto found = m_readings.find(buffer);
    if (found == m_readings.end())
        return 0;
    return std::ranges::lower_bound(found->second.positions, position) - found->second.positions.begin();
}

std::vector<Outcomes::Reading> Outcomes::resultsOf(BufferId buffer) const {
    const auto found = m_readings.find(buffer);
    if (found == m_readings.end())
        return {};
    const std::vector<Reading>& results = found->second.results;
    return results.size() <= mostResults ? results : std::vector{results.back()};
}

void Outcomes::finish(History& history, std::span<const FinalState> states, bool isPart) const {
    std::multimap<std::size_t, Action, std::greater<>> copies;
    const bool readsNumbers =
        std::ranges::any_of(m_readings, [&](const auto& read) { return !states[read.first].holdsOnlyPointers; });
    for (BufferId buffer = 0; buffer < states.size(); ++buffer) {
        const FinalState& state = states[buffer];
        if (state.holdsOnlyPointers) {
            if (m_readings.contains(buffer))
                history.warnings.push_back("The host reads '" + history.buffers[buffer].name +
                                           "' back, but it holds only pointers, which are not compared.");
            continue;
        }
        const bool isFlag = history.buffers[buffer].allocation.sizeBytes <= flagBytes &&
                            timesReadBefore(buffer, history.actions.size()) > 1;
        std::vector<Reading> results = resultsOf(buffer);
        if (!results.empty() && (isFlag || (isPart && state.holdsResult && results.back().content != state.content)))
            results.erase(results.begin(), isFlag ? results.end() - 1 : results.end());
        for (const Reading& result : results) {
            BufferId holder = buffer;
            if (&result != &results.back() || result.content != state.content) {
                holder = history.buffers.size();
                const History::Buffer& original = history.buffers[buffer];
                history.buffers.push_back({original.name + "_result", original.allocation});
                copies.emplace(result.position, Action{.kind = Action::Kind::Copy, .buffers = {buffer, holder}});
            }
            history.outcomes.push_back({holder, result.content, true, !isFlag});
        }
        if (results.empty() && state.holdsResult && (isPart || !readsNumbers))
            history.outcomes.push_back({buffer, state.content, false});
    }
    if (history.outcomes.empty()) {
        history.warnings.emplace_back("The launches changed no buffer, so all of them are outputs.");
        for (BufferId buffer = 0; buffer < states.size(); ++buffer)
            if (!states[buffer].holdsOnlyPointers)
                history.outcomes.push_back({buffer, states[buffer].content, false});
    }
    if (std::ranges::none_of(history.outcomes, &History::Outcome::isOutput))
        for (History::Outcome& outcome : history.outcomes)
            outcome.isOutput = true;
    for (const auto& [position, copy] : copies)
        history.actions.insert(history.actions.begin() + static_cast<std::ptrdiff_t>(position), copy);
}

} // namespace leeway::capture
