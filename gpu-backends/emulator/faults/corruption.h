#pragma once

#include "core/job/fault_order.h"
#include "core/job/job.h"
#include "core/quality/quality.h"

namespace leeway::emulator::faults {

/// Finds how large corruptions are, by the measures of a job's order.
class Corruption {
public:
    /// `outputs` are those of the run without a fault. The job must outlive it.
    [[nodiscard]] static Result<Corruption> against(const Job& job, const std::map<BufferIndex, Blob>& outputs);

    /// As `Injection::error`, given the outputs that differ.
    [[nodiscard]] double errorOf(const std::map<BufferIndex, Blob>& changed) const;

private:
    struct Scored {
        const FaultOrder::Measure* measure = nullptr;
        std::shared_ptr<const Yardstick> yardstick;
    };

    explicit Corruption(const Job& job) : m_job(&job) {}

    const Job* m_job;
    std::map<std::string, Scored> m_outputs;
};

} // namespace leeway::emulator::faults
