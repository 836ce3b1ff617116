#include "gpu-backends/emulator/run/barriers.h"

#include <algorithm>
#include <utility>

namespace leeway::emulator {

void Barriers::reset(Observer* observer) {
    m_follower = observer && observer->followsWarps ? observer : nullptr;
    m_liveWarps = static_cast<std::uint32_t>(m_warps.size());
    m_arrivals = m_waiting = {};
}

void Barriers::offer(std::size_t index) {
    Warp& warp = m_warps[index];
    const auto valueAt = [&](const Warp::Path& path, std::uint32_t Segment::* slot) {
        return warp.lanes(m_program.segments[path.segment].*slot)[std::countr_zero(path.lanes)];
    };
    const Warp::Path& first = warp.paths().front();
    for (const Warp::Path& path : warp.paths())
        if (path.state != Warp::Path::State::AtBarrier ||
            valueAt(path, &Segment::operand) != valueAt(first, &Segment::operand))
            return;
    const Segment& segment = m_program.segments[first.segment];
    const std::uint32_t barrier = valueAt(first, &Segment::operand);
    if (barrier >= count)
        throw Fault{segment.instruction, std::countr_zero(first.lanes),
                    "there is no barrier " + std::to_string(barrier) + ": they are numbered from 0 to 15"};
    ++m_arrivals[barrier];
    if (m_follower)
        m_follower->arrivedAt(barrier);
    m_expected[barrier] = valueAt(first, &Segment::threadCount) / warpSize;
    if (segment.barrier == BarrierKind::Arrive)
        warp.passBarrier();
    else
        m_waiting[barrier] |= 1U << index;
    releaseIfComplete(barrier);
}

void Barriers::exited() {
    --m_liveWarps;
    for (std::size_t barrier = 0; barrier < count; ++barrier)
        if (m_waiting[barrier])
            releaseIfComplete(barrier);
}

void Barriers::releaseIfComplete(std::size_t barrier) {
    if (m_arrivals[barrier] < (m_expected[barrier] ? m_expected[barrier] : m_liveWarps))
        return;
    m_arrivals[barrier] = 0;
    const std::uint32_t waiting = std::exchange(m_waiting[barrier], 0);
    if (m_follower)
        m_follower->released(barrier, waiting, std::cmp_equal(std::popcount(waiting), m_liveWarps));
    const auto kindAt = [&](const Warp& warp) { return m_program.segments[warp.paths().front().segment].barrier; };
    std::uint32_t yes = 0;
    std::uint32_t all = 0;
    forEachLane(waiting, [&](int index) {
        if (const Warp& warp = m_warps[index]; kindAt(warp) != BarrierKind::Sync) {
            yes += std::popcount(lanesWhere(warp.lanes(m_program.exchange.offset)) & warp.alive());
            all += std::popcount(warp.alive());
        }
    });
    forEachLane(waiting, [&](int index) {
        Warp& warp = m_warps[index];
        if (const BarrierKind kind = kindAt(warp); kind != BarrierKind::Sync) {
            const bool holds = kind == BarrierKind::All ? yes == all : yes > 0;
            std::fill_n(warp.lanes(m_program.exchange.offset), warpSize,
                        kind == BarrierKind::Count ? yes
                        : holds                    ? UINT32_MAX
                                                   : 0);
        }
        warp.passBarrier();
    });
}

} // namespace leeway::emulator
