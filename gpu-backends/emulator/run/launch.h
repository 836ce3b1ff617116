#pragma once

#include "core/job/step_walker.h"
#include "core/support/control.h"
#include "gpu-backends/emulator/observer.h"
#include "gpu-backends/emulator/run/schedule.h"

namespace leeway::emulator {

namespace jit {
class Tier;
}

/// When a job must be over.
struct Deadline {
    Stopwatch clock;
    Seconds limit{};

    [[nodiscard]] bool hasPassed() const { return clock.elapsed() > limit; }
};

/// All that the blocks of one launch share.
struct LaunchContext {
    const JobCode& code;
    const ptx::Module& module;
    const DeviceMemory& memory;
    const Program& program;
    const Launch& launch;
    const Deadline& deadline;
    /// The flat indices of the blocks to run, in rising order; all of them if it is empty.
    std::span<const std::uint64_t> sample;
    bool forgiving = false; ///< As in Machine.
    Schedule schedule;
    jit::Tier* tier = nullptr; ///< Without one, the interpreter does it all.
};

/// The line of the user's that an instruction comes from. Code that the compiler has merged has none, so it takes that
/// of the nearest instruction before it.
[[nodiscard]] Location sourceOf(const LaunchContext& context, std::uint32_t instruction);

/// Whether a kernel's blocks may talk to each other through global memory.
[[nodiscard]] bool takesTurns(const Program& program);

/// Whether a card would take this launch of the kernel.
[[nodiscard]] Result<void> checkLaunch(const Program& program, const Launch& launch);

/// Runs a launch that has been checked, on as many threads as there are observers, each of which may be null.
/// `onBlocksDone` is called now and then, from any one thread at a time, with the count so far.
[[nodiscard]] Result<void> runLaunch(const LaunchContext& context, std::span<Observer* const> observers,
                                     std::string& printed, const std::function<void(std::uint64_t)>& onBlocksDone);

} // namespace leeway::emulator
