#pragma once

#include "core/job/step_walker.h"
#include "gpu-backends/emulator/emulator.h"
#include "gpu-backends/emulator/jit/code_cache.h"

namespace leeway::emulator::jit {

/// Decides when one kernel of a job, with blocks of one size, is worth compiling, and for what.
///
/// Code is made for the values of the parameters that no launch has changed so far, other than pointers. It is made
/// again if one of them does change, or if running it teaches something new. The interpreter runs meanwhile.
class Tier {
public:
    Tier(const Program& program, const Dim3& block, const Settings& settings);

    /// `progress` is how much of the job is done before and after it.
    void startLaunch(const Launch& launch, std::array<double, 2> progress);
    void finishLaunch();

    // The threads of a launch call these.

    /// A number that changes whenever `kernel` does, and is 0 before there is one. `counts` are the thread's.
    [[nodiscard]] std::uint32_t poll(double ofLaunch, std::span<const SegmentCount> counts) {
        if (!m_isSettled.load(std::memory_order_relaxed))
            advance(ofLaunch, counts);
        return m_version.load(std::memory_order_relaxed);
    }
    [[nodiscard]] std::shared_ptr<const Kernel> kernel();
    /// Asks for better code, if the learner of the code of `version` knows of any.
    void learn(std::uint32_t version, Learner& learner, double ofLaunch);
    /// Waits a moment for code that is being compiled, and says whether it still is.
    [[nodiscard]] bool isStillCompiling();
    [[nodiscard]] bool counts() const { return m_settings.counts; }

private:
    void advance(double ofLaunch, std::span<const SegmentCount> counts);
    /// `gain` is the share of the time that new code would save.
    [[nodiscard]] bool isWorthIt(double ofLaunch, double gain) const;

    const Program& m_program;
    const Settings& m_settings;
    std::mutex m_mutex;
    Specialisation m_wanted;
    std::optional<Lessons> m_lessons; ///< For the wanted code. There are none until it is first asked for.
    std::shared_future<std::shared_ptr<const Kernel>> m_coming;
    std::shared_ptr<const Kernel> m_kernel;
    std::atomic<std::uint32_t> m_version = 0;
    std::atomic<bool> m_isSettled = false; ///< The wanted code is there, or cannot be made.
    bool m_hasLaunched = false;
    int m_retries = 0;
    int m_polls = 0;

    Seconds m_spent{}; ///< In earlier launches, since the last code was asked for.
    Stopwatch m_inLaunch;
    std::array<double, 2> m_progress{};
    double m_firstProgress = 0; ///< When `m_spent` was nothing.
};

} // namespace leeway::emulator::jit
