#pragma once

#include "core/job/fault_order.h"
#include "gpu-backends/emulator/target.h"

#include <mutex>

namespace leeway::emulator::faults {

/// An instruction that a fault may strike.
struct Probe {
    struct Target {
        Slot slot;
        std::uint32_t reg = 0;
        std::uint32_t firstBit = 0; ///< Of the register, which has two slots if it has 128.
        std::uint32_t bits = 0;
    };
    InstructionId at;
    std::uint32_t segment = 0; ///< It gives its results as often as this runs.
    std::vector<Target> targets;
};

/// A kernel decoded twice over the same segments: as it is, and with an op after each probed instruction.
struct ProbedKernel {
    struct SegmentFacts {
        std::uint32_t instructions = 0;
        std::uint32_t probes = 0;
        bool readsUnseen = false; ///< It may read memory without an observer's hearing of it.
        bool fetches = false;     ///< From a texture, which may be a copy that was made when the launch began.
    };
    Program plain;
    Program armed; ///< Its observer must be a Watcher.
    std::vector<Probe> probes;
    std::vector<SegmentFacts> segments;
    std::vector<InstructionId> ids; ///< For each of the programs' instructions.
};

/// Decodes a job's kernels as they are needed, for any number of threads and for any memory that is made for the job.
class ProbedKernels {
public:
    explicit ProbedKernels(const Task& task) : m_task(task) {}

    /// Also checks that a card would take the launch.
    [[nodiscard]] Result<const ProbedKernel*> of(const Launch& launch, const DeviceMemory& memory);

private:
    const Task& m_task;
    std::mutex m_mutex;
    std::map<std::string, ProbedKernel> m_kernels;
};

} // namespace leeway::emulator::faults
