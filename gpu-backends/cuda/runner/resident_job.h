#pragma once

#include "gpu-backends/cuda/runner/module.h"
#include "gpu-backends/cuda/runner/textures.h"

#include <set>

namespace leeway::cuda {

/// A job with its code and data on the card. It runs once step by step, and can then be timed any number of times.
class ResidentJob : private StepTarget {
public:
    /// `timeout` is for each run of the steps.
    ResidentJob(Gpu& gpu, Job job, Seconds timeout);
    ~ResidentJob() override;

    [[nodiscard]] bool wantsTime() const { return m_job.goal != JobGoal::Outputs; }
    /// Waits for each launch, so that a fault or a hang names its kernel and step. Call it once.
    Result<JobResult> run();
    /// Restores the memory, empties L2, and repeats the launches, copies and fills that `run` made. Expressions and
    /// `read` steps keep the values that they had then, so the host has no part in the milliseconds returned.
    Result<double> timeOnce();
    /// The card's power while it repeats the steps, which take `ms`. Restoring the memory each time would draw as much
    /// as a short job does, so most repeats run on what the one before left. Absent if that makes them take a very
    /// different time, or fault, and for very many steps. The card must have a sensor.
    [[nodiscard]] std::optional<double> watts(double ms);

private:
    /// Memory that is put back before each repeat: from a copy, or else to zeros.
    struct Restored {
        DeviceRange range;
        std::optional<CUdeviceptr> copy;
    };
    using Operation = std::function<Result<void>()>;

    Result<CUdeviceptr> allocate(std::uint64_t bytes, std::string_view purpose);
    Result<DeviceRange> place(const JobBuffer& buffer);
    Result<void> loadData();
    Result<void> keepCopy(DeviceRange range);
    Result<void> restore();
    Result<void> perform(Operation operation);
    void noteWritten(BufferIndex storage);
    Result<void> countLaunch(CUfunction function, const LaunchShape& shape);

    [[nodiscard]] std::uint64_t address(BufferIndex storage) const override { return m_storage[storage].address; }
    Result<std::uint64_t> texture(BufferIndex storage, const Texture& texture) override;
    Result<void> launch(const Launch& launch) override;
    Result<void> copy(BufferIndex from, BufferIndex to) override;
    Result<void> fill(BufferIndex storage, std::span<const std::byte> element) override;
    Result<void> read(BufferIndex storage, std::uint64_t offsetBytes, std::span<std::byte> into) override;

    Gpu& m_gpu;
    Job m_job;
    Seconds m_timeout;
    Stopwatch m_clock;
    Module m_module;
    Textures m_textures;
    std::vector<CUdeviceptr> m_allocations;
    std::vector<DeviceRange> m_storage;
    std::vector<Restored> m_restored;
    std::vector<Operation> m_operations;
    /// The first copy to each texture's array, which comes before the timed work if the buffer is still as it began.
    std::vector<Operation> m_preparations;
    /// Storage that a step may have changed.
    std::set<BufferIndex> m_written;
    /// A kernel may keep a pointer, so every launch may change what any before it could reach.
    std::set<BufferIndex> m_reachable;
    std::map<LaunchShape, std::size_t> m_profileIndex;
    std::uint64_t m_launches = 0;
    JobResult m_result;
};

} // namespace leeway::cuda
