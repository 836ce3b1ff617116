#pragma once

#include "core/explore/faults/fault_subject.h"

#include <deque>

namespace leeway {

inline constexpr std::uint64_t defaultFaultRuns = 1000;
inline constexpr std::uint64_t maxFaultRuns = 10'000'000;

/// The injections into one subject: those that are done, and those that are still to be sent out as jobs.
class FaultCampaign {
public:
    explicit FaultCampaign(FaultSubject subject) : m_subject(std::move(subject)) {}

    /// Asks for the injections that are numbered below `runs`. Those that have been asked for stay.
    void extendTo(std::uint64_t runs);
    /// Runs one batch of jobs, on the environment's backend unless that is a GPU. The injections of a job that is
    /// stopped or runs out of time are left to do, and those of one that fails are lost. So is one that a whole
    /// job's time is too short for.
    void advance(const Environment& environment, const Control& control = {});

    [[nodiscard]] const FaultSubject& subject() const { return m_subject; }
    [[nodiscard]] bool isFinished() const { return m_injections.size() + m_lost == m_asked; }
    [[nodiscard]] std::uint64_t asked() const { return m_asked; }
    [[nodiscard]] std::uint64_t lost() const { return m_lost; }
    /// Why the first of those was lost.
    [[nodiscard]] const std::optional<Error>& trouble() const { return m_trouble; }
    /// By number.
    [[nodiscard]] const std::map<std::uint64_t, Injection>& injections() const { return m_injections; }

private:
    struct Range {
        std::uint64_t first = 0;
        std::uint64_t count = 0;
    };

    void split(std::uint64_t width);
    void take(Range range, const Result<JobResult>& result);

    FaultSubject m_subject;
    std::uint64_t m_asked = 0;
    std::uint64_t m_split = 0; ///< Those below it have been put in ranges.
    std::deque<Range> m_waiting;
    std::map<std::uint64_t, Injection> m_injections;
    std::uint64_t m_lost = 0;
    std::optional<Error> m_trouble;
};

} // namespace leeway
