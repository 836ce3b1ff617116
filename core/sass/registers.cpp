#include "core/sass/registers.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <set>

namespace leeway::sass {
namespace {

constexpr std::uint32_t stackPointer = 1;

bool isPredicate(const Operand& operand) {
    return operand.text.size() == 2 && operand.text[0] == 'P' && operand.text != "PR";
}

bool isTexture(const Instruction& instruction) {
    return instruction.is({"TEX", "TLD", "TLD4", "TXD", "TXQ", "TMML"});
}

/// The words of an instruction's result, and of the operands that follow it.
struct Widths {
    int result = 1;
    std::array<int, 3> sources{1, 1, 1};
};

Widths allOf(int words) {
    return {words, {words, words, words}};
}

/// A warp's fragments of the matrices, for each thread.
Widths matrixWidths(const Instruction& mma) {
    if (mma.is({"DMMA"}))
        return {4, {2, 2, 4}};
    if (mma.has("8816") || mma.has("8832"))
        return {2, {1, 1, 2}};
    const int sums = mma.has("F16") ? 2 : 4;
    const bool isDeep = mma.is({"IMMA"}) ? mma.has("16832") : mma.has(mma.has("TF32") ? "1688" : "16816");
    return {sums, {isDeep ? 4 : 2, isDeep ? 2 : 1, sums}};
}

Widths widthsOf(const Instruction& instruction) {
    const auto wordsIf = [](bool isWide) { return isWide ? 2 : 1; };
    const bool hasDouble = instruction.has("F64");
    const bool hasLong = instruction.has("S64") || instruction.has("U64");
    if (instruction.is({"DADD", "DMUL", "DFMA", "DSETP", "DMNMX"}))
        return allOf(2);
    if (instruction.is({"HMMA", "IMMA", "DMMA"}))
        return matrixWidths(instruction);
    if (instruction.is({"LDSM", "STSM"}))
        return allOf(instruction.has("4") ? 4 : wordsIf(instruction.has("2")));
    if (instruction.is({"F2F"}))
        return {wordsIf(instruction.opcode.find(".F64.F") != std::string::npos),
                {wordsIf(hasDouble && instruction.opcode.find(".F64.F") == std::string::npos)}};
    if (instruction.is({"I2F"}))
        return {wordsIf(hasDouble), {wordsIf(hasLong)}};
    if (instruction.is({"F2I"}))
        return {wordsIf(hasLong), {wordsIf(hasDouble)}};
    if (instruction.has("WIDE"))
        return {2, {1, 1, 2}};
    if (instruction.is({"CS2R", "LEPC"}))
        return allOf(wordsIf(!instruction.has("32")));
    if (instruction.is({"IMAD"}) && instruction.has("HI"))
        return {1, {1, 1, 2}};
    const bool inMemory = std::ranges::any_of(instruction.operands, &Operand::isAddress) && !instruction.is({"SHF"});
    Widths widths =
        allOf(instruction.has("256")   ? 8
              : instruction.has("128") ? 4
                                       : wordsIf(instruction.has("64") || hasDouble || (inMemory && hasLong)));
    if (instruction.has("SPIN"))
        widths.result = 1;
    return widths;
}

std::optional<std::size_t> resultOf(const Instruction& instruction) {
    if (instruction.is({"BAR", "BRA", "BRX", "CALL", "JMX", "NANOSLEEP", "RET", "WARPSYNC"}))
        return {};
    std::size_t at = 0;
    if (instruction.is({"LOP3", "SHFL", "ATOM", "ATOMG", "ATOMS", "MATCH", "LD", "LDG", "IMNMX"}) ||
        isTexture(instruction))
        while (at < instruction.operands.size() && isPredicate(instruction.operands[at]))
            ++at;
    if (at == instruction.operands.size() || instruction.operands[at].isAddress)
        return {};
    return at;
}

int addressWidth(const Instruction& instruction, const Operand& address) {
    if (address.text.find(".64") != std::string::npos)
        return 2;
    // Before compute capability 8.0 only the opcode says so.
    const bool isUnmarked = address.text.find(".U32") == std::string::npos && !instruction.is({"LDGSTS"});
    return instruction.has("E") && isUnmarked ? 2 : 1;
}

/// The channels that a texture instruction fetches. Its last operand is their mask, unless it fetches all four.
int channelsOf(const Instruction& fetch) {
    unsigned mask = 0xf;
    if (const std::string& last = fetch.operands.back().text; last.starts_with("0x"))
        std::from_chars(last.data() + 2, last.data() + last.size(), mask, 16);
    return std::popcount(mask);
}

void add(std::vector<std::uint32_t>& registers, const Operand& operand, int words) {
    for (int word = 0; operand.reg && word < words; ++word)
        if (std::ranges::count(registers, *operand.reg + word) == 0)
            registers.push_back(*operand.reg + word);
}

/// ptxas knows that nothing of the old value is needed after a guarded write if the opposite guard writes the register
/// too, or if only instructions under the same guard read it.
bool leavesOldValue(const Function& function, std::span<const ptx::Step> steps, int at) {
    const std::string& guard = function.instructions[at].guard;
    if (guard.empty() || steps[at].use.writes.empty())
        return false;
    const std::string opposite = guard.starts_with('!') ? guard.substr(1) : '!' + guard;
    const std::uint32_t reg = steps[at].use.writes.front();
    const int end = function.cfg.blocks[function.cfg.blockAt(at)].end;
    bool isRead = false;
    for (int next = at + 1; next < end; ++next) {
        const std::string& nextGuard = function.instructions[next].guard;
        if (std::ranges::count(steps[next].use.reads, reg) > 0) {
            if (nextGuard != guard)
                return true;
            isRead = true;
        }
        if (std::ranges::count(steps[next].use.writes, reg) > 0 && (nextGuard.empty() || nextGuard == opposite))
            return false;
    }
    return !isRead;
}

/// What a call to the routine in `steps` does, taking its instructions in the order of the text.
ptx::RegisterUse effectOf(std::span<const Instruction> code, std::span<const ptx::Step> steps) {
    std::set<std::uint32_t> reads;
    std::set<std::uint32_t> writes;
    std::set<std::uint32_t> saved{stackPointer};
    for (std::size_t i = 0; i < steps.size(); ++i) {
        for (const std::uint32_t reg : steps[i].use.reads)
            if (!writes.contains(reg) && !code[i].is({"RET"}))
                (code[i].is({"STL"}) ? saved : reads).insert(reg);
        writes.insert(steps[i].use.writes.begin(), steps[i].use.writes.end());
    }
    // The address to return to.
    if (code.back().is({"RET"}) && code.back().operands.front().reg)
        reads.insert(*code.back().operands.front().reg);
    std::erase_if(writes, [&](std::uint32_t reg) { return saved.contains(reg); });
    return {{reads.begin(), reads.end()}, {writes.begin(), writes.end()}};
}

} // namespace

ptx::RegisterUse registersUsed(const Instruction& instruction) {
    ptx::RegisterUse use;
    const std::vector<Operand>& operands = instruction.operands;
    const Widths widths = widthsOf(instruction);
    std::size_t at = 0;
    if (const auto result = resultOf(instruction); result && isTexture(instruction) && *result + 1 < operands.size()) {
        const int channels = channelsOf(instruction);
        add(use.writes, operands[*result + 1], std::min(channels, 2));
        add(use.writes, operands[*result], channels - 2);
        at = *result + 2;
    } else if (result) {
        add(use.writes, operands[*result], widths.result);
        at = *result + 1;
    }
    for (std::size_t source = 0; at < operands.size(); ++at) {
        const Operand& operand = operands[at];
        if (isPredicate(operand))
            continue;
        add(use.reads, operand,
            operand.isAddress ? addressWidth(instruction, operand) : widths.sources[std::min<std::size_t>(source, 2)]);
        ++source;
    }
    return use;
}

bool callsRoutine(const Instruction& instruction) {
    return instruction.is({"CALL"}) && !instruction.operands.empty() &&
           instruction.operands.back().text.find("`(.L") == std::string::npos;
}

int endOfKernel(const Function& function) {
    int end = static_cast<int>(function.instructions.size());
    for (const Instruction& instruction : function.instructions)
        if (callsRoutine(instruction) && !instruction.targets.empty())
            end = std::min(end, instruction.targets.front());
    return end;
}

ptx::Values findValues(const Function& function) {
    const std::vector<Instruction>& code = function.instructions;
    std::vector<ptx::Step> steps;
    std::set<int> routines{static_cast<int>(code.size())};
    for (const Instruction& instruction : code) {
        steps.push_back({registersUsed(instruction)});
        if (callsRoutine(instruction))
            routines.insert(instruction.targets.begin(), instruction.targets.end());
    }
    for (int i = 0; i < std::ssize(code); ++i)
        steps[i].isConditional = leavesOldValue(function, steps, i);
    // From the last to the first, since a routine comes after those that call it.
    for (int i = static_cast<int>(code.size()) - 1; i >= 0; --i)
        if (callsRoutine(code[i]) && !code[i].targets.empty()) {
            const int begin = code[i].targets.front();
            const std::size_t count = *routines.upper_bound(begin) - begin;
            steps[i] = {effectOf(std::span(code).subspan(begin, count), std::span(steps).subspan(begin, count)),
                        !code[i].guard.empty()};
        }
    std::vector<ptx::Cfg::Block> blocks = function.cfg.blocks;
    for (ptx::Cfg::Block& block : blocks)
        if (routines.contains(block.begin))
            std::erase_if(block.predecessors, [&](int from) { return callsRoutine(code[blocks[from].end - 1]); });
    return ptx::findValues(steps, blocks);
}

} // namespace leeway::sass
