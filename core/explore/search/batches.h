#pragma once

#include "core/explore/explorer.h"

namespace leeway::search {

/// Collects the jobs of several plans, and sends them in batches as wide as the backend.
class Batches {
public:
    using Done = std::function<void(std::span<const Result<JobResult>>)>;

    /// The backend and the control must outlive it.
    Batches(Backend& backend, const RunOptions& options, const Control& control)
        : m_backend(backend), m_options(options), m_control(control) {}

    /// Sends what fills a batch. `done` gets one result for each of `jobs`, unless one of them is cancelled.
    [[nodiscard]] Result<void> add(std::vector<Job> jobs, Done done);
    /// Sends the rest.
    [[nodiscard]] Result<void> finish();

private:
    struct Order {
        std::size_t jobs = 0;
        Done done;
    };

    [[nodiscard]] Result<void> send(std::size_t count);

    Backend& m_backend;
    RunOptions m_options;
    const Control& m_control;
    std::vector<Order> m_orders;
    std::vector<Job> m_waiting;
    std::vector<Result<JobResult>> m_results; ///< Of the first order's first jobs.
};

} // namespace leeway::search
