#include "core/model/code/block_counts.h"

#include "core/model/code/instruction_cost.h"

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

using Cfg = ptx::Cfg;
using Origin = std::pair<int, std::string_view>; ///< A PTX line, and a machine opcode.

/// The loop that holds a block, or -1.
int regionOf(const Cfg::Block& block) {
    return block.loop.value_or(-1);
}

/// ptxas leaves these as they are, while it rewrites the arithmetic of indices and loops.
bool isFaithful(const sass::Instruction& instruction, const Opcode& source) {
    return Opcode(instruction.opcode)
               .is("FFMA FMUL FADD DFMA DMUL DADD HFMA2 HMUL2 HADD2 MUFU LDG STG STS BAR SHFL "
                   "ATOMG ATOMS RED REDG TEX TLD") &&
           !source.is("mov");
}

/// How many machine instructions like this one are made of one of the tensor cores' PTX instructions. 0 for those that
/// only work out its addresses.
double partsOf(const LaunchTrace& trace, const InstructionTrace& source, const Opcode& machine) {
    if (const double volume = machine.matrixVolume(); volume > 0)
        return Opcode(source.opcode).matrixVolume() / volume;
    double accesses = 0;
    const auto index = static_cast<std::uint32_t>(&source - trace.instructions.data());
    for (const AccessTrace& access : std::ranges::equal_range(trace.accesses, index, {}, &AccessTrace::instruction))
        accesses += access.accesses;
    return machine.is("LD LDG LDS LDSM ST STG STS STSM") && source.warps > 0 ? accesses / source.warps : 0;
}

class Counter {
public:
    Counter(const LaunchTrace& trace, const sass::Function& function)
        : m_trace(trace), m_code(function.instructions), m_cfg(function.cfg), m_counts(m_cfg.blocks.size()),
          m_isHelper(m_cfg.blocks.size()), m_entries(m_cfg.blocks.size()) {}

    std::vector<BlockCount> count() {
        findFunctions();
        for (const int index : m_cfg.reversePostOrder)
            for (int i = m_cfg.blocks[index].begin; !m_isHelper[index] && i < m_cfg.blocks[index].end; ++i)
                ++m_copies[originOf(m_code[i])][regionOf(m_cfg.blocks[index])];
        const auto blocks = static_cast<double>(m_trace.shape.grid.volume());
        m_counts[0] = {blocks * std::ceil(static_cast<double>(m_trace.shape.block.volume()) / 32), blocks};
        for (const int index : std::span(m_cfg.reversePostOrder).subspan(1))
            if (!m_isHelper[index])
                m_counts[index] = limited(index, isRareCase(index) ? BlockCount{} : voteOn(index));
        for (const int index : m_cfg.reversePostOrder)
            if (m_isHelper[index])
                m_counts[index] = countInHelper(index);
        return std::move(m_counts);
    }

private:
    static Origin originOf(const sass::Instruction& instruction) { return {instruction.ptxLine, instruction.opcode}; }

    [[nodiscard]] const sass::Instruction& lastOf(int block) const { return m_code[m_cfg.blocks[block].end - 1]; }

    /// A routine of ptxas' own, such as the slow part of a division, has no PTX.
    [[nodiscard]] bool callsHelper(int block) const {
        const sass::Instruction& last = lastOf(block);
        const InstructionTrace* source = instructionAt(m_trace, last.ptxLine);
        return last.mnemonic() == "CALL" && !last.targets.empty() && source &&
               Opcode(source->opcode).is("div rem sqrt rsqrt rcp shfl vote match redux bar barrier");
    }

    void findFunctions() {
        for (const int index : m_cfg.reversePostOrder) {
            if (const auto dominator = m_cfg.blocks[index].dominator; dominator && m_entries[index] != index) {
                m_entries[index] = m_entries[*dominator];
                m_isHelper[index] = m_isHelper[*dominator];
            }
            if (const sass::Instruction& last = lastOf(index); last.mnemonic() == "CALL" && !last.targets.empty()) {
                const int entry = m_cfg.blockAt(last.targets.front());
                m_entries[entry] = entry;
                m_isHelper[entry] = m_isHelper[index] || callsHelper(index);
            }
        }
    }

    /// A helper that its own instruction can branch around is for rare operands, and the code that a `BRA.DIV` leads
    /// to is for a warp that has come apart.
    [[nodiscard]] bool isRareCase(int index) const {
        const Cfg::Block& block = m_cfg.blocks[index];
        if (block.predecessors.size() != 1)
            return false;
        const int before = block.predecessors.front();
        const sass::Instruction& branch = lastOf(before);
        if (Opcode(branch.opcode).has("DIV") && before + 1 != index)
            return true;
        if (callsHelper(before))
            return m_counts[before].warps == 0;
        return callsHelper(index) && branch.mnemonic() == "BRA" && branch.ptxLine == lastOf(index).ptxLine;
    }

    /// Only what every call must pass through is counted.
    [[nodiscard]] BlockCount countInHelper(int index) const {
        if (m_entries[index] != index) {
            const bool isOnTheWay = std::ranges::any_of(m_cfg.reversePostOrder, [&](int other) {
                return lastOf(other).mnemonic() == "RET" && m_cfg.dominates(index, other);
            });
            return isOnTheWay ? m_counts[m_entries[index]] : BlockCount{};
        }
        BlockCount calls;
        for (const int caller : m_cfg.blocks[index].predecessors) {
            calls.warps += m_counts[caller].warps;
            calls.longestWarp += m_counts[caller].longestWarp;
        }
        return calls;
    }

    [[nodiscard]] BlockCount voteOn(int index) const {
        const Cfg::Block& block = m_cfg.blocks[index];
        const auto rank = [&](const auto& entry) {
            return std::tuple(entry.second, entry.first < 0 ? 0 : m_cfg.loops[entry.first].depth, -entry.first);
        };
        std::vector<std::pair<BlockCount, double>> votes;
        double total = 0;
        for (const sass::Instruction& instruction : std::span(m_code).subspan(block.begin, block.end - block.begin)) {
            const InstructionTrace* source = instructionAt(m_trace, instruction.ptxLine);
            if (!source)
                continue;
            const Opcode opcode(source->opcode);
            const auto [owner, copies] = *std::ranges::max_element(m_copies.at(originOf(instruction)), {}, rank);
            // One that ptxas expands, or puts under a guard, says little: it may be there for a part of the work.
            const bool isMatrix = opcode.is("mma wmma ldmatrix stmatrix");
            const double parts = isMatrix ? partsOf(m_trace, *source, Opcode(instruction.opcode)) : 1;
            const bool isExpanded = isMatrix ? parts == 0
                                             : costOf(opcode, 90).issued() > 2 || opcode.is("mov") ||
                                                   Opcode(instruction.opcode).is("LDL STL MOV");
            const bool isGuarded = !instruction.guard.empty() && !opcode.is("bra");
            const double weight = isExpanded || isGuarded ? 0.01 : isMatrix || isFaithful(instruction, opcode) ? 8 : 1;
            const double share = owner != regionOf(block) ? 0 : isExpanded ? 1 : std::min(parts / copies, 1.0);
            votes.emplace_back(BlockCount{source->warps * share, source->longestWarp * share}, weight);
            total += weight;
        }
        std::ranges::sort(votes, std::greater{}, [](const auto& vote) { return vote.first.warps; });
        for (double passed = 0; const auto& [count, weight] : votes) {
            passed += weight;
            if (passed >= total / 2)
                return count;
        }
        return m_counts[*block.dominator];
    }

    /// No block runs more often than the header of its loop or, outside loops, than the entry of its function.
    [[nodiscard]] BlockCount limited(int index, BlockCount count) const {
        const std::optional<int> loop = m_cfg.blocks[index].loop;
        const int first = loop ? m_cfg.loops[*loop].header : m_entries[index];
        if (first == index)
            return count;
        return {std::min(count.warps, m_counts[first].warps), std::min(count.longestWarp, m_counts[first].longestWarp)};
    }

    const LaunchTrace& m_trace;
    const std::vector<sass::Instruction>& m_code;
    const Cfg& m_cfg;
    std::vector<BlockCount> m_counts;
    std::vector<bool> m_isHelper;
    std::vector<int> m_entries;                    ///< The first block of each block's function.
    std::map<Origin, std::map<int, int>> m_copies; ///< In each region.
};

} // namespace

const InstructionTrace* instructionAt(const LaunchTrace& trace, int ptxLine) {
    const auto found = std::ranges::lower_bound(trace.instructions, ptxLine, {}, &InstructionTrace::ptxLine);
    return found != trace.instructions.end() && found->ptxLine == ptxLine ? &*found : nullptr;
}

std::vector<BlockCount> countBlocks(const LaunchTrace& trace, const sass::Function& function) {
    return Counter(trace, function).count();
}

} // namespace leeway
