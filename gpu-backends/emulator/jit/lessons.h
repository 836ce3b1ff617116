#pragma once

#include "core/support/control.h"
#include "gpu-backends/emulator/jit/plan/algebra.h"
#include "gpu-backends/emulator/observer.h"

namespace leeway::emulator::jit {

/// How an access's addresses mostly lie, where the plan cannot tell.
struct Habit {
    Offsets distances{};                ///< From lane 0's.
    std::optional<std::uint32_t> after; ///< An earlier such access of the segment.
    std::uint64_t gap = 0;              ///< From that one's first address to this one's.

    bool operator==(const Habit&) const = default;
};

/// What running a kernel has shown. Code that is made with it gives the same results whether or not it still holds.
struct Lessons {
    std::vector<Trust> trust;              ///< For each segment, as is the next.
    std::vector<bool> isCold;              ///< It is long and has not run, so it is not worth compiling.
    std::map<std::uint32_t, Habit> habits; ///< By op.

    bool operator==(const Lessons&) const = default;
};

/// Watches where one host thread's compiled code falls back on the interpreter.
class Learner {
public:
    Learner(const Program& program, std::span<const SegmentCount> counts);

    struct Revision {
        Lessons lessons;
        double gain = 0; ///< About what share of the time code made with them would save.
    };

    void misjudged(std::uint32_t segment, std::uint32_t ops) {
        ++m_misjudged[segment].times;
        m_misjudged[segment].ops += ops;
        ++m_events;
    }
    void reachedCold() { ++m_events; }
    /// Before the interpreter runs this op for a whole warp.
    void interpreting(std::uint32_t op, const std::byte* registers) {
        if (m_votesCast[op] < votesToCast)
            vote(op, registers);
    }

    /// Whether enough has happened since `revised` was last called.
    [[nodiscard]] bool hasNews() const { return m_events >= m_nextReview; }
    [[nodiscard]] Revision revised(Lessons lessons);

private:
    static constexpr int votesToCast = 256;
    /// Boyer and Moore's majority vote.
    template <typename T>
    struct Ballot {
        T leader{};
        int lead = 0;

        void cast(const T& vote) {
            leader = lead == 0 ? vote : leader;
            lead += leader == vote ? 1 : -1;
        }
    };
    struct Votes {
        Ballot<Offsets> distances;
        Ballot<std::pair<std::uint32_t, std::uint64_t>> gap; ///< With the op that it is from.
    };
    struct Misjudged {
        std::uint64_t times = 0;
        std::uint64_t ops = 0;
    };
    void vote(std::uint32_t op, const std::byte* registers);

    const Program& m_program;
    std::span<const SegmentCount> m_counts;
    std::vector<SegmentCount> m_countsBefore;
    std::vector<Misjudged> m_misjudged; ///< For each segment.
    std::vector<int> m_votesCast;       ///< For each op.
    std::map<std::uint32_t, Votes> m_votes;
    std::uint32_t m_lastVoter = UINT32_MAX;
    std::uint64_t m_lastAddress = 0;
    Stopwatch m_clock;
    std::uint64_t m_events = 0;
    std::uint64_t m_nextReview = 1024;
};

/// Those for a kernel's first code, given how often each segment has run. With no counts, none is cold.
[[nodiscard]] Lessons firstLessons(const Program& program, std::span<const SegmentCount> counts);

} // namespace leeway::emulator::jit
