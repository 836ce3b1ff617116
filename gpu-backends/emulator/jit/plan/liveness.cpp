#include "gpu-backends/emulator/jit/plan/liveness.h"

#include <set>
#include <utility>

namespace leeway::emulator::jit {
namespace {

using End = Segment::End;

constexpr std::uint32_t leastSlotBytes = warpSize * 4;

} // namespace

std::vector<std::uint32_t> successorsOf(const Segment& segment, const Program& program) {
    std::vector<std::uint32_t> successors;
    if (segment.end == End::Return)
        for (const std::uint32_t label : program.returnLabels)
            successors.push_back(program.labels[label]);
    else if (segment.end != End::Exit)
        successors.push_back(segment.next);
    if (segment.end == End::Branch)
        successors.push_back(segment.taken);
    return successors;
}

std::optional<Liveness> Liveness::of(const Program& program) {
    std::set<std::uint32_t> fixed;
    for (const auto& [slot, bits] : program.constants)
        fixed.insert(slot.offset);
    if (program.slots.size() - fixed.size() > maxVariables)
        return std::nullopt;

    Liveness liveness;
    liveness.m_byOffset.resize(program.registerBytes / leastSlotBytes);
    for (const Slot slot : program.slots) {
        if (!fixed.contains(slot.offset)) {
            liveness.m_byOffset[slot.offset / leastSlotBytes] = liveness.m_variables.size();
            liveness.m_variables.push_back(slot);
        }
    }
    for (const Slot slot : program.unnamed)
        liveness.m_unnamed.set(*liveness.variableAt(slot.offset));
    liveness.m_beforeOp.resize(program.ops.size());
    liveness.m_beforeSegment.resize(program.segments.size());
    liveness.m_atEnd.resize(program.segments.size());
    for (bool hasChanged = true; std::exchange(hasChanged, false);)
        for (auto index = static_cast<std::uint32_t>(program.segments.size()); index-- > 0;)
            hasChanged |= liveness.update(index, program);
    return liveness;
}

std::optional<std::uint32_t> Liveness::variableAt(std::uint32_t offset) const {
    return m_byOffset[offset / leastSlotBytes];
}

bool Liveness::update(std::uint32_t index, const Program& program) {
    const Segment& segment = program.segments[index];
    VariableSet live = m_unnamed;
    const auto mark = [&](std::uint32_t offset, bool isLive) {
        if (const auto variable = variableAt(offset))
            live[*variable] = isLive || m_unnamed[*variable];
    };
    for (const std::uint32_t successor : successorsOf(segment, program))
        live |= m_beforeSegment[successor];
    if (segment.end != End::Jump && segment.end != End::Exit && segment.end != End::Pause)
        mark(segment.operand, true);
    if (segment.end == End::Barrier)
        mark(segment.threadCount, true);
    m_atEnd[index] = live;
    for (std::uint32_t at = segment.endOp; at-- > segment.firstOp;) {
        const Op& op = program.ops[at];
        forEachSlot(op, op.writes, [&](std::uint32_t offset) { mark(offset, false); });
        forEachSlot(op, op.reads, [&](std::uint32_t offset) { mark(offset, true); });
        m_beforeOp[at] = live;
    }
    return std::exchange(m_beforeSegment[index], live) != live;
}

} // namespace leeway::emulator::jit
