#include "gpu-backends/emulator/trace/loop_skipper.h"

#include <algorithm>
#include <utility>

namespace leeway::emulator {
namespace {

using End = Segment::End;
using Kind = WarpEvent::Kind;

/// Trips that run as they are after the last jump, so that the loop ends by itself.
constexpr std::uint64_t lastTrips = 2;

/// The comparison that sets a branch's predicate, if its operands still hold at the branch.
std::optional<CountedExit> comparisonFor(const Program& program, std::uint32_t firstOp, const Segment& branch) {
    const auto ops = std::span(program.ops).subspan(firstOp, branch.endOp - firstOp);
    const auto setter =
        std::find_if(ops.rbegin(), ops.rend(), [&](const Op& op) { return op.slots[0] == branch.operand; });
    if (setter == ops.rend())
        return {};
    const ptx::Instruction& source = *program.instructions[setter->instruction].source;
    const bool isWide = source.has("s64") || source.has("u64") || source.has("b64");
    if (source.mnemonic() != "setp" || source.guard || source.operands.size() != 3 ||
        !(isWide || source.has("s32") || source.has("u32") || source.has("b32")))
        return {};
    const CountedExit exit{{setter->slots[1], setter->slots[2]}, isWide, !source.has("u32"), branch.operand};
    const bool isOverwritten = std::any_of(ops.rbegin(), setter, [&](const Op& op) {
        return std::ranges::count(exit.operands, op.slots[0]) != 0 && op.slots[1] != op.slots[0];
    });
    return isOverwritten ? std::nullopt : std::optional(exit);
}

/// A loop's segments lie together, from its header to the one that jumps back.
void addExitOf(const Program& program, std::uint32_t header, std::uint32_t latch,
               std::map<std::uint32_t, CountedExit>& exits) {
    const auto leaves = [&](std::uint32_t to) { return to < header || to > latch; };
    std::optional<std::uint32_t> only;
    for (std::uint32_t at = header; at <= latch; ++at) {
        const Segment& segment = program.segments[at];
        if (segment.end == End::Exit || segment.end == End::Return)
            return;
        if (!leaves(segment.next) && !(segment.end == End::Branch && leaves(segment.taken)))
            continue;
        if (only || segment.end != End::Branch)
            return;
        only = at;
    }
    if (!only)
        return;
    const Segment& branch = program.segments[*only];
    if (auto exit = comparisonFor(program, program.segments[header].firstOp, branch)) {
        exit->leavesIfSet = leaves(branch.taken);
        exits[*only] = *exit;
    }
}

} // namespace

std::map<std::uint32_t, CountedExit> findCountedExits(const Program& program) {
    std::map<std::uint32_t, CountedExit> exits;
    for (std::uint32_t at = 0; at < program.segments.size(); ++at) {
        const Segment& segment = program.segments[at];
        if (segment.end == End::Branch && segment.taken <= at)
            addExitOf(program, segment.taken, at, exits);
        else if (segment.end != End::Exit && segment.end != End::Return && segment.next <= at)
            addExitOf(program, segment.next, at, exits);
    }
    return exits;
}

std::optional<Kind> LoopSkipper::arrive(std::span<std::uint32_t> registers, LaneMask lanes) {
    const LaneMask set = lanesWhere(&registers[m_exit->predicate / 4]);
    const bool anyLeaves = ((m_exit->leavesIfSet ? set : ~set) & lanes) != 0;
    if (anyLeaves || lanes != m_lanes) {
        const bool wasInWindow = std::exchange(m_phase, Phase::Watching) == Phase::Window;
        m_lanes = anyLeaves ? 0 : lanes;
        m_trips = 0;
        return wasInWindow ? std::optional(Kind::WindowEnd) : std::nullopt;
    }
    ++m_trips;
    if (m_phase == Phase::Watching) {
        watch(registers);
    } else if (m_phase == Phase::WarmingUp && m_trips == m_windowTrips / 4) {
        m_phase = Phase::Window;
        m_trips = 0;
        return Kind::WindowStart;
    } else if (m_phase == Phase::Window && m_trips == m_windowTrips / 2) {
        return Kind::WindowMiddle;
    } else if (m_phase == Phase::Window && m_trips == m_windowTrips) {
        jump(registers, m_lastJump);
        m_phase = Phase::Plain;
        return Kind::WindowEnd;
    }
    return {};
}

LoopSkipper::Gaps LoopSkipper::gapsIn(std::span<const std::uint32_t> registers) const {
    const auto valueOf = [&](std::uint32_t slot, int lane) -> std::uint64_t {
        const std::uint32_t* words = &registers[slot / 4];
        if (m_exit->isWide)
            return std::uint64_t{words[2 * lane + 1]} << 32 | words[2 * lane];
        return m_exit->isSigned ? static_cast<std::int64_t>(static_cast<std::int32_t>(words[lane])) : words[lane];
    };
    Gaps gaps{};
    forEachLane(m_lanes, [&](int lane) {
        gaps[lane] = static_cast<std::int64_t>(valueOf(m_exit->operands[0], lane) - valueOf(m_exit->operands[1], lane));
    });
    return gaps;
}

/// Those of the lane that has fewest, or 0 if any lane's operands are not closing in.
std::uint64_t LoopSkipper::tripsLeft(const Gaps& gaps) const {
    std::uint64_t fewest = UINT64_MAX;
    forEachLane(m_lanes, [&](int lane) {
        const auto size = [](std::int64_t gap) { return gap < 0 ? -static_cast<std::uint64_t>(gap) : gap; };
        const std::uint64_t now = size(gaps[lane]);
        const std::uint64_t before = size(m_gaps[lane]);
        fewest = std::min(fewest, now < before && (gaps[lane] < 0) == (m_gaps[lane] < 0) ? now / (before - now) : 0);
    });
    return fewest;
}

/// Takes four trips: two to see that the loop is long, and two more to see which registers keep their step.
void LoopSkipper::watch(std::span<std::uint32_t> registers) {
    const Gaps gaps = gapsIn(registers);
    const std::uint64_t expected = m_tripsLeft - 1;
    m_tripsLeft = tripsLeft(gaps);
    m_gaps = gaps;
    if (m_trips == 1)
        return;
    if (m_tripsLeft < 2 * m_windowTrips + lastTrips || (m_trips > 2 && m_tripsLeft != expected)) {
        m_phase = Phase::Plain;
        return;
    }
    m_steps.resize(registers.size());
    for (std::size_t word = 0; m_trips > 2 && word < registers.size(); ++word) {
        const std::uint32_t step = registers[word] - m_before[word];
        m_steps[word] = m_trips == 3 || step == m_steps[word] ? step : 0;
    }
    m_before.assign(registers.begin(), registers.end());
    if (m_trips < 4)
        return;

    // Even jumps keep double buffers in step, and a first one of whole windows keeps the warps of a block together.
    const std::uint64_t skipped = (m_tripsLeft - lastTrips - m_windowTrips - m_windowTrips / 4) / 2 * 2;
    const std::uint64_t firstJump = skipped / 2 / m_windowTrips * m_windowTrips;
    jump(registers, firstJump);
    m_lastJump = skipped - firstJump;
    m_weight = 1 + static_cast<double>(skipped) / static_cast<double>(m_windowTrips);
    m_phase = Phase::WarmingUp;
    m_trips = 0;
}

/// The halves of a 64-bit register move apart. No pointer carries from one to the other, since a buffer starts at a
/// multiple of 4 GiB and is smaller than that.
void LoopSkipper::jump(std::span<std::uint32_t> registers, std::uint64_t trips) const {
    for (std::size_t word = 0; word < registers.size(); ++word)
        registers[word] += m_steps[word] * static_cast<std::uint32_t>(trips);
}

} // namespace leeway::emulator
