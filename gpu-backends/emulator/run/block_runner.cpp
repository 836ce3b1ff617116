#include "gpu-backends/emulator/run/block_runner.h"

#include "gpu-backends/emulator/jit/tier.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::emulator {
namespace {

using ptx::Space;
using State = Warp::Path::State;

constexpr std::uint32_t jumpsBetweenChecks = 1 << 16;
constexpr std::uint64_t blocksBetweenChecks = 8;
constexpr std::size_t maxStatesSeen = 4096;

std::string format(const Dim3& index) {
    return fmt::format("({}, {}, {})", index.x, index.y, index.z);
}

template <typename T>
std::string_view bytesOf(std::span<T> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

} // namespace

BlockRunner::BlockRunner(const LaunchContext& context, Observer* observer)
    : m_context(context), m_program(context.program), m_observer(observer),
      m_counts(observer || context.tier ? m_program.segments.size() : 0), m_storage(m_program, context.launch.shape),
      m_warps((context.launch.shape.block.volume() + warpSize - 1) / warpSize), m_barriers(m_program, m_warps),
      m_scheduler(context.schedule, m_warps.size()), m_inStep(m_warps.size()) {
    for (std::size_t i = 0; i < m_program.parameters.size(); ++i) {
        m_parameterBytes.resize(m_program.parameters[i].offsetBytes);
        std::ranges::copy(std::as_bytes(std::span(context.launch.arguments[i])), std::back_inserter(m_parameterBytes));
    }
    m_parameters = {m_parameterBytes.data(), regionAddress(Space::Param, 0), m_parameterBytes.size(), Space::Param};
    m_parameters.name = "the kernel's parameters";
    m_local = {nullptr, regionAddress(Space::Local, 0), m_program.localBytes, Space::Local};
    m_local.laneStride = static_cast<std::uint32_t>(m_program.localBytes);
    m_local.name = "the thread's local memory";

    std::uint64_t sharedBytes = 0;
    for (const Program::SharedVariable& variable : m_program.shared) {
        const auto index = static_cast<std::uint32_t>(m_shared.size());
        m_shared.push_back({.address = regionAddress(Space::Shared, index),
                            .sizeBytes = variable.sizeBytes.value_or(context.launch.shape.dynamicSharedBytes),
                            .space = Space::Shared,
                            .index = index,
                            .name = variable.name});
        sharedBytes += m_shared.back().sizeBytes;
    }
    m_sharedBytes.resize(sharedBytes);
    std::byte* next = m_sharedBytes.data();
    for (Region& region : m_shared)
        region.data = std::exchange(next, next + region.sizeBytes);

    m_machine.regions = {{{},
                          context.memory.regions(Space::Global),
                          m_shared,
                          {&m_local, 1},
                          context.memory.regions(Space::Const),
                          {&m_parameters, 1}}};
    m_machine.program = &m_program;
    m_machine.memory = &context.memory;
    m_machine.forgiving = context.forgiving;
}

Result<void> BlockRunner::run(std::uint64_t flatIndex, Turn& turn) {
    const LaunchShape& shape = m_context.launch.shape;
    if (m_blocksRun++ % blocksBetweenChecks == 0 && m_context.deadline.hasPassed())
        return Failure(Error{ErrorKind::Timeout, m_context.launch.where,
                             fmt::format("the run passed its limit of {:g} s in kernel '{}'",
                                         m_context.deadline.limit.count(), shape.kernel),
                             "make the workload smaller, or raise --timeout"});
    m_block = unflatten(flatIndex, shape.grid);
    m_machine.observer = m_observer ? m_observer->startedBlock(flatIndex) : nullptr;
    m_machine.turn = &turn;
    m_machine.clock = 0;
    m_finished = m_started = 0;
    m_looping = {};
    if (!m_statesSeen.empty())
        m_statesSeen.clear();
    m_barriers.reset(m_machine.observer);
    m_scheduler.startBlock(flatIndex);
    std::ranges::fill(m_sharedBytes, m_context.schedule.poisons ? ~std::byte{} : std::byte{});
    m_mayCompile =
        m_context.tier && (m_machine.observer ? m_machine.observer->asCounter() != nullptr : !m_context.tier->counts());
    if (m_mayCompile)
        chooseTier(static_cast<double>(flatIndex) / static_cast<double>(shape.grid.volume()));
    try {
        const bool isCompiled = m_mayCompile && m_runner;
        if (const std::optional<std::size_t> next = isCompiled ? runInStep() : 0)
            runWarps(*next);
    } catch (const Fault& fault) {
        return Failure(describe(fault));
    }
    if (m_machine.observer)
        m_machine.observer->finishedBlock();
    return {};
}

void BlockRunner::finish() {
    if (m_runner)
        m_context.tier->learn(m_codeVersion, m_runner->learner(), 1);
    m_runner.reset();
    if (m_mayCompile)
        std::ignore = m_context.tier->poll(1, m_counts);
    if (m_observer)
        m_observer->finishedLaunch(m_counts);
}

void BlockRunner::chooseTier(double ofLaunch) {
    jit::Tier& tier = *m_context.tier;
    if (m_runner && m_runner->learner().hasNews())
        tier.learn(m_codeVersion, m_runner->learner(), ofLaunch);
    if (const std::uint32_t version = tier.poll(ofLaunch, m_counts); version != m_codeVersion) {
        m_codeVersion = version;
        m_runner.reset();
        if (auto kernel = tier.kernel()) {
            const jit::KernelPlan& plan =
                m_runner.emplace(std::move(kernel), m_machine, m_counts, m_warps.size()).plan();
            m_storage.prepareForCode(plan.wholeAtStart, plan.firstLanesAtStart);
        }
    }
}

LaneMask BlockRunner::lanesOf(std::size_t warp) const {
    const std::uint64_t threads = m_context.launch.shape.block.volume() - warp * warpSize;
    return threads >= warpSize ? allLanes : laneBits[threads] - 1;
}

/// What `runWarps` would do, with less to keep track of, for as long as compiled code takes each warp in turn to a
/// plain `__syncthreads` or to its end. Gives the warp at which `runWarps` has to take over.
std::optional<std::size_t> BlockRunner::runInStep() {
    using Kind = Warp::Stop::Kind;
    const jit::KernelPlan& plan = m_runner->plan();
    const std::size_t warps = m_warps.size();
    const LaneMask lastLanes = lanesOf(warps - 1);
    for (bool isFirst = true; m_finished < warps; isFirst = false) {
        if (m_looping.jumps >= jumpsBetweenChecks) {
            leaveStep(warps, nullptr);
            checkProgress();
            return 0;
        }
        for (std::size_t warp = 0; warp < warps; ++warp) {
            m_current = warp;
            auto& [registers, path] = m_inStep[warp];
            if (isFirst) {
                registers = m_storage.acquireForCode(m_block, warp);
                m_started |= 1U << warp;
            } else if (path.lanes == 0) {
                continue;
            }
            const Warp::Path from = isFirst ? Warp::Path{m_program.entry, warp + 1 < warps ? allLanes : lastLanes}
                                            : Warp::Path{plan.segments[path.segment].next, path.lanes};
            m_local.data = registers + m_program.registerBytes;
            Warp::Stop stop{from.lanes};
            m_runner->switchTo(warp);
            m_runner->run(from, registers, m_machine, stop);
            if (stop.kind > Kind::AtBarrier ||
                (stop.kind == Kind::AtBarrier && !plan.plans[stop.path.segment].isPlainBarrier)) {
                leaveStep(warp, &stop);
                return warp + 1;
            }
            path = {stop.path.segment, stop.alive};
            if (stop.looping.jumps > 0)
                noteLooping(stop.looping, stop.alive != 0);
            if (stop.alive == 0) {
                ++m_finished;
                m_storage.release(registers);
            }
        }
    }
    return std::nullopt;
}

/// Sets up the warps and barriers as `runWarps` would have left them after the go of the warp `at`, which has come as
/// far as `unfinished`. With no such warp, that is the end of a round.
void BlockRunner::leaveStep(std::size_t at, const Warp::Stop* unfinished) {
    for (std::size_t index = 0; index < m_warps.size() && (m_started >> index & 1); ++index) {
        const auto& [registers, path] = m_inStep[index];
        const Warp::Stop waiting{.alive = path.lanes,
                                 .kind = path.lanes ? Warp::Stop::Kind::AtBarrier : Warp::Stop::Kind::Finished,
                                 .path = path};
        m_warps[index].start(m_program, registers, *m_runner, index == at ? *unfinished : waiting);
        if (index > at)
            m_warps[index].passBarrier();
        if (m_warps[index].alive() == 0)
            m_barriers.exited();
    }
    for (std::size_t index = 0; index < at; ++index)
        if (m_warps[index].alive() != 0)
            m_barriers.offer(index);
    if (unfinished && unfinished->kind == Warp::Stop::Kind::AtBarrier)
        finishGo(at, unfinished->looping);
    else if (unfinished)
        runWarp(at);
}

/// `first` is where the first round starts.
void BlockRunner::runWarps(std::size_t first) {
    while (m_finished < m_warps.size()) {
        bool hasRun = first > 0;
        for (const std::uint8_t warp : m_scheduler.nextRound().subspan(std::exchange(first, 0))) {
            m_current = warp;
            if (!(m_started & 1U << warp)) {
                m_started |= 1U << warp;
                m_warps[m_current].start(m_program, m_storage.acquire(m_block, m_current), lanesOf(m_current));
                if (m_mayCompile && m_runner)
                    m_warps[m_current].takeUp(*m_runner);
            }
            if (m_warps[m_current].canRun()) {
                hasRun = true;
                runWarp(m_current);
            }
        }
        if (!hasRun)
            reportDeadlock();
        if (m_looping.jumps >= jumpsBetweenChecks && m_finished < m_warps.size())
            checkProgress();
    }
}

void BlockRunner::runWarp(std::size_t index) {
    Warp& warp = m_warps[index];
    m_local.data = warp.registers() + m_program.registerBytes;
    if (m_machine.observer && m_machine.observer->followsWarps)
        m_machine.observer->switchedTo(index);
    finishGo(index, warp.run(m_machine, m_counts.empty() ? nullptr : m_counts.data(), m_scheduler.nextPauses()));
}

void BlockRunner::finishGo(std::size_t index, const Warp::Looping& looping) {
    const Warp& warp = m_warps[index];
    noteLooping(looping, warp.alive() != 0);
    if (warp.alive() == 0) {
        ++m_finished;
        m_storage.release(warp.registers());
        m_barriers.exited();
    } else {
        m_barriers.offer(index);
    }
}

void BlockRunner::noteLooping(const Warp::Looping& looping, bool isAlive) {
    const std::uint32_t jumps = m_looping.jumps + looping.jumps;
    if (isAlive && looping.jumps > 0) {
        m_looping = looping;
        m_loopingWarp = m_current;
    }
    m_looping.jumps = jumps;
}

/// A block that is in a state that it was in before, and has changed nothing outside itself since, will never end.
void BlockRunner::checkProgress() {
    m_looping.jumps = 0;
    if (m_machine.turn->isAbandoned())
        throw Abandoned{};
    if (m_mayCompile && !m_runner) {
        chooseTier(0);
        for (Warp& warp : std::span(m_warps).first(m_runner ? m_warps.size() : 0))
            warp.takeUp(*m_runner);
    }
    const bool hadEffects = std::exchange(m_effectsSeen, m_machine.effects) != m_machine.effects;
    if (hadEffects || m_statesSeen.size() == maxStatesSeen)
        m_statesSeen.clear();
    Fault fault{m_program.segments[m_looping.segment].instruction, m_looping.lane, {}, {}, ErrorKind::Timeout};
    if (!hadEffects && !m_statesSeen.insert(stateHash()).second) {
        fault.message = "endless loop: it goes round without changing anything that could end it";
        if (std::ranges::any_of(m_program.segments, &Segment::polls))
            fault.hint = "blocks run in order here, so one cannot wait for a later one";
    } else if (m_context.deadline.hasPassed()) {
        fault.message =
            fmt::format("this loop was still running at the limit of {:g} s", m_context.deadline.limit.count());
        fault.hint = "if it is not an endless loop, make the workload smaller or raise --timeout";
    } else {
        return;
    }
    m_current = m_loopingWarp;
    throw fault;
}

std::string BlockRunner::stateHash() const {
    std::string hashes = contentHash(bytesOf(std::span(m_sharedBytes)));
    hashes += bytesOf(m_barriers.arrivals());
    for (const Warp& warp : m_warps) {
        hashes += contentHash(bytesOf(warp.paths()));
        if (warp.alive())
            hashes += contentHash(bytesOf(std::span(warp.registers(), m_storage.sizeBytes())));
    }
    return contentHash(hashes);
}

void BlockRunner::reportDeadlock() {
    struct Waiter {
        std::size_t warp;
        Warp::Path path;
    };
    std::vector<Waiter> waiters;
    for (std::size_t warp = 0; warp < m_warps.size(); ++warp)
        for (const Warp::Path& path : m_warps[warp].paths())
            waiters.push_back({warp, path});
    const Waiter& first = waiters.front();
    const auto instructionOf = [&](const Waiter& waiter) {
        return m_program.segments[waiter.path.segment].instruction;
    };
    Fault fault{instructionOf(first), std::countr_zero(first.path.lanes),
                first.path.state == State::AtBarrier ? "deadlock: this barrier waits for threads that never reach it"
                                                     : "deadlock: the mask here names lanes that never get here"};
    const auto other =
        std::ranges::find_if(waiters, [&](const Waiter& waiter) { return waiter.path.segment != first.path.segment; });
    if (other != waiters.end()) {
        const Location where = sourceOf(m_context, instructionOf(*other));
        const std::uint64_t thread = other->warp * warpSize + std::countr_zero(other->path.lanes);
        fault.hint = fmt::format("thread {} waits at {}:{}", format(unflatten(thread, m_context.launch.shape.block)),
                                 where.file, where.line);
    }
    m_current = first.warp;
    throw fault;
}

Error BlockRunner::describe(const Fault& fault) const {
    const LaunchShape& shape = m_context.launch.shape;
    return {fault.kind, sourceOf(m_context, fault.instruction),
            fmt::format("{} (kernel '{}', block {}, thread {})", fault.message, shape.kernel, format(m_block),
                        format(unflatten(m_current * warpSize + fault.lane, shape.block))),
            fault.hint};
}

} // namespace leeway::emulator
