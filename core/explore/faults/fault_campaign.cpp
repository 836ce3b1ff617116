#include "core/explore/faults/fault_campaign.h"

#include "core/remote/waiting.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {
namespace {

// Each job repeats the run without a fault, so jobs should be few; and a stop loses those under way, so not too few.
constexpr std::uint64_t usualJobs = 8;
constexpr std::uint64_t leastForJob = 32;
constexpr std::uint64_t mostForJob = 1000;

} // namespace

void FaultCampaign::extendTo(std::uint64_t runs) {
    m_asked = std::max(m_asked, runs);
}

void FaultCampaign::split(std::uint64_t width) {
    const std::uint64_t runs = m_asked - m_split;
    const std::uint64_t wanted =
        std::max(std::min(usualJobs, runs / leastForJob), (runs + mostForJob - 1) / mostForJob);
    for (std::uint64_t jobs = std::min(runs, (wanted + width - 1) / width * width); jobs > 0; --jobs) {
        m_waiting.push_back({m_split, (m_asked - m_split) / jobs});
        m_split += m_waiting.back().count;
    }
}

void FaultCampaign::advance(const Environment& environment, const Control& control) {
    Backend& backend = environment.backend->gpu() ? *environment.emulator : *environment.backend;
    const std::size_t width = std::max<std::size_t>(backend.width(), 1);
    split(width);
    std::vector<Job> jobs;
    std::uint64_t sent = 0;
    for (; !m_waiting.empty() && jobs.size() < width; m_waiting.pop_front()) {
        const auto order = std::make_shared<FaultOrder>(*m_subject.job.faults);
        order->first = m_waiting.front().first;
        sent += order->count = m_waiting.front().count;
        jobs.emplace_back(m_subject.job).faults = order;
    }
    if (jobs.empty())
        return;
    const auto report = [&, before = static_cast<double>(m_injections.size() + m_lost)](const Progress& progress) {
        control.report(isWaiting(progress) ? progress.stage : "injecting faults",
                       (before + progress.fraction.value_or(0) * static_cast<double>(sent)) /
                           static_cast<double>(m_asked));
    };
    report({});
    const std::vector<Result<JobResult>> results = backend.run(jobs, environment.runOptions, {control.stop, report});
    for (std::size_t job = jobs.size(); job-- > 0;) {
        const bool isStopped = !results[job] && control.stop.stop_requested();
        const Range range{jobs[job].faults->first, jobs[job].faults->count};
        if (isStopped)
            m_waiting.push_front(range);
        else
            take(range, results[job]);
    }
}

void FaultCampaign::take(Range range, const Result<JobResult>& result) {
    const auto lose = [&](std::uint64_t count, const Error& why) {
        m_lost += count;
        m_trouble = m_trouble.value_or(why);
    };
    if (!result)
        return lose(range.count, result.error());
    const auto isKnown = [&](const Injection& one) { return m_subject.targets.contains({one.at, one.reg}); };
    if (!result->faults || result->faults->injections.size() > range.count ||
        !std::ranges::all_of(result->faults->injections, isKnown))
        return lose(range.count, {ErrorKind::BackendFailure, {}, "a job came back without its injections"});

    const std::uint64_t end = range.first + range.count;
    if (result->faults->injections.empty())
        lose(1, {ErrorKind::Timeout,
                 {},
                 fmt::format("injection {} was still running at the time limit", range.first++),
                 fmt::format(
                     "a run is hung only at {} times its usual length: make the workload smaller, or raise --timeout",
                     hangFactor)});
    for (const Injection& injection : result->faults->injections)
        m_injections[range.first++] = injection;
    if (range.first < end)
        m_waiting.push_front({range.first, end - range.first});
}

} // namespace leeway
