#include "core/model/code/warp_chain.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace leeway {

namespace {

using Space = AccessTrace::Space;

constexpr double barrierCycles = 20;
constexpr double operandReadCycles = 10;
constexpr double constantCycles = 25;
/// A loop is walked twice, for its first trip and for the others, unless it lies deeper than this.
constexpr int maxDoubledDepth = 6;

struct Scoreboard {
    double freeAt = 0;
    double dramCycles = 0;
    bool isGlobal = false;
    int ptxLine = 0;
};

struct State {
    std::array<Scoreboard, 6> scoreboards;
    double pathFreeAt = 0;
    /// That none of the loads in flight goes as far as L2, its far part, and DRAM. They come back in order.
    std::array<double, 3> spared{1, 1, 1};
    double lastArrival = 0;
    bool isTogether = true;
};

class Walker {
public:
    Walker(const MachineCode& code, const ChainSetting& setting) : m_code(code), m_setting(setting) {
        std::size_t phase = 0;
        for (const MachineCode::Block& block : code.blocks) {
            m_firstPhases.push_back(phase);
            phase += std::ranges::count(block.steps, true, &MachineStep::isBarrier);
        }
        m_chain.phases.resize(phase + 1);
    }

    WarpChain walk() {
        walk(0, m_code.blocks.size(), 1, 0);
        return std::move(m_chain);
    }

private:
    /// `share` is the part of each block's runs that this walk stands for.
    void walk(std::size_t begin, std::size_t end, double share, int depth) {
        for (std::size_t index = begin; index < end; ++index) {
            const MachineCode::Block& block = m_code.blocks[index];
            if (block.loopEnd && block.warps > 0 && depth < maxDoubledDepth && (depth == 0 || index != begin)) {
                const std::size_t loopEnd = std::min(*block.loopEnd + 1, end);
                for (const double trips : {block.firstTrips, 1 - block.firstTrips})
                    if (trips > 0)
                        walk(index, loopEnd, share * trips, depth + 1);
                index = loopEnd - 1;
            } else if (block.warps > 0) {
                walkBlock(index, share);
            }
        }
    }

    /// A block that is passed through only at times leaves the mean of both outcomes.
    void walkBlock(std::size_t index, double share) {
        const MachineCode::Block& block = m_code.blocks[index];
        const State before = m_state;
        const double start = m_now;
        std::size_t phase = m_firstPhases[index];
        for (const MachineStep& step : block.steps) {
            take(step, m_chain.phases[phase], share * block.longestWarp);
            phase += step.isBarrier ? 1 : 0;
        }
        if (block.chance == 1)
            return;
        for (std::size_t i = 0; i < before.scoreboards.size(); ++i) {
            const double ifSkipped = std::max(before.scoreboards[i].freeAt - start, 0.0);
            const double ifRun = std::max(m_state.scoreboards[i].freeAt - m_now, 0.0);
            if (ifSkipped * (1 - block.chance) > ifRun * block.chance)
                m_state.scoreboards[i] = before.scoreboards[i];
            m_state.scoreboards[i].freeAt = m_now + std::lerp(ifSkipped, ifRun, block.chance);
        }
        if (block.chance < 0.5)
            m_state.isTogether = before.isTogether;
    }

    void take(const MachineStep& step, ChainCycles& phase, double weight) {
        Scoreboard latest{m_now};
        for (std::size_t i = 0; step.waitMask >> i != 0; ++i)
            if (step.waitMask >> i & 1 && m_state.scoreboards[i].freeAt > latest.freeAt)
                latest = m_state.scoreboards[i];
        if (const double wait = latest.freeAt - m_now; wait > 0) {
            ChainCycles cycles{.all = wait};
            if (latest.isGlobal) {
                cycles.global = wait;
                cycles.dram = std::min(wait, latest.dramCycles);
                if (std::exchange(m_state.isTogether, false)) {
                    cycles.together = wait;
                    cycles.dramTogether = cycles.dram;
                }
            }
            phase.add(cycles, weight);
            m_chain.byPtxLine[latest.ptxLine] += wait * weight;
            m_now = latest.freeAt;
        }

        const Scoreboard result = step.memory ? access(*step.memory, step.writeScoreboard.has_value())
                                              : Scoreboard{m_now + step.resultCycles};
        const auto occupy = [&](std::optional<int> index, const Scoreboard& until) {
            if (index && until.freeAt > m_state.scoreboards[*index].freeAt)
                (m_state.scoreboards[*index] = until).ptxLine = step.ptxLine;
        };
        occupy(step.writeScoreboard, result);
        occupy(step.readScoreboard, {m_now + operandReadCycles});

        const double stall = step.stallCycles + (step.isBarrier ? barrierCycles * step.barrierChance : 0);
        m_state.isTogether |= step.isBarrier;
        phase.all += stall * weight;
        m_chain.byPtxLine[step.ptxLine] += stall * weight;
        m_now += stall;
    }

    Scoreboard access(const StepMemory& memory, bool hasScoreboard) {
        const CardRates& rates = m_setting.rates;
        if (memory.space == Space::Constant)
            return {m_now + constantCycles + 2 * (memory.passes - 1)};
        // A latency includes the passes of one plain access.
        const double plain = pathCycles({}, rates);
        m_state.pathFreeAt = std::max(m_state.pathFreeAt, m_now) + pathCycles(memory, rates);
        const double start = std::max(m_now, m_state.pathFreeAt - plain);
        if (memory.space == Space::Shared)
            return {start + rates.sharedLatencyCycles};
        if (memory.isStore || !hasScoreboard)
            return {start};

        if (m_state.lastArrival <= m_now)
            m_state.spared = {1, 1, 1};
        const bool isGlobal = memory.space == Space::Global;
        const double slow = memory.chance * (isGlobal ? memory.slowChance : m_setting.localMissChance);
        const L2Outcome outcome =
            isGlobal && memory.buffer < m_setting.buffers.size() ? m_setting.buffers[memory.buffer] : L2Outcome{};
        const auto anyLine = [&](double chance) {
            return 1 - std::pow(1 - chance, std::max(memory.fetchedLines, 1.0));
        };
        m_state.spared[0] *= 1 - slow;
        m_state.spared[1] *= 1 - slow * anyLine(std::min(outcome.far + outcome.dram, 1.0));
        m_state.spared[2] *= 1 - slow * anyLine(outcome.dram);
        const double far = std::max(rates.l2FarLatencyCycles, rates.l2LatencyCycles);
        const double latency = rates.l1LatencyCycles +
                               (1 - m_state.spared[0]) * (rates.l2LatencyCycles - rates.l1LatencyCycles) +
                               (1 - m_state.spared[1]) * (far - rates.l2LatencyCycles) +
                               (1 - m_state.spared[2]) * (rates.dramLatencyCycles - far);
        m_state.lastArrival = std::max(m_state.lastArrival, start + latency);
        return {m_state.lastArrival, (1 - m_state.spared[2]) * rates.dramLatencyCycles, isGlobal};
    }

    const MachineCode& m_code;
    const ChainSetting& m_setting;
    std::vector<std::size_t> m_firstPhases;
    WarpChain m_chain;
    State m_state;
    double m_now = 0;
};

} // namespace

void ChainCycles::add(const ChainCycles& other, double factor) {
    for (const auto field : {&ChainCycles::all, &ChainCycles::global, &ChainCycles::dram, &ChainCycles::together,
                             &ChainCycles::dramTogether})
        this->*field += other.*field * factor;
}

WarpChain followWarp(const MachineCode& code, const ChainSetting& setting) {
    return Walker(code, setting).walk();
}

/// A card whose L1 gives 64 bytes a cycle takes a warp's addresses in two halves, in shared memory too.
double pathCycles(const StepMemory& memory, const CardRates& rates) {
    return std::max((memory.passes + memory.atomicPasses) * lineBytes / rates.sharedBytes,
                    memory.chance * lineBytes / rates.l1Bytes);
}

} // namespace leeway
