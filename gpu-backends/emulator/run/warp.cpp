#include "gpu-backends/emulator/run/warp.h"

#include "gpu-backends/emulator/jit/runner.h"

#include <algorithm>

namespace leeway::emulator {
namespace {

using State = Warp::Path::State;

/// After so many, the compiled code is not asked again until the warp's next go.
constexpr int mostRefusals = 8;

} // namespace

void Warp::start(const Program& program, std::byte* registers, LaneMask lanes) {
    m_program = &program;
    m_runner = nullptr;
    m_isAsCompiled = false;
    m_registers = registers;
    m_alive = lanes;
    m_polls = 0;
    m_paths.assign(1, {program.entry, lanes});
}

void Warp::start(const Program& program, std::byte* registers, jit::Runner& runner, const Stop& stop) {
    start(program, registers, stop.alive);
    m_runner = &runner;
    m_paths.clear();
    arriveAt(stop);
}

void Warp::arriveAt(const Stop& stop) {
    m_alive = stop.alive;
    m_isAsCompiled = stop.kind <= Stop::Kind::AtBarrier;
    if (stop.kind == Stop::Kind::AtBarrier) {
        park({stop.path.segment, stop.path.lanes, State::AtBarrier});
    } else if (stop.kind != Stop::Kind::Finished) {
        m_runner->givePaths(stop, m_paths);
        m_stop = stop;
    }
}

bool Warp::canRun() const {
    return m_stop || std::ranges::any_of(m_paths, [](const Path& path) { return path.state == State::Ready; });
}

Warp::Looping Warp::run(Machine& machine, SegmentCount* counts, std::uint32_t pauses) {
    Looping looping;
    machine.alive = m_alive;
    m_pausesLeft = pauses;
    m_refusals = m_runner ? 0 : mostRefusals;
    for (bool goesOn = true; goesOn && canRun();) {
        if (const std::optional<Stop> stop = std::exchange(m_stop, std::nullopt)) {
            looping = stop->looping;
            m_polls = stop->polls;
            goesOn = follow(stop->path, machine, counts, looping, stop->kind == Stop::Kind::AfterOps);
        } else if (mayRunCompiled()) {
            looping = runCompiled(machine, looping);
        } else {
            goesOn = follow(takeEarliest(), machine, counts, looping);
        }
    }
    if (m_pausesLeft == 0)
        return looping;
    m_polls = 0;
    for (Path& path : m_paths)
        if (path.state == State::GaveWay)
            path.state = State::Ready;
    return looping;
}

bool Warp::mayRunCompiled() {
    if (!m_isAsCompiled && m_refusals < mostRefusals) {
        m_isAsCompiled = m_runner->admit(m_paths, m_registers);
        m_refusals = m_isAsCompiled ? 0 : m_refusals + 1;
    }
    return m_isAsCompiled;
}

Warp::Looping Warp::runCompiled(Machine& machine, const Looping& looping) {
    Stop stop{m_alive, looping, m_polls};
    m_runner->run(m_runner->takePaths(m_paths), m_registers, machine, stop);
    arriveAt(stop);
    machine.alive = m_alive;
    return stop.looping;
}

void Warp::runOps(const Segment& segment, Machine& machine) const {
    std::byte* registers = m_registers;
    const Op* end = m_program->ops.data() + segment.endOp;
    for (const Op* op = m_program->ops.data() + segment.firstOp; op != end; ++op)
        op->run(*op, registers, machine);
}

/// Runs a path for as long as it is the earliest. False if the warp has used up its go.
bool Warp::follow(Path path, Machine& machine, SegmentCount* counts, Looping& looping, bool hasRunOps) {
    const std::uint32_t others = earliestReady();
    const int threads = std::popcount(path.lanes);
    Observer* const follower = machine.observer && machine.observer->followsWarps ? machine.observer : nullptr;
    machine.active = path.lanes;
    for (std::uint32_t at = path.segment;;) {
        const Segment& segment = m_program->segments[at];
        if (!std::exchange(hasRunOps, false)) {
            if (counts) {
                ++counts[at].warps;
                counts[at].threads += threads;
            }
            runOps(segment, machine);
            if (follower) [[unlikely]]
                follower->ranSegment(at, m_registers, machine);
            m_polls += segment.polls;
        }

        std::uint32_t next = segment.next;
        switch (segment.end) {
        case Segment::End::Jump: break;
        case Segment::End::Branch: {
            const LaneMask taken = lanesWhere(lanes(segment.operand)) & path.lanes;
            if (taken != 0 && taken != path.lanes) {
                park({segment.taken, taken});
                park({segment.next, path.lanes & ~taken});
                // A loop whose lanes part on every trip round it must use up the go too.
                if (std::min(segment.taken, segment.next) <= at)
                    looping = {looping.jumps + 1, at, machine.firstLane()};
                return looping.jumps < jumpsForEachGo;
            }
            next = taken ? segment.taken : next;
            break;
        }
        case Segment::End::Return: returnToCallers(segment, path.lanes); return true;
        case Segment::End::Exit:
            machine.alive = m_alive &= ~path.lanes;
            completeCollectives(machine);
            return true;
        case Segment::End::Collective:
            if (path.lanes == m_alive) {
                if (follower) [[unlikely]]
                    follower->lanesMet(lanes(segment.operand), machine);
                break;
            }
            park({at, path.lanes, State::AtCollective});
            completeCollectives(machine);
            return true;
        case Segment::End::Barrier: park({at, path.lanes, State::AtBarrier}); return true;
        case Segment::End::Pause:
            if (--m_pausesLeft > 0)
                break;
            park({next, path.lanes});
            return false;
        }

        if (next <= at) {
            looping = {looping.jumps + 1, at, machine.firstLane()};
            const bool givesWay = m_polls >= pollsBeforeGivingWay;
            if (givesWay || looping.jumps >= jumpsForEachGo) {
                park({next, path.lanes, givesWay ? State::GaveWay : State::Ready});
                m_polls = givesWay ? 0 : m_polls;
                return givesWay;
            }
        }
        // Each trip round a loop is a chance to go back to compiled code.
        if (next <= at ? m_refusals < mostRefusals : next >= others) {
            park({next, path.lanes});
            return true;
        }
        at = next;
    }
}

void Warp::park(Path path) {
    for (Path& other : m_paths) {
        if (other.segment == path.segment && other.state == path.state) {
            other.lanes |= path.lanes;
            return;
        }
    }
    m_paths.push_back(path);
}

std::uint32_t Warp::earliestReady() const {
    std::uint32_t earliest = UINT32_MAX;
    for (const Path& path : m_paths)
        if (path.state == State::Ready)
            earliest = std::min(earliest, path.segment);
    return earliest;
}

Warp::Path Warp::takeEarliest() {
    if (m_paths.size() == 1 && m_paths.front().state == State::Ready) {
        const Path only = m_paths.front();
        m_paths.clear();
        return only;
    }
    Path earliest{earliestReady()};
    std::erase_if(m_paths, [&](const Path& path) {
        const bool joins = path.segment == earliest.segment && path.state == State::Ready;
        earliest.lanes |= joins ? path.lanes : 0;
        return joins;
    });
    return earliest;
}

void Warp::returnToCallers(const Segment& segment, LaneMask returning) {
    forEachLane(returning, [&](int lane) {
        // A recursive function keeps this in local memory, within reach of a stray store.
        const std::uint32_t label = lanes(segment.operand)[lane];
        if (!std::ranges::binary_search(m_program->returnLabels, label))
            throw Fault{segment.instruction, lane, "this function's return address has been overwritten",
                        "an index is past the end of a local array"};
        park({m_program->labels[label], laneBits[lane]});
    });
}

void Warp::completeCollectives(Machine& machine) {
    LaneMask waiting = 0;
    for (const Path& path : m_paths)
        waiting |= path.state == State::AtCollective ? path.lanes : 0;
    const LaneMask absent = m_alive & ~waiting;
    for (std::size_t i = 0; waiting && i < m_paths.size(); ++i) {
        if (m_paths[i].state != State::AtCollective)
            continue;
        const Segment& wait = m_program->segments[m_paths[i].segment];
        machine.active = 0;
        forEachLane(m_paths[i].lanes,
                    [&](int lane) { machine.active |= lanes(wait.operand)[lane] & absent ? 0 : laneBits[lane]; });
        if (machine.active) {
            if (machine.observer && machine.observer->followsWarps)
                machine.observer->lanesMet(lanes(wait.operand), machine);
            const Segment& together = m_program->segments[wait.next];
            runOps(together, machine);
            m_paths[i].lanes &= ~machine.active;
            park({together.next, machine.active});
        }
    }
    std::erase_if(m_paths, [](const Path& path) { return path.lanes == 0; });
}

void Warp::passBarrier() {
    for (Path& path : m_paths)
        path = {m_program->segments[path.segment].next, path.lanes};
}

} // namespace leeway::emulator
