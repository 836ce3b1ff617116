#include "core/explore/search/batches.h"

#include <algorithm>

namespace leeway::search {

Result<void> Batches::add(std::vector<Job> jobs, Done done) {
    m_orders.push_back({jobs.size(), std::move(done)});
    std::ranges::move(jobs, std::back_inserter(m_waiting));
    // Where there are several cards, a plan's jobs must go together to be timed on one.
    if (m_backend.gpu() && m_backend.width() > 1)
        return m_orders.size() < m_backend.width() ? Result<void>() : finish();
    for (const std::size_t width = std::max<std::size_t>(m_backend.width(), 1); m_waiting.size() >= width;)
        LEEWAY_TRY(send(width));
    return {};
}

Result<void> Batches::finish() {
    return send(m_waiting.size());
}

Result<void> Batches::send(std::size_t count) {
    if (count > 0)
        std::ranges::move(m_backend.run(std::span(m_waiting).first(count), m_options, m_control),
                          std::back_inserter(m_results));
    m_waiting.erase(m_waiting.begin(), m_waiting.begin() + static_cast<std::ptrdiff_t>(count));
    bool wasStopped = false;
    while (!m_orders.empty() && m_orders.front().jobs <= m_results.size()) {
        const auto own = std::span(m_results).first(m_orders.front().jobs);
        // A job that a stop has killed may seem to have failed by itself.
        if (std::ranges::any_of(own, [&](const Result<JobResult>& result) {
                return !result && (result.error().kind == ErrorKind::Cancelled || m_control.stop.stop_requested());
            }))
            wasStopped = true;
        else
            m_orders.front().done(own);
        m_results.erase(m_results.begin(), m_results.begin() + std::ssize(own));
        m_orders.erase(m_orders.begin());
    }
    return wasStopped || m_control.stop.stop_requested() ? cancelled() : Result<void>();
}

} // namespace leeway::search
