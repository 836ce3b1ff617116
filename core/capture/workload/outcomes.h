#pragma once

#include "core/capture/workload/history.h"

namespace leeway::capture {

/// Collects what the host reads back, and chooses the outputs from that.
class Outcomes {
public:
    /// The host has seen this content of a buffer, once `position` actions were done.
    void noteReadBack(BufferId buffer, const Content& content, std::size_t position);
    /// The host has given the launches new data, so what it read before may be the result of other work.
    void noteNewData() { ++m_newData; }
    /// How many times a buffer has been read back with launches to follow.
    [[nodiscard]] std::size_t timesReadBefore(BufferId buffer, std::size_t position) const;

    struct FinalState {
        Content content;
        bool holdsResult = false; ///< A launch has had it since the host last replaced it, and some launch wrote it.
        bool holdsOnlyPointers = false; ///< Addresses differ in each run, so it is no result.
    };
    /// Fills in the history's outcomes. A result that is overwritten later is first copied to a buffer of its own.
    void finish(History& history, std::span<const FinalState> states, bool isPart) const;

private:
    struct Reading {
        Content content;
        std::size_t position = 0;
        std::uint64_t newData = 0;
    };
    struct Readings {
        std::vector<Reading> results; ///< The last before each time that new data came, and the last of all.
        std::vector<std::size_t> positions;
    };
    [[nodiscard]] std::vector<Reading> resultsOf(BufferId buffer) const;

    std::map<BufferId, Readings> m_readings;
    std::uint64_t m_newData = 0;
};

} // namespace leeway::capture
