#pragma once

#include "gpu-backends/emulator/machine.h"
#include "gpu-backends/emulator/observer.h"

namespace leeway::emulator {

/// Up to 32 threads, and where each of them is.
///
/// The lanes at the earliest segment run first, and lanes that meet at a segment go on together. Lanes that keep going
/// round a loop that polls memory give way to the others, so one lane can wait for another.
class Warp {
public:
    /// Lanes that are at one place.
    struct Path {
        enum class State : std::uint32_t { Ready, GaveWay, AtCollective, AtBarrier };
        std::uint32_t segment = 0; ///< The one to run, or the one at whose end they wait.
        LaneMask lanes = 0;
        State state = State::Ready;
    };
    /// Where a run last jumped backwards, and how often it did.
    struct Looping {
        std::uint32_t jumps = 0;
        std::uint32_t segment = 0;
        int lane = 0;
    };

    void start(const Program& program, std::byte* registers, LaneMask lanes);
    /// Runs until no lane can, or until the other warps should have a go. `counts` may be null.
    /// It also stops at the last of `pauses` segments that end in one, and the next call goes on from there.
    Looping run(Machine& machine, SegmentCount* counts, std::uint32_t pauses);
    /// Lets the lanes at a barrier go on.
    void passBarrier();

    [[nodiscard]] LaneMask alive() const { return m_alive; }
    [[nodiscard]] bool canRun() const;
    [[nodiscard]] std::span<const Path> paths() const { return m_paths; }
    [[nodiscard]] std::byte* registers() const { return m_registers; }
    [[nodiscard]] std::uint32_t* lanes(std::uint32_t slot) const { return lanesAt<std::uint32_t>(m_registers, slot); }

private:
    void runOps(const Segment& segment, Machine& machine) const;
    bool follow(Path path, Machine& machine, SegmentCount* counts, Looping& looping);
    void park(Path path);
    Path takeEarliest();
    [[nodiscard]] std::uint32_t earliestReady() const;
    void returnToCallers(const Segment& segment, LaneMask lanes);
    void completeCollectives(Machine& machine);

    const Program* m_program = nullptr;
    std::byte* m_registers = nullptr;
    LaneMask m_alive = 0;
    std::uint32_t m_polls = 0;
    std::uint32_t m_pausesLeft = 0;
    std::vector<Path> m_paths;
};

} // namespace leeway::emulator
