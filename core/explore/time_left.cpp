#include "core/explore/time_left.h"

#include <fmt/core.h>

#include <cmath>

namespace leeway {

namespace {

constexpr Seconds shortestWatch{1};
/// The jobs of a batch and the launches of a job differ in pace, so older reports are forgotten.
constexpr Seconds longestWatch{10};

/// No finer than an estimate deserves, so that it does not flicker.
std::string roughly(Seconds left) {
    const double seconds = left.count();
    if (seconds <= 10)
        return fmt::format("{:.0f} s", std::max(std::ceil(seconds), 1.0));
    if (seconds < 90)
        return fmt::format("{:.0f} s", std::round(seconds / 5) * 5);
    return seconds < 90 * 60 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.0f} h", seconds / 3600);
}

} // namespace

void TimeLeft::note(const Progress& progress, Seconds now) {
    if (progress.stage != m_progress.stage || progress.fraction < m_progress.fraction)
        m_samples.clear();
    m_progress = progress;
    if (!progress.fraction)
        return;
    m_samples.push_back({now, *progress.fraction});
    while (m_samples.size() > 2 && now - m_samples[1].time >= longestWatch &&
           m_samples[1].fraction < *progress.fraction)
        m_samples.pop_front();
}

std::optional<Seconds> TimeLeft::estimate() const {
    if (m_samples.empty())
        return std::nullopt;
    const Seconds watched = m_samples.back().time - m_samples.front().time;
    const double gained = m_samples.back().fraction - m_samples.front().fraction;
    if (watched < shortestWatch || gained <= 0)
        return std::nullopt;
    return watched * std::max(1 - m_samples.back().fraction, 0.0) / gained;
}

std::string TimeLeft::text() const {
    std::string text = m_progress.stage.empty() ? "working" : m_progress.stage;
    if (m_progress.fraction)
        text += fmt::format(", {:.0f} %", std::floor(std::min(*m_progress.fraction, 1.0) * 100));
    const std::optional<Seconds> left = estimate();
    return text + (left ? ", about " + roughly(*left) + " left" : "…");
}

} // namespace leeway
