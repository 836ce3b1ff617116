#include "gpu-backends/emulator/run/schedule.h"

#include <algorithm>
#include <numeric>

namespace leeway::emulator {

/// SplitMix64's output function.
std::uint64_t mixed(std::uint64_t seed, std::uint64_t value) {
    std::uint64_t bits = seed + (value + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

bool mayShareMemory(const ptx::Instruction& instruction) {
    constexpr auto mnemonics =
        std::to_array<std::string_view>({"ld", "ldu", "st", "atom", "red", "cp", "mbarrier", "ldmatrix", "stmatrix"});
    if (instruction.mnemonic() == "wmma")
        return !instruction.has("mma");
    return std::ranges::count(mnemonics, instruction.mnemonic()) > 0 && !instruction.has("param") &&
           !instruction.has("local") && !instruction.has("const");
}

void addPauses(Program& program, WarpOrder order) {
    if (order < WarpOrder::Bursts)
        return;
    std::vector<Segment> pieces;
    std::vector<std::uint32_t> firstPieces;
    for (Segment rest : program.segments) {
        firstPieces.push_back(static_cast<std::uint32_t>(pieces.size()));
        for (std::uint32_t op = rest.firstOp, start = op; op < rest.endOp; ++op) {
            const std::uint32_t instruction = program.ops[op].instruction;
            if ((op > start && program.ops[op - 1].instruction == instruction) ||
                !mayShareMemory(*program.instructions[instruction].source))
                continue;
            pieces.push_back(
                {.firstOp = rest.firstOp, .endOp = op, .end = Segment::End::Pause, .instruction = instruction});
            rest.firstOp = op;
        }
        pieces.push_back(rest);
    }
    for (std::uint32_t index = 0; index < pieces.size(); ++index) {
        Segment& piece = pieces[index];
        piece.next = piece.end == Segment::End::Pause ? index + 1 : firstPieces[piece.next];
        piece.taken = firstPieces[piece.taken];
    }
    for (std::uint32_t& label : program.labels)
        label = firstPieces[label];
    for (Program::Instruction& instruction : program.instructions)
        instruction.segment = firstPieces[instruction.segment];
    program.entry = firstPieces[program.entry];
    program.segments = std::move(pieces);
    // The footprints are the machine's, so another warp may have overwritten them.
    for (Op& op : program.ops)
        op.isMeasured = false;
}

Scheduler::Scheduler(const Schedule& schedule, std::size_t warps) : m_schedule(schedule), m_round(warps) {
    std::iota(m_round.begin(), m_round.end(), 0);
    if (schedule.order == WarpOrder::Backward)
        std::ranges::reverse(m_round);
}

void Scheduler::shuffle() {
    for (std::size_t warp = 0; warp < m_round.size(); ++warp) {
        const std::uint32_t place = below(warp + 1);
        m_round[warp] = m_round[place];
        m_round[place] = static_cast<std::uint8_t>(warp);
    }
}

std::uint32_t Scheduler::below(std::size_t bound) {
    return static_cast<std::uint32_t>((mixed(mixed(m_schedule.seed, m_block), m_draws++) >> 32) * bound >> 32);
}

} // namespace leeway::emulator
