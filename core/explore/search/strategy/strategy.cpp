#include "core/explore/search/strategy/strategy.h"

#include "core/explore/search/strategy/surrogate.h"

#include <algorithm>
#include <map>
#include <set>

namespace leeway::search {

namespace {

constexpr double shareForProbes = 0.4;
constexpr double leastWorth = 0.001; ///< The expected logarithm of a gain below which a plan is not tried.
constexpr double closeEnough = 0.03;
constexpr double seededSpread = 0.1;
constexpr std::size_t startsForEachBudget = 3;
constexpr std::size_t climbers = 6;
constexpr int climbs = 3;
constexpr std::size_t shortlisted = 100;

/// From 0 to 1, by SplitMix64's mixing.
double drawFor(const Point& point, std::uint64_t seed) {
    for (const MoveId move : point) {
        seed = (seed + move + 1) * 0x9e3779b97f4a7c15;
        seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9;
        seed ^= seed >> 27;
    }
    return static_cast<double>(seed >> 11) * 0x1p-53;
}

double scoreIn(const Observation& seen) {
    return scoreOf(*seen.gain, seen.point.size());
}

class Proposer {
public:
    Proposer(const Space& space, std::span<const Observation> observations, const Round& round)
        : m_space(space), m_seen(observations), m_round(round),
          m_floor(std::max(std::ranges::min(round.budgets) / 100, 1e-12)), m_surrogate(space, observations, m_floor) {
        for (const Observation& seen : observations) {
            m_taken.insert(seen.point);
            if (!seen.gain)
                m_failed.push_back(seen.point);
        }
        for (const Knob& knob : space.knobs)
            m_isOpen.push_back(!knob.partOf || callsForParts(*knob.partOf));
    }

    std::vector<Proposal> propose() {
        if (take({}))
            m_proposals.push_back({});
        addProbes();
        if (!m_proposals.empty())
            return m_proposals;
        const std::vector<Point> shorter = shorterPlans();
        // The budgets take turns, or the loosest, which has most to gain, would get all the plans.
        const std::size_t count =
            std::min(m_round.width, m_round.plansLeft - std::min(m_round.plansLeft, shorter.size()));
        for (std::size_t turn = 1, turns = m_round.budgets.size(); turn <= turns; ++turn)
            if (const std::size_t share = (turn * count + turns - 1) / turns; share > m_proposals.size())
                addPromising(m_round.budgets[(m_seen.size() + turn) % turns], share);
        if (m_proposals.empty())
            for (const Point& point : shorter)
                if (m_proposals.size() < m_round.plansLeft && take(point))
                    m_proposals.push_back({point});
        return m_proposals;
    }

private:
    bool take(const Point& point) { return m_taken.insert(point).second && m_round.isAllowed(point); }

    /// The best first.
    [[nodiscard]] std::vector<const Observation*> within(double budget) const {
        std::vector<const Observation*> found;
        for (const Observation& seen : m_seen)
            if (seen.isWithin(budget))
                found.push_back(&seen);
        std::ranges::stable_sort(found, std::greater(), [](const Observation* seen) { return scoreIn(*seen); });
        return found;
    }

    /// The score to beat.
    [[nodiscard]] double barAt(double budget) const {
        const std::vector<const Observation*> found = within(budget);
        return found.empty() ? 0 : scoreIn(*found.front());
    }

    [[nodiscard]] bool isAlone(const Observation& seen, std::size_t knob) const {
        return seen.point.size() == 1 && m_space.moves[seen.point.front()].knob == knob;
    }

    [[nodiscard]] bool callsForParts(std::size_t knob) const {
        const double least = std::ranges::min(m_round.budgets);
        return std::ranges::any_of(m_seen, [&](const Observation& seen) {
            return isAlone(seen, knob) &&
                   (!seen.gain || (std::log(*seen.gain) > closeEnough && seen.error && *seen.error > least));
        });
    }

    void addProbes() {
        std::vector<std::size_t> knobs;
        for (std::size_t knob = 0; knob < m_space.knobs.size(); ++knob)
            if (!m_space.knobs[knob].partOf)
                knobs.push_back(knob);
        std::ranges::stable_sort(knobs, std::greater(), [&](std::size_t knob) {
            return m_space.moves[m_space.knobs[knob].moves.front()].guess.promise;
        });
        const auto most = static_cast<std::size_t>(std::ceil(shareForProbes * static_cast<double>(m_round.plansInAll)));
        knobs.resize(std::min(knobs.size(), most));
        for (const std::size_t knob : knobs) {
            if (m_proposals.size() >= m_round.plansLeft ||
                std::ranges::any_of(m_seen, [&](const Observation& seen) { return isAlone(seen, knob); }))
                continue;
            const std::vector<MoveId>& moves = m_space.knobs[knob].moves;
            if (const auto move = std::ranges::find_if(moves, [&](MoveId one) { return take({one}); });
                move != moves.end())
                m_proposals.push_back({{*move}});
        }
    }

    [[nodiscard]] std::vector<Point> shorterPlans() const {
        std::vector<Point> shorter;
        for (const double budget : m_round.budgets) {
            const std::vector<const Observation*> found = within(budget);
            for (std::size_t i = 0; !found.empty() && i < found.front()->point.size(); ++i) {
                Point point = found.front()->point;
                const bool skipsWork = m_space.moves[point[i]].guess.skipsWork;
                point.erase(point.begin() + static_cast<std::ptrdiff_t>(i));
                // A move that skips work must also be seen to change the outputs.
                const Normal gain = m_surrogate.gainOf(point);
                const bool mayDo =
                    scoreOf(std::exp(gain.mean + 2 * gain.spread), point.size()) > scoreIn(*found.front());
                if ((mayDo || skipsWork) && !m_taken.contains(point) && std::ranges::count(shorter, point) == 0 &&
                    m_round.isAllowed(point))
                    shorter.push_back(std::move(point));
            }
        }
        return shorter;
    }

    /// The expected gain over the best plan within the budget in hand, for what it costs to find out.
    [[nodiscard]] double worthOf(const Point& point) const {
        const auto isPart = [&](const Point& failed) {
            return !failed.empty() && std::ranges::includes(point, failed);
        };
        if (std::ranges::any_of(m_failed, isPart))
            return 0;
        Normal gain = m_surrogate.gainOf(point);
        gain.mean -= priceOfMove * static_cast<double>(point.size());
        const Normal error = m_surrogate.errorOf(point);
        const double worth = gain.excessOver(m_bar) * error.chanceBelow(std::log(m_budget + 2 * m_floor));
        double cost = 1;
        for (const MoveId move : point)
            cost = std::max(cost, m_space.moves[move].guess.cost);
        return worth * m_surrogate.chanceToWork(point) / cost * (1 + seededSpread * drawFor(point, m_round.seed));
    }

    /// Without the knobs that hold a move's own, or that it holds.
    [[nodiscard]] Point moved(Point point, MoveId move) const {
        const std::size_t knob = m_space.moves[move].knob;
        std::erase_if(point, [&](MoveId other) {
            const std::size_t own = m_space.moves[other].knob;
            return m_space.knobs[own].partOf == knob || m_space.knobs[knob].partOf == own;
        });
        return m_space.with(std::move(point), move);
    }

    /// Plans with one knob set otherwise, and with one setting at all the sites that take it.
    void addNeighbours(const Point& from) {
        const auto add = [&](const Point& point) {
            if (!m_taken.contains(point) && !m_worths.contains(point))
                m_worths[point] = worthOf(point);
        };
        for (std::size_t i = 0; i < from.size(); ++i) {
            Point point = from;
            point.erase(point.begin() + static_cast<std::ptrdiff_t>(i));
            add(point);
        }
        std::map<Choice, Point> everywhere;
        for (MoveId move = 0; move < m_space.moves.size(); ++move) {
            if (!m_isOpen[m_space.moves[move].knob])
                continue;
            add(moved(from, move));
            const Choice& choice = m_space.moves[move].choices.front();
            Point& joint = everywhere.try_emplace({choice.technique, {}, choice.options}, from).first->second;
            joint = moved(std::move(joint), move);
        }
        for (const auto& [setting, point] : everywhere)
            add(point);
    }

    /// Those that conflict are dropped on the way.
    std::vector<Point> worthiest(std::size_t count) {
        std::vector<std::pair<double, const Point*>> ranked;
        for (const auto& [point, worth] : m_worths)
            if (worth >= leastWorth / 4 && !m_taken.contains(point))
                ranked.emplace_back(worth, &point);
        std::ranges::stable_sort(ranked, std::greater(), &std::pair<double, const Point*>::first);
        std::vector<Point> points;
        for (auto next = ranked.begin(); next != ranked.end() && points.size() < count; ++next)
            if (m_round.isAllowed(*next->second))
                points.push_back(*next->second);
        return points;
    }

    /// Until there are `count` proposals.
    void addPromising(double budget, std::size_t count) {
        m_budget = budget;
        m_bar = barAt(budget);
        m_worths.clear();
        std::set<Point> starts{{}};
        // A fast plan that is somewhat over the budget may be one step from a good one.
        for (const double limit : {budget, 3 * budget})
            for (std::size_t rank = 0; const Observation* seen : within(limit))
                if (rank++ < startsForEachBudget)
                    starts.insert(seen->point);
        for (const Point& start : starts)
            addNeighbours(start);
        for (int climb = 0; climb < climbs; ++climb)
            for (const Point& point : worthiest(climbers))
                if (starts.insert(point).second)
                    addNeighbours(point);

        std::vector<Point> list = worthiest(count == 1 ? 1 : std::min(shortlisted + count, 8 * count));
        while (m_proposals.size() < count && !list.empty()) {
            const auto best = std::ranges::max_element(list, {}, [&](const Point& point) { return m_worths[point]; });
            if (m_worths[*best] < leastWorth)
                break;
            const Normal error = m_surrogate.errorOf(*best);
            m_proposals.push_back({*best, std::exp(barAt(std::exp(error.mean - error.spread)) - closeEnough)});
            m_surrogate.assume(*best);
            m_taken.insert(*best);
            list.erase(best);
            for (const Point& point : list)
                m_worths[point] = worthOf(point);
        }
    }

    const Space& m_space;
    std::span<const Observation> m_seen;
    const Round& m_round;
    double m_floor;
    Surrogate m_surrogate;
    std::set<Point> m_taken;
    std::vector<Point> m_failed;
    double m_budget = 0;
    double m_bar = 0;
    std::vector<bool> m_isOpen;
    std::map<Point, double> m_worths;
    std::vector<Proposal> m_proposals;
};

} // namespace

std::vector<Proposal> propose(const Space& space, std::span<const Observation> observations, const Round& round) {
    return round.plansLeft == 0 ? std::vector<Proposal>() : Proposer(space, observations, round).propose();
}

} // namespace leeway::search
