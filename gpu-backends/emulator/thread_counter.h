#pragma once

#include "core/job/job_result.h"
#include "gpu-backends/emulator/observer.h"
#include "gpu-backends/emulator/vector_unit.h"

namespace leeway::emulator {

/// Counts the accesses of the blocks that one host thread runs. Compiled code adds to its sums directly.
class alignas(64) ThreadCounter final : public Observer {
public:
    explicit ThreadCounter(VectorUnit unit);

    ThreadCounter* asCounter() override { return this; }
    void accessed(const Access& access) override { m_count(access, counters); }
    void finishedBlock() override {}
    void finishedLaunch(std::span<const SegmentCount> counts) override;

    Counters counters;
    std::vector<SegmentCount> segments;

private:
    void (*m_count)(const Access&, Counters&);
};

/// Adds an access's passes through the banks of shared memory, and those of them that are conflicts.
void countSharedPasses(const Access& access, Counters& counters);

} // namespace leeway::emulator
