#include "gpu-backends/emulator/jit/lessons.h"

#include "gpu-backends/emulator/machine.h"

#include <algorithm>
#include <cstring>

namespace leeway::emulator::jit {
namespace {

constexpr std::uint32_t leastColdOps = 20;
/// Fewer events are not worth compiling again for.
constexpr std::uint64_t leastEvents = 64;
constexpr Seconds toInterpretAnOp{6e-9};
constexpr std::uint64_t opsForAnAccess = 6;

} // namespace

Lessons firstLessons(const Program& program, std::span<const SegmentCount> counts) {
    Lessons lessons{std::vector(program.segments.size(), Trust::Habits), std::vector(program.segments.size(), false)};
    for (std::size_t index = 0; index < counts.size(); ++index)
        lessons.isCold[index] =
            counts[index].warps == 0 && program.segments[index].endOp - program.segments[index].firstOp >= leastColdOps;
    return lessons;
}

Learner::Learner(const Program& program, std::span<const SegmentCount> counts)
    : m_program(program), m_counts(counts), m_countsBefore(counts.begin(), counts.end()), m_misjudged(counts.size()),
      m_votesCast(program.ops.size()) {}

void Learner::vote(std::uint32_t op, const std::byte* registers) {
    const Op& access = m_program.ops[op];
    if (access.kind != Op::Kind::Load && access.kind != Op::Kind::Store) {
        m_votesCast[op] = votesToCast;
        return;
    }
    const std::size_t bytes = m_program.slotAt(access.slots[0]).wide ? 8 : 4;
    Offsets distances{};
    for (int lane = warpSize; lane-- > 0;)
        std::memcpy(&distances[lane], registers + access.slots[0] + lane * bytes, bytes);
    const std::uint64_t first = distances[0];
    for (std::uint64_t& distance : distances)
        distance = signedOf(distance - first, static_cast<int>(8 * bytes));
    m_votes[op].distances.cast(distances);
    m_votes[op].gap.cast({std::exchange(m_lastVoter, op), first - std::exchange(m_lastAddress, first)});
    ++m_events;
    m_nextReview = ++m_votesCast[op] == votesToCast ? 0 : m_nextReview;
}

Learner::Revision Learner::revised(Lessons lessons) {
    m_nextReview = 2 * std::max(m_events, leastEvents);
    const auto runsOf = [&](std::size_t segment) { return m_counts[segment].warps - m_countsBefore[segment].warps; };
    std::uint64_t ops = 0;
    for (std::size_t segment = 0; segment < m_counts.size(); ++segment) {
        const Segment& whole = m_program.segments[segment];
        if (runsOf(segment) >= leastEvents && lessons.isCold[segment]) {
            lessons.isCold[segment] = false;
            ops += runsOf(segment) * (whole.endOp - whole.firstOp);
        }
        if (const auto [times, own] = m_misjudged[segment]; times >= leastEvents && 3 * times > runsOf(segment)) {
            lessons.trust[segment] = lessons.trust[segment] == Trust::Habits ? Trust::Ranges : Trust::Nothing;
            ops += own;
        }
    }
    for (const auto& [op, votes] : m_votes) {
        const int cast = m_votesCast[op];
        const std::size_t segment =
            std::ranges::upper_bound(m_program.segments, op, {}, &Segment::endOp) - m_program.segments.begin();
        if (std::cmp_less(cast, leastEvents) || 4 * votes.distances.lead <= cast ||
            lessons.trust[segment] != Trust::Habits)
            continue;
        Habit habit{votes.distances.leader};
        if (2 * votes.gap.lead > cast)
            std::tie(habit.after, habit.gap) = votes.gap.leader;
        if (lessons.habits.emplace(op, habit).second)
            ops += opsForAnAccess * runsOf(segment);
    }
    return {std::move(lessons), std::min(1.0, toInterpretAnOp * static_cast<double>(ops) / m_clock.elapsed())};
}

} // namespace leeway::emulator::jit
