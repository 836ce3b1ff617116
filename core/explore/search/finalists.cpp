#include "core/explore/search/finalists.h"

#include "core/explore/search/strategy/observation.h"

#include <algorithm>

namespace leeway::search {

namespace {

/// Of a gain's logarithm: how far screening may have a plan behind one that it really beats.
constexpr double screeningSlack = 0.05;
constexpr double leastGain = 0.02;
constexpr double gapInFront = 0.15;
constexpr std::ptrdiff_t mostPassed = 3;
constexpr std::ptrdiff_t mostChecked = 10;
constexpr std::size_t mostGaps = 2;

double screenedScore(const Findings& findings, const Entry& entry) {
    return scoreOf(entry.screened->gain(findings.objective), entry.moves.size());
}

/// Whether it is another plan and some moves that add nothing.
bool isPadded(const Findings& findings, const Entry& entry, double budget) {
    return std::ranges::any_of(findings.entries, [&](const Entry& other) {
        return other.moves.size() < entry.moves.size() && other.isWithin(budget) &&
               screenedScore(findings, other) >= screenedScore(findings, entry) &&
               std::ranges::all_of(
                   other.moves, [&](const std::string& move) { return std::ranges::count(entry.moves, move) > 0; });
    });
}

/// Whether it is timed the same as a checked plan that has no more error, as when only a format differs.
bool hasTwin(const Findings& findings, const Entry& entry) {
    return std::ranges::any_of(findings.entries, [&](const Entry& other) {
        return other.variant && other.isWithin(*entry.error()) &&
               std::abs(screenedScore(findings, other) - screenedScore(findings, entry)) < 1e-3;
    });
}

} // namespace

std::vector<const Entry*> contendersIn(const Findings& findings, std::size_t most) {
    std::vector<const Entry*> chosen;
    double below = -1;
    for (const double budget : findings.budgets) {
        const double floor = std::exchange(below, budget);
        const auto wasChecked = [&](const Entry& entry) {
            return (entry.checked || !entry.unseen.empty()) && !entry.moves.empty() && entry.ownError > floor &&
                   entry.ownError <= budget;
        };
        const auto passed = std::ranges::count_if(
            findings.entries, [&](const Entry& entry) { return wasChecked(entry) && entry.isWithin(budget); });
        const Entry* leader = findings.leader(budget);
        // Plans that an earlier search checked, and that the leader has since left behind, use up none of the checks.
        const auto wasInVain = [&](const Entry& entry) {
            return wasChecked(entry) && (!leader || screenedScore(findings, entry) > screenedScore(findings, *leader));
        };
        if (std::ranges::count_if(findings.entries, wasInVain) >= mostChecked)
            continue;
        double bar = leastGain;
        if (leader && !leader->moves.empty()) {
            const double screened = screenedScore(findings, *leader);
            const double checked = scoreOf(findings.gainOf(*leader), leader->moves.size());
            double top = screened;
            for (const Entry& entry : findings.entries)
                if (wasChecked(entry) && entry.isWithin(budget))
                    top = std::max(top, screenedScore(findings, entry));
            bar = std::max(bar, passed >= mostPassed ? std::min(screened + screeningSlack, top)
                                                     : std::min(screened, checked) - screeningSlack);
        }
        std::vector<const Entry*> open;
        for (const Entry& entry : findings.entries)
            if (entry.status == Entry::Status::Run && entry.isWithin(budget) && screenedScore(findings, entry) > bar &&
                !isPadded(findings, entry, budget) && !hasTwin(findings, entry))
                open.push_back(&entry);
        std::ranges::stable_sort(open, {}, [&](const Entry* entry) {
            return std::pair(-std::round(screenedScore(findings, *entry) * 1e3), *entry->error());
        });
        open.resize(std::min(open.size(), most));
        std::ranges::copy_if(open, std::back_inserter(chosen),
                             [&](const Entry* entry) { return std::ranges::count(chosen, entry) == 0; });
    }
    return chosen;
}

std::vector<const Entry*> gapsIn(const Findings& findings) {
    std::vector<const Entry*> gaps;
    const std::vector<const Entry*> front = findings.front(Findings::Among::AllThatRan);
    const Entry* best = findings.leader(findings.budgets.back());
    if (!best || findings.front(Findings::Among::Checked).size() > findings.budgets.size() + mostGaps)
        return gaps;
    double above = std::log(findings.gainOf(*best));
    for (auto next = front.rbegin(); next != front.rend() && gaps.size() < mostGaps; ++next) {
        const double gain = std::log(findings.gainOf(**next));
        const bool isGap = !(*next)->variant && gain < above - gapInFront && gain > gapInFront;
        if (isGap)
            gaps.push_back(*next);
        if (isGap || (*next)->variant)
            above = std::min(above, gain);
    }
    return gaps;
}

} // namespace leeway::search
