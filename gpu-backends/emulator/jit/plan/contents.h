#pragma once

#include "gpu-backends/emulator/jit/plan/kernel_plan.h"

namespace leeway::emulator::jit {

/// What a slot holds at some point: the index of a pattern, or one of these.
using Content = std::uint32_t;
inline constexpr Content nothing = UINT32_MAX;
inline constexpr Content varying = UINT32_MAX - 1;

/// What all the parts of one kernel's planning share.
class Contents {
public:
    Contents(const Program& program, const Specialisation& specialisation, const Lessons& lessons,
             const Liveness& liveness);

    const Program& program;
    const Specialisation& specialisation;
    const Lessons& lessons;
    const Liveness& liveness;

    [[nodiscard]] Content of(const Pattern& pattern);
    [[nodiscard]] Content joined(Content a, Content b);
    /// When a warp starts.
    [[nodiscard]] std::vector<Content> initial();
    [[nodiscard]] Content ofConstant(std::uint32_t offset) const { return m_constants.at(offset); }
    [[nodiscard]] const std::vector<Pattern>& patterns() const { return m_patterns; }
    /// Those of some variables that hold patterns.
    [[nodiscard]] std::vector<PatternSlot> patternsAmong(const VariableSet& which, std::span<const Content> held) const;

private:
    Content ofSpecial(Special special);

    std::vector<Pattern> m_patterns;
    std::map<Pattern, Content> m_known;
    std::map<std::uint32_t, Content> m_constants;
};

} // namespace leeway::emulator::jit
