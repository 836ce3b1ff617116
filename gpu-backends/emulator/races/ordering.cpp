#include "gpu-backends/emulator/races/ordering.h"

#include "gpu-backends/emulator/machine.h"

#include <algorithm>

namespace leeway::emulator {
namespace {

constexpr std::size_t maxWarps = 32;

void join(std::array<Ordering::Stamp, warpSize>& into, const std::array<Ordering::Stamp, warpSize>& from) {
    for (std::size_t i = 0; i < into.size(); ++i)
        into[i] = std::max(into[i], from[i]);
}

} // namespace

Ordering::Ordering() : m_known(maxWarps), m_fenced(maxWarps) {}

void Ordering::meet(std::size_t warp, LaneMask lanes) {
    m_knownLanes.resize(maxWarps * warpSize);
    const Stamp stamp = m_lastPartialMeeting[warp] = ++m_now[warp];
    Clock together{};
    forEachLane(lanes, [&](int lane) {
        join(together, m_knownLanes[warp * warpSize + lane]);
        together[lane] = stamp;
    });
    forEachLane(lanes, [&](int lane) { m_knownLanes[warp * warpSize + lane] = together; });
}

LaneMask Ordering::notMet(std::size_t warp, int lane, LaneMask lanes, Stamp stamp) const {
    const Clock& known = m_knownLanes[warp * warpSize + lane];
    LaneMask left = 0;
    forEachLane(lanes, [&](int other) { left |= stamp < known[other] ? 0 : laneBits[other]; });
    return left;
}

void Ordering::publish(std::size_t warp, Clock& into) {
    join(into, m_known[warp]);
    into[warp] = ++m_now[warp];
}

void Ordering::pass(std::size_t barrier, std::uint32_t warps) {
    forEachLane(warps, [&](int warp) { join(m_known[warp], m_barriers[barrier]); });
    m_barriers[barrier] = {};
}

void Ordering::fence(std::size_t warp) {
    publish(warp, m_fenced[warp]);
    m_fencedWarps |= 1U << warp;
}

void Ordering::releaseFenced(std::size_t warp, std::uint64_t address) {
    if (m_fencedWarps >> warp & 1)
        join(m_released[address], m_fenced[warp]);
}

void Ordering::acquire(std::size_t warp, std::uint64_t address) {
    if (const auto released = m_released.find(address); released != m_released.end())
        join(m_known[warp], released->second);
}

void Ordering::startOver() {
    m_fencedWarps = 0;
    if (!m_released.empty())
        m_released = {};
}

} // namespace leeway::emulator
