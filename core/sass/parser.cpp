#include "core/sass/listing.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace leeway::sass {

namespace {

constexpr auto npos = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

/// Removes the text up to a separator, and gives it.
std::string_view takeUntil(std::string_view& text, char separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return trimmed(taken);
}

std::uint64_t leadingNumber(std::string_view text, int base) {
    std::uint64_t value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value, base);
    return value;
}

/// The fields are bits 105 to 121 of the 128. A scoreboard's number of 7 means none.
Schedule scheduleOf(std::uint64_t upperWord) {
    const auto field = [&](int first, int bits) { return static_cast<int>(upperWord >> first) & ((1 << bits) - 1); };
    const auto scoreboard = [](int number) { return number < scoreboardCount ? std::optional(number) : std::nullopt; };
    return {field(41, 4), scoreboard(field(46, 3)), scoreboard(field(49, 3)), static_cast<unsigned>(field(52, 6))};
}

Operand operandOf(std::string_view text) {
    Operand operand{
        .text = std::string(text), .isAddress = text.find('[') != npos, .isKept = text.find(".reuse") != npos};
    for (std::size_t at = text.find('R'); at != npos && !operand.reg; at = text.find('R', at + 1))
        if (at + 1 < text.size() && std::isdigit(static_cast<unsigned char>(text[at + 1])) &&
            (at == 0 || std::string_view("-|~[+").find(text[at - 1]) != npos))
            operand.reg = static_cast<int>(leadingNumber(text.substr(at + 1), 10));
    return operand;
}

/// Whether something beside its guard decides if a branch is taken: `BRA P1, target`, `BRA.DIV`.
bool hasCondition(const Instruction& branch) {
    return branch.mnemonic() == "BRA" &&
           (branch.operands.size() > 1 || branch.opcode.find(".DIV") != npos || branch.opcode.find(".CONV") != npos);
}

/// The graph of a PTX function with the same branches.
ptx::Cfg cfgOf(const std::vector<Instruction>& instructions) {
    using Kind = ptx::Operand::Kind;
    ptx::Function outline;
    const auto labelFor = [&](int target) {
        outline.labels.push_back({.instruction = static_cast<std::uint32_t>(target)});
        return static_cast<std::uint32_t>(outline.labels.size() - 1);
    };
    for (const Instruction& instruction : instructions) {
        ptx::Instruction& same = outline.instructions.emplace_back();
        const std::string_view name = instruction.mnemonic();
        if (instruction.targets.size() == 1) {
            same = {.opcode = "bra", .operands = {{.kind = Kind::Label, .index = labelFor(instruction.targets[0])}}};
        } else if (!instruction.targets.empty()) {
            ptx::Label table{.instruction = static_cast<std::uint32_t>(instruction.targets[0])};
            std::ranges::transform(instruction.targets, std::back_inserter(table.targets), labelFor);
            outline.labels.push_back(table);
            same = {.opcode = "brx.idx",
                    .operands = {
                        {}, {.kind = Kind::Label, .index = static_cast<std::uint32_t>(outline.labels.size() - 1)}}};
        } else if (name == "EXIT" || name == "RET") {
            same.opcode = "exit";
        }
        if (!instruction.guard.empty() || name == "CALL" || hasCondition(instruction))
            same.guard.emplace();
    }
    return ptx::buildCfg(outline);
}

class Parser {
public:
    void read(std::string_view line) {
        if (line.starts_with("/* 0x") && !m_function.instructions.empty()) {
            m_function.instructions.back().schedule = scheduleOf(leadingNumber(line.substr(5), 16));
        } else if (line.starts_with("/*")) {
            readInstruction(line);
        } else if (line.starts_with("//## File \".nv_debug_ptx_txt")) {
            m_ptxLine = static_cast<int>(leadingNumber(line.substr(line.rfind(' ') + 1), 10));
        } else if (line.starts_with(".text.") && line.ends_with(':')) {
            finishFunction();
            m_function.name = line.substr(6, line.size() - 7);
        } else if (line.ends_with(':')) {
            m_labels[line.substr(0, line.size() - 1)] = static_cast<int>(m_function.instructions.size());
        }
    }

    Listing finish() {
        finishFunction();
        return std::move(m_listing);
    }

private:
    void readInstruction(std::string_view line) {
        Instruction& instruction = m_function.instructions.emplace_back();
        instruction.address = static_cast<std::uint32_t>(leadingNumber(line.substr(2), 16));
        instruction.ptxLine = m_ptxLine;
        takeUntil(line, ' ');
        std::string_view text = takeUntil(line, ';');
        if (text.starts_with('@'))
            instruction.guard = takeUntil(text, ' ').substr(1);
        instruction.opcode = takeUntil(text, ' ');

        const std::size_t note = std::min(text.find("(*\""), text.size());
        std::string_view labels;
        if (const std::size_t table = text.find("BRANCH_TARGETS "); table != npos)
            labels = text.substr(table + 15, text.rfind('"') - table - 15);
        else if (const std::size_t label = text.find("`("); label != npos && isJump(instruction.mnemonic()))
            labels = text.substr(label + 2, text.find(')', label) - label - 2);
        while (!labels.empty())
            m_jumps.emplace_back(m_function.instructions.size() - 1, takeUntil(labels, ','));
        for (text = trimmed(text.substr(0, note)); !text.empty();)
            instruction.operands.push_back(operandOf(takeUntil(text, ',')));
    }

    static bool isJump(std::string_view mnemonic) { return mnemonic == "BRA" || mnemonic == "CALL"; }

    void finishFunction() {
        std::vector<Instruction>& code = m_function.instructions;
        while (!code.empty() && code.back().opcode == "NOP")
            code.pop_back();
        for (const auto& [from, label] : m_jumps)
            if (const auto to = m_labels.find(label); to != m_labels.end() && to->second < std::ssize(code))
                code[from].targets.push_back(to->second);
        // The padding starts with a branch to itself.
        if (!code.empty() && code.back().targets == std::vector{static_cast<int>(code.size() - 1)})
            code.pop_back();
        if (!code.empty()) {
            m_function.cfg = cfgOf(code);
            m_listing.functions.push_back(std::move(m_function));
        }
        m_function = {};
        m_labels.clear();
        m_jumps.clear();
        m_ptxLine = 0;
    }

    Listing m_listing;
    Function m_function;
    std::map<std::string_view, int> m_labels;
    std::vector<std::pair<std::size_t, std::string_view>> m_jumps;
    int m_ptxLine = 0;
};

} // namespace

bool Instruction::is(std::initializer_list<std::string_view> mnemonics) const {
    return std::ranges::count(mnemonics, mnemonic()) > 0;
}

bool Instruction::has(std::string_view modifier) const {
    std::string_view rest = opcode;
    for (takeUntil(rest, '.'); !rest.empty();)
        if (takeUntil(rest, '.') == modifier)
            return true;
    return false;
}

std::string Instruction::text() const {
    std::string line = guard.empty() ? opcode : '@' + guard + ' ' + opcode;
    for (const Operand& operand : operands)
        line.append(&operand == operands.data() ? " " : ", ").append(operand.text);
    return line;
}

const Function* Listing::find(std::string_view name) const {
    const auto found = std::ranges::find(functions, name, &Function::name);
    return found == functions.end() ? nullptr : &*found;
}

Listing parse(std::string_view text) {
    Parser parser;
    while (!text.empty())
        parser.read(takeUntil(text, '\n'));
    return parser.finish();
}

} // namespace leeway::sass
