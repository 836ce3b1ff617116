#pragma once

#include "core/job/job.h"

namespace leeway {

/// Finds a job's iterations, as `ErrorGrowth` defines them, and keeps what its buffers hold after some.
class Checkpoints {
public:
    explicit Checkpoints(Job job);
    Checkpoints(const Checkpoints&) = delete;
    Checkpoints& operator=(const Checkpoints&) = delete;

    [[nodiscard]] std::uint64_t iterations() const;
    /// The buffers that the steps of the iterations name, and the symbols that are outputs.
    [[nodiscard]] std::vector<BufferIndex> touched() const;
    /// The job with copies of the buffers as its only outputs. Iterations count from 1.
    [[nodiscard]] Job take(std::span<const BufferIndex> buffers, std::span<const std::uint64_t> after) &&;
    /// That job's outputs after one iteration, under the names of the originals.
    [[nodiscard]] static std::map<std::string, Array> outputsAfter(std::uint64_t iteration,
                                                                   const std::map<std::string, Array>& all);

private:
    /// One whole run of a repeat.
    struct Stretch {
        RepeatStep* repeat = nullptr;
        std::uint64_t passes = 0;
        Expression isCurrent; ///< Holds while the repeats around it are at the pass that it belongs to.
    };
    std::vector<Stretch> stretchesIn(std::vector<Step>& steps, const Expression& isCurrent);

    Job m_job;
    std::map<std::uint32_t, double> m_indices; ///< Of the repeats around the steps that are being looked at.
    std::vector<Stretch> m_stretches;
};

} // namespace leeway
