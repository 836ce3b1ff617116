#pragma once

#include "gpu-backends/emulator/jit/kernel.h"
#include "gpu-backends/emulator/run/block_order.h"
#include "gpu-backends/emulator/run/warp.h"

namespace leeway::emulator::jit {

/// Runs warps through one kernel's compiled code on one host thread, and does for the code what it leaves undone.
class Runner {
public:
    Runner(std::shared_ptr<const Kernel> kernel, const Machine& machine, std::span<SegmentCount> counts,
           std::size_t warps);
    /// Gives the counter what it has yet to get.
    ~Runner();
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;

    [[nodiscard]] const KernelPlan& plan() const { return m_kernel->plan; }
    [[nodiscard]] Learner& learner() { return m_learner; }

    void switchTo(std::size_t warp) { m_frame.lastOrigins = m_lastOrigins.data() + warp * m_windows.size(); }
    /// Whether the code can take a warp from the interpreter here. If so, its slots are made ready for that.
    [[nodiscard]] bool admit(std::span<const Warp::Path> paths, std::byte* registers) const;
    /// Takes a warp's paths, and gives the earliest, which is to be run.
    [[nodiscard]] Warp::Path takePaths(std::vector<Warp::Path>& paths);
    /// Adds to `paths` the lanes that are not those of a stop.
    void givePaths(const Warp::Stop& stop, std::vector<Warp::Path>& paths);

    /// Goes on as Warp::run would, with `stop`'s jumps and polls so far. Throws what ops do.
    void run(const Warp::Path& path, std::byte* registers, Machine& machine, Warp::Stop& stop) {
        m_frame.active = path.lanes;
        m_frame.alive = stop.alive;
        m_frame.polls = stop.polls;
        m_frame.jumps = stop.looping.jumps;
        std::uint32_t status = enter(path.segment, registers, machine);
        if (exitOf(status) > Exit::AtBarrier)
            status = help(status, registers, machine);
        stop.kind = static_cast<Warp::Stop::Kind>(std::min(exitOf(status), Exit::Interpret));
        stop.path = {status >> exitBits, m_frame.active};
        stop.alive = m_frame.alive;
        stop.polls = m_frame.polls;
        if (m_frame.jumps != stop.looping.jumps)
            stop.looping = {m_frame.jumps, m_frame.jumpSegment, std::countr_zero(m_frame.jumpLanes)};
        machine.effects += std::exchange(m_frame.hasStored, 0);
    }

private:
    std::uint32_t enter(std::uint32_t entry, std::byte* registers, const Machine& machine) {
        if (machine.turn->deferredRegions() != m_deferredRegions) [[unlikely]]
            closeWindows(machine);
        return m_entry(&m_frame, registers, entry);
    }
    std::uint32_t help(std::uint32_t status, std::byte* registers, Machine& machine);
    void closeWindows(const Machine& machine);
    bool moveWindows(const Stretch& stretch, const Machine& machine);
    bool interpret(const Stretch& stretch, std::byte* registers, Machine& machine);
    void spreadAll(std::span<const PatternSlot> slots, std::byte* registers) const;

    std::shared_ptr<const Kernel> m_kernel;
    Entry m_entry;
    Frame m_frame;
    std::vector<LaneMask> m_pending;
    std::vector<Window> m_windows;
    std::vector<std::uint64_t> m_lastOrigins; ///< By warp.
    std::uint64_t m_deferredRegions = 0;      ///< No window is open on these.
    ThreadCounter* m_counter;
    Learner m_learner;
};

} // namespace leeway::emulator::jit
