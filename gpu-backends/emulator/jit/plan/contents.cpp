#include "gpu-backends/emulator/jit/plan/contents.h"

#include "gpu-backends/emulator/run/warp_storage.h"

namespace leeway::emulator::jit {

Contents::Contents(const Program& program, const Specialisation& specialisation, const Lessons& lessons,
                   const Liveness& liveness)
    : program(program), specialisation(specialisation), lessons(lessons), liveness(liveness) {
    for (const auto& [slot, bits] : program.constants) {
        Pattern pattern{slot.wide ? 64 : 32, slot.wide ? 64 : 32};
        pattern.offsets.fill(bits);
        m_constants[slot.offset] = of(pattern);
    }
}

std::vector<Content> Contents::initial() {
    std::vector<Content> held(liveness.variables().size(), varying);
    for (const Slot slot : program.zeroed)
        held[*liveness.variableAt(slot.offset)] = of({slot.wide ? 64 : 32, slot.wide ? 64 : 32});
    for (const auto& [slot, special] : program.specials)
        held[*liveness.variableAt(slot.offset)] = ofSpecial(special);
    return held;
}

Content Contents::ofSpecial(Special special) {
    if (!dependsOnBlockAlone(special))
        return of(Pattern{});
    Content content = nothing;
    for (std::uint32_t first = 0; first < specialisation.block.volume(); first += warpSize) {
        Pattern pattern{32, 32};
        for (std::uint32_t lane = 0; lane < warpSize; ++lane)
            pattern.offsets[lane] = valueInBlock(special, first + lane, specialisation.block);
        content = joined(content, of(pattern));
    }
    return content;
}

Content Contents::of(const Pattern& pattern) {
    const auto [known, isNew] = m_known.try_emplace(pattern, m_patterns.size());
    if (isNew)
        m_patterns.push_back(pattern);
    return known->second;
}

Content Contents::joined(Content a, Content b) {
    if (a == b || a == nothing || b == nothing)
        return std::min(a, b);
    const std::optional<Pattern> both =
        a == varying || b == varying ? std::nullopt : join(m_patterns[a], m_patterns[b]);
    return both ? of(*both) : varying;
}

std::vector<PatternSlot> Contents::patternsAmong(const VariableSet& which, std::span<const Content> held) const {
    std::vector<PatternSlot> slots;
    for (std::uint32_t variable = 0; variable < held.size(); ++variable)
        if (which[variable] && held[variable] < varying)
            slots.push_back({liveness.variables()[variable].offset, held[variable], variable});
    return slots;
}

} // namespace leeway::emulator::jit
