#pragma once

#include "gpu-backends/emulator/program.h"

#include <bitset>

namespace leeway::emulator::jit {

inline constexpr std::size_t maxVariables = 1024;
using VariableSet = std::bitset<maxVariables>;

/// Calls `visit` with the offset of each of an op's slots that has a bit in `which`.
template <typename Visit>
void forEachSlot(const Op& op, unsigned which, Visit visit) {
    for (; which; which &= which - 1)
        visit(op.slots[std::countr_zero(which)]);
}

/// The segments to which a thread may go from one.
[[nodiscard]] std::vector<std::uint32_t> successorsOf(const Segment& segment, const Program& program);

/// Where a thread still needs what each *variable* holds. A variable is a slot other than a constant.
class Liveness {
public:
    /// Nothing if the program has too many variables.
    [[nodiscard]] static std::optional<Liveness> of(const Program& program);

    [[nodiscard]] const std::vector<Slot>& variables() const { return m_variables; }
    [[nodiscard]] std::optional<std::uint32_t> variableAt(std::uint32_t offset) const;
    /// They count as live everywhere, in every thread.
    [[nodiscard]] const VariableSet& unnamed() const { return m_unnamed; }
    [[nodiscard]] const VariableSet& beforeOp(std::uint32_t op) const { return m_beforeOp[op]; }
    [[nodiscard]] const VariableSet& beforeSegment(std::uint32_t segment) const { return m_beforeSegment[segment]; }
    /// After its last op, with what it needs to branch or to wait.
    [[nodiscard]] const VariableSet& atEndOf(std::uint32_t segment) const { return m_atEnd[segment]; }

private:
    bool update(std::uint32_t index, const Program& program);

    std::vector<Slot> m_variables;
    std::vector<std::optional<std::uint32_t>> m_byOffset;
    VariableSet m_unnamed;
    std::vector<VariableSet> m_beforeOp;
    std::vector<VariableSet> m_beforeSegment;
    std::vector<VariableSet> m_atEnd;
};

} // namespace leeway::emulator::jit
