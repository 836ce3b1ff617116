#pragma once

#include "gpu-backends/emulator/machine.h"
#include "gpu-backends/emulator/observer.h"

namespace leeway::emulator {

namespace jit {
class Runner;
}

/// How often a warp may jump backwards before the others have a go.
inline constexpr std::uint32_t jumpsForEachGo = 4096;
/// Enough for all the lanes of a warp to win a compare-and-swap loop without parting.
inline constexpr std::uint32_t pollsBeforeGivingWay = 64;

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

    /// Where compiled code has brought a warp, in the middle of a go.
    struct Stop {
        /// The last two are for the interpreter to go on from, at the start of a segment or after its ops.
        enum class Kind : std::uint8_t { Finished, AtBarrier, BeforeOps, AfterOps };
        LaneMask alive = 0;
        Looping looping;
        std::uint32_t polls = 0;
        Kind kind = Kind::Finished;
        Path path;
    };

    void start(const Program& program, std::byte* registers, LaneMask lanes);
    /// For a warp that compiled code has run so far, and is to run wherever it will take it.
    void start(const Program& program, std::byte* registers, jit::Runner& runner, const Stop& stop);
    /// For a warp that has had none so far.
    void takeUp(jit::Runner& runner) { m_runner = &runner; }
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
    bool follow(Path path, Machine& machine, SegmentCount* counts, Looping& looping, bool hasRunOps = false);
    [[nodiscard]] bool mayRunCompiled();
    Looping runCompiled(Machine& machine, const Looping& looping);
    void arriveAt(const Stop& stop);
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
    jit::Runner* m_runner = nullptr;
    bool m_isAsCompiled = false; ///< Its slots are as the compiled code wants them, and not fit for the interpreter.
    std::optional<Stop> m_stop;  ///< From which the go has yet to continue.
    int m_refusals = 0;          ///< Of the compiled code, in a row.
};

} // namespace leeway::emulator
