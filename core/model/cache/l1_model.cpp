#include "core/model/cache/l1_model.h"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <queue>

namespace leeway {

namespace {

using Kind = WarpEvent::Kind;

constexpr double cyclesPerInstruction = 2;
/// About as many loads as a thread has registers for.
constexpr int maxLoadsOfAWarp = 16;

/// A number from 0 to 1 that stands for the luck of a line's set.
double luckOf(std::uint64_t address) {
    for (int round = 0; round < 2; ++round) {
        address *= 0x9E3779B97F4A7C15;
        address ^= address >> 32;
    }
    return static_cast<double>(address >> 11) * 0x1p-53;
}

class Sm {
public:
    Sm(std::span<const BlockTrace* const> blocks, const L1Setup& setup, L1Result& result,
       std::vector<L2Request>* passedOn)
        : m_waiting(blocks), m_setup(setup), m_result(result), m_passedOn(passedOn) {}

    void run() {
        for (int slot = 0; slot < m_setup.residentBlocks; ++slot)
            startBlock();
        while (!m_ready.empty()) {
            const auto [cycle, order, warp] = m_ready.top();
            m_ready.pop();
            m_now = std::max(m_now, cycle);
            step(*warp);
        }
    }

    L1Misses misses;
    bool hasReachedLimit = false;

private:
    struct Warp;
    struct Block {
        std::size_t running = 0;
        std::vector<Warp*> atBarrier;
    };
    struct Window {
        std::size_t start = 0;
        double weight = 1;
        bool isInSecondHalf = false;
        double newLines = 0;
    };
    struct Warp {
        std::span<const WarpEvent> events;
        Block* block = nullptr;
        double loadsArrive = 0;
        int loads = 0;
        std::vector<Window> windows;
    };
    struct Line {
        std::array<float, 4> arrives{};
        std::uint8_t present = 0;
        std::uint8_t seen = 0;
        std::uint8_t written = 0;
    };
    using Turn = std::tuple<double, std::uint64_t, Warp*>;

    void startBlock() {
        if (m_waiting.empty())
            return;
        Block& block = m_blocks.emplace_back(Block{m_waiting.front()->size()});
        for (const auto& events : *m_waiting.front())
            resume(m_warps.emplace_back(Warp{events, &block}), m_now);
        m_waiting = m_waiting.subspan(1);
    }

    void resume(Warp& warp, double cycle) {
        m_ready.emplace(cycle + (warp.events.empty() ? 0 : warp.events.front().work * cyclesPerInstruction), m_turns++,
                        &warp);
    }

    void awaitLoads(Warp& warp) {
        warp.loads = 0;
        resume(warp, std::max(m_now, warp.loadsArrive));
    }

    void releaseBarrier(Block& block) {
        if (block.atBarrier.size() < block.running)
            return;
        for (Warp* warp : block.atBarrier)
            resume(*warp, m_now);
        block.atBarrier.clear();
    }

    void step(Warp& warp) {
        const Kind kind = warp.events.empty() ? Kind::Barrier : warp.events.front().kind;
        const bool needsLoads = kind == Kind::Store || kind == Kind::Wait || kind == Kind::Barrier;
        if (warp.loads >= maxLoadsOfAWarp || (warp.loads > 0 && needsLoads))
            return awaitLoads(warp);
        if (warp.events.empty()) {
            if (--warp.block->running == 0)
                startBlock();
            return releaseBarrier(*warp.block);
        }
        if (kind <= Kind::Atomic)
            return access(warp);
        const WarpEvent event = warp.events.front();
        warp.events = warp.events.subspan(1);
        if (kind == Kind::Barrier) {
            warp.block->atBarrier.push_back(&warp);
            return releaseBarrier(*warp.block);
        }
        followWindow(warp, event);
        resume(warp, m_now);
    }

    /// The trips that were left out would have brought in new lines at the rate that the window ends with.
    void followWindow(Warp& warp, const WarpEvent& event) {
        if (event.kind == Kind::WindowStart) {
            warp.windows.push_back({m_stack.now(), event.weight});
        } else if (event.kind == Kind::WindowMiddle) {
            warp.windows.back().isInSecondHalf = true;
        } else if (event.kind == Kind::WindowEnd) {
            m_stack.pushUnseen(2 * warp.windows.back().newLines * (event.weight - 1));
            warp.windows.pop_back();
        }
    }

    void access(Warp& warp) {
        while (!m_inFlight.empty() && m_inFlight.front() <= m_now)
            m_inFlight.pop_front();
        const WarpEvent first = warp.events.front();
        if (first.reads() && m_inFlight.size() >= m_setup.maxOutstandingLines) {
            hasReachedLimit = true;
            m_now = m_inFlight.front();
            return resume(warp, m_now);
        }
        double arrives = m_now + m_setup.hitCycles;
        do {
            const WarpEvent& event = warp.events.front();
            arrives = std::max(arrives, event.kind == Kind::Load ? load(warp, event) : passOn(warp, event));
            warp.events = warp.events.subspan(1);
        } while (!warp.events.empty() && warp.events.front().continues);

        L1Result::Site& site = m_result.sites[first.site];
        site.accesses += first.weight;
        if (first.reads()) {
            site.slowAccesses +=
                first.weight * std::min(1.0, (arrives - m_now - m_setup.hitCycles) /
                                                 std::max(m_setup.missCycles - m_setup.hitCycles, 1.0));
            warp.loadsArrive = std::max(warp.loadsArrive, arrives);
            ++warp.loads;
        }
        resume(warp, ++m_now);
    }

    /// Moves a line to the top of a stack, and forgets its sectors if it had been pushed out.
    std::pair<Line&, std::optional<double>> touch(Warp& warp, const WarpEvent& event) {
        const ReuseStack::Use use = m_stack.use(event.address());
        m_lines.resize(std::max(m_lines.size(), use.line + 1));
        Line& line = m_lines[use.line];
        if (use.distanceBytes && luckOf(event.address()) < m_setup.cache.missChance(*use.distanceBytes))
            line.present = 0;
        for (Window& window : warp.windows)
            if (window.isInSecondHalf && use.lastTime <= window.start)
                window.newLines += event.weight / window.weight;
        return {line, use.distanceBytes};
    }

    static void count(ReuseHistogram& into, const WarpEvent& event, unsigned seen, std::optional<double> distance) {
        into.first += std::popcount(event.sectors & ~seen) * double{event.weight};
        into.add(distance.value_or(0), std::popcount(event.sectors & seen) * double{event.weight});
    }

    double fetch(const WarpEvent& event) {
        m_result.sites[event.site].fetchedSectors += std::popcount(event.sectors) * double{event.weight};
        m_inFlight.push_back(m_now + m_setup.missCycles);
        return m_inFlight.back();
    }

    double load(Warp& warp, const WarpEvent& event) {
        const auto weightOf = [&](unsigned sectors) { return std::popcount(sectors) * double{event.weight}; };
        const auto [line, distance] = touch(warp, event);
        L1Result::Buffer& buffer = m_result.buffers[event.buffer];
        buffer.readSectors += weightOf(event.sectors);
        count(m_result.reuse, event, line.seen, distance);

        WarpEvent missing = event;
        missing.sectors &= ~line.present;
        double arrives = 0;
        if (missing.sectors) {
            arrives = fetch(missing);
            count(buffer.fetched, missing, line.seen, distance);
            misses.compulsory += weightOf(missing.sectors & ~unsigned{line.seen});
            // A line that came back for another sector was pushed out some time before.
            const bool wouldFit = distance < m_setup.cache.capacityBytes && line.present == 0;
            (wouldFit ? misses.associativity : misses.capacity) += weightOf(missing.sectors & line.seen);
            if (m_passedOn)
                m_passedOn->push_back({m_now, missing});
        }
        for (unsigned sector = 0; sector < line.arrives.size(); ++sector) {
            if (missing.sectors >> sector & 1) {
                line.arrives[sector] = static_cast<float>(arrives);
            } else if (event.sectors >> sector & 1 && line.arrives[sector] > m_now + m_setup.hitCycles) {
                misses.latency += event.weight;
                buffer.pendingSectors += event.weight;
                arrives = std::max<double>(arrives, line.arrives[sector]);
            }
        }
        line.present |= event.sectors;
        line.seen |= event.sectors;
        return arrives;
    }

    /// Stores are written through, and stay in L1. Atomics and bypassing loads take no room there, so their reuse is
    /// followed apart.
    double passOn(Warp& warp, const WarpEvent& event) {
        if (m_passedOn)
            m_passedOn->push_back({m_now, event});
        L1Result::Buffer& buffer = m_result.buffers[event.buffer];
        if (event.kind == Kind::Store) {
            const auto [line, distance] = touch(warp, event);
            count(buffer.written, event, line.written, distance);
            line.written |= event.sectors;
            line.present |= event.sectors;
            line.seen |= event.sectors;
            return 0;
        }
        const ReuseStack::Use use = m_bypassed.use(event.address());
        m_bypassedSectors.resize(std::max(m_bypassedSectors.size(), use.line + 1));
        count(buffer.fetched, event, m_bypassedSectors[use.line], use.distanceBytes);
        if (event.kind == Kind::Atomic) {
            count(buffer.written, event, m_bypassedSectors[use.line], use.distanceBytes);
        } else {
            const double sectors = std::popcount(event.sectors) * double{event.weight};
            buffer.readSectors += sectors;
            misses.compulsory += sectors;
            m_result.reuse.first += sectors;
        }
        m_bypassedSectors[use.line] |= event.sectors;
        return fetch(event);
    }

    std::span<const BlockTrace* const> m_waiting;
    const L1Setup& m_setup;
    L1Result& m_result;
    std::vector<L2Request>* m_passedOn;
    std::deque<Block> m_blocks;
    std::deque<Warp> m_warps;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> m_ready;
    std::uint64_t m_turns = 0;
    double m_now = 0;
    std::deque<double> m_inFlight; ///< When each outstanding line arrives.
    ReuseStack m_stack;
    std::vector<Line> m_lines;
    ReuseStack m_bypassed;
    std::vector<std::uint8_t> m_bypassedSectors;
};

} // namespace

void L1Misses::add(const L1Misses& other, double factor) {
    for (const auto cause : {&L1Misses::compulsory, &L1Misses::capacity, &L1Misses::associativity, &L1Misses::latency,
                             &L1Misses::outstanding})
        this->*cause += other.*cause * factor;
}

void simulateL1(std::span<const BlockTrace* const> blocks, const L1Setup& setup, L1Result& result,
                std::vector<L2Request>* passedOn) {
    Sm sm(blocks, setup, result, passedOn);
    sm.run();
    if (const double lost = sm.misses.capacity + sm.misses.associativity; sm.hasReachedLimit && lost > 0) {
        L1Setup unlimited = setup;
        unlimited.maxOutstandingLines = SIZE_MAX;
        L1Result ignored = result;
        Sm free(blocks, unlimited, ignored, nullptr);
        free.run();
        const double kept = std::min(1.0, (free.misses.capacity + free.misses.associativity) / lost);
        sm.misses.capacity *= kept;
        sm.misses.associativity *= kept;
        sm.misses.outstanding = lost * (1 - kept);
    }
    result.misses.add(sm.misses, 1);
}

} // namespace leeway
