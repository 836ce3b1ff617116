#pragma once

#include "gpu-backends/emulator/emulator.h"
#include "gpu-backends/emulator/run/launch.h"
#include "gpu-backends/emulator/sampling.h"

namespace leeway::emulator {

/// What all the passes over one job share.
struct Task {
    const Job& job;
    const ptx::Module& module;
    const Settings& settings;
    const Control& control;
    const Deadline& deadline;
    std::optional<Survey> survey;
    std::size_t threads = 1;
};

/// Parses a job's code, and does the work on as many threads as the settings allow.
[[nodiscard]] Result<void> withTask(const Job& job, const Settings& settings, const Control& control,
                                    const std::function<Result<void>(const Task&)>& work);

/// Refuses at once what would only end at the time limit.
[[nodiscard]] Result<void> checkCanFinish(const Task& task, double warps, const Location& where);

/// One run of a job's steps from fresh memory, but for what a launch does.
class Target : public StepTarget {
public:
    Target(const Task& task, DeviceMemory memory) : m_task(task), m_memory(std::move(memory)) {}

    [[nodiscard]] std::uint64_t address(BufferIndex storage) const override { return m_memory.addressOf(storage); }
    Result<std::uint64_t> texture(BufferIndex storage, const Texture& texture) override;
    Result<void> copy(BufferIndex from, BufferIndex to) override;
    Result<void> fill(BufferIndex storage, std::span<const std::byte> element) override;
    Result<void> read(BufferIndex storage, std::uint64_t offsetBytes, std::span<std::byte> into) override;

protected:
    [[nodiscard]] const Task& task() const { return m_task; }
    [[nodiscard]] DeviceMemory& memory() { return m_memory; }
    /// Decodes the launch's kernel, and checks that a card would take the launch.
    [[nodiscard]] Result<LaunchContext> contextFor(const Launch& launch);
    /// Runs every block of a launch, as `runLaunch` does, and reports the progress.
    [[nodiscard]] Result<void> runWhole(const LaunchContext& context, std::span<Observer* const> observers,
                                        std::string& printed);
    /// From 0 to 1, as is `ofLaunch`: by warps if the launches are known beforehand, and otherwise by steps.
    [[nodiscard]] double progressAt(const Launch& launch, double ofLaunch) const;
    void reportProgress(const Launch& launch, double ofLaunch);
    void finishLaunch(const Launch& launch) { m_warpsDone += warpsOf(launch.shape); }

private:
    /// May change a kernel that has just been decoded.
    virtual void adapt(Program& /*program*/) {}
    [[nodiscard]] Result<void> checkDeadline() const;

    const Task& m_task;
    DeviceMemory m_memory;
    std::map<std::string, Program> m_programs;
    double m_warpsDone = 0;
    double m_reported = 0;
    Stopwatch m_sinceReport;
};

} // namespace leeway::emulator
