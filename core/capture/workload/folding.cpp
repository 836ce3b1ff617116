#include "core/capture/workload/folding.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace leeway::capture {

namespace {

constexpr std::size_t longestPass = 64;

/// What becomes of one pass in the next.
struct Progression {
    std::map<BufferId, BufferId> successors;
    std::vector<std::int64_t> growth; ///< Of each number, in the order of the actions.

    bool operator==(const Progression&) const = default;
};

/// Adds how `next` follows from `first`, and says whether it does.
bool follows(std::span<const Action> first, std::span<const Action> next, Progression& progression) {
    return std::ranges::equal(first, next, [&](const Action& one, const Action& other) {
        const auto succeeds = [&](BufferId from, BufferId to) {
            return progression.successors.try_emplace(from, to).first->second == to;
        };
        const auto grows = [&](const Affine& from, const Affine& to) {
            progression.growth.push_back(to.base - from.base);
            return from.slopes == to.slopes;
        };
        return one.kind == other.kind && one.form == other.form &&
               std::ranges::equal(one.buffers, other.buffers, succeeds) &&
               std::ranges::equal(one.numbers, other.numbers, grows) && follows(one.body, other.body, progression);
    });
}

void renameBuffers(Action& action, std::span<const BufferId> names) {
    for (BufferId& buffer : action.buffers)
        buffer = names[buffer];
    for (Action& inner : action.body)
        renameBuffers(inner, names);
}

void addSlopes(Action& action, std::vector<std::int64_t>::const_iterator& growth) {
    for (Affine& number : action.numbers)
        number.slopes.push_back(*growth++);
    for (Action& inner : action.body)
        addSlopes(inner, growth);
}

/// One walk over the actions, for passes of one length.
class Sweep {
public:
    Sweep(std::span<const std::uint32_t> kinds, std::size_t length)
        : m_kinds(kinds), m_length(length), m_names(kinds.size()) {
        std::iota(m_names.begin(), m_names.end(), 0);
    }

    void apply(Folded& folded) {
        std::vector<Action> result;
        for (std::span<Action> rest = folded.actions; !rest.empty();) {
            Progression progression;
            const std::size_t count = countPasses(rest, progression);
            result.push_back(count > 1 ? repeatOf(rest.first(m_length), count, progression) : std::move(rest.front()));
            renameBuffers(result.back(), m_names);
            if (count > 1)
                followSwaps(progression, count);
            rest = rest.subspan(count > 1 ? count * m_length : 1);
        }
        folded.actions = std::move(result);
        for (BufferId& place : folded.finalPlaces)
            place = m_names[place];
    }

private:
    [[nodiscard]] bool isExchange(const Progression& progression) const {
        std::set<BufferId> reached;
        return std::ranges::all_of(progression.successors, [&](const auto& entry) {
            const auto [from, to] = entry;
            return m_kinds[from] == m_kinds[to] && progression.successors.contains(to) && reached.insert(to).second;
        });
    }

    /// How many passes a repeat that starts here would have; 1 if there should be none.
    std::size_t countPasses(std::span<const Action> actions, Progression& progression) const {
        const auto pass = [&](std::size_t index) { return actions.subspan(index * m_length, m_length); };
        const std::size_t most = actions.size() / m_length;
        if (most < 2 || !follows(pass(0), pass(1), progression) || !isExchange(progression))
            return 1;
        std::size_t count = 2;
        for (; count < most; ++count)
            if (Progression next; !follows(pass(count - 1), pass(count), next) || next != progression)
                break;
        // Any two numbers grow evenly, so two passes count only if they are the same.
        const bool isSame = std::ranges::count(progression.growth, 0) == std::ssize(progression.growth) &&
                            std::ranges::all_of(progression.successors, [](auto to) { return to.first == to.second; });
        return count > 2 || isSame ? count : 1;
    }

    static Action repeatOf(std::span<Action> pass, std::size_t count, const Progression& progression) {
        Action repeat{.kind = Action::Kind::Repeat, .numbers = {{static_cast<std::int64_t>(count)}}};
        auto growth = progression.growth.cbegin();
        for (Action& action : pass)
            addSlopes(repeat.body.emplace_back(std::move(action)), growth);
        // Along each cycle, every buffer takes the contents of its successor.
        std::set<BufferId> done;
        for (const auto& [start, second] : progression.successors) {
            if (!done.insert(start).second)
                continue;
            for (BufferId at = start, next = second; next != start; at = next, next = progression.successors.at(next)) {
                repeat.body.push_back({.kind = Action::Kind::Swap, .buffers = {at, next}});
                done.insert(next);
            }
        }
        return repeat;
    }

    /// After the repeat, later actions must find each buffer's contents under the name that they have moved to.
    void followSwaps(const Progression& progression, std::size_t count) {
        std::map<BufferId, BufferId> moved;
        for (const auto& entry : progression.successors) {
            BufferId held = entry.first;
            for (std::size_t pass = 0; pass < count && entry.first != entry.second; ++pass)
                held = progression.successors.at(held);
            moved[held] = m_names[entry.first];
        }
        for (const auto& [held, name] : moved)
            m_names[held] = name;
    }

    std::span<const std::uint32_t> m_kinds;
    std::size_t m_length;
    std::vector<BufferId> m_names;
};

} // namespace

Folded fold(std::vector<Action> actions, std::span<const std::uint32_t> kindsOfBuffers) {
    Folded folded{std::move(actions), std::vector<BufferId>(kindsOfBuffers.size())};
    std::iota(folded.finalPlaces.begin(), folded.finalPlaces.end(), 0);
    // Inner repeats are found first. Each makes the pass of an outer one shorter, so the search then starts again.
    for (std::size_t length = 1; length <= longestPass && 2 * length <= folded.actions.size();) {
        const std::size_t before = folded.actions.size();
        Sweep(kindsOfBuffers, length).apply(folded);
        length = folded.actions.size() < before ? 1 : length + 1;
    }
    return folded;
}

} // namespace leeway::capture
