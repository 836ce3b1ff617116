#include "core/explore/registers/sass_holders.h"

#include "core/explore/registers/flow.h"
#include "core/sass/registers.h"

#include <algorithm>
#include <charconv>

namespace leeway::registers {
namespace {

using Op = Flow::Op;
using Holders = std::vector<int>;

/// The number after the last `0x` of `[R1+0x10]` or `c[0x0][0x218]`, or 0.
int offsetOf(std::string_view address) {
    int offset = 0;
    if (const std::size_t at = address.rfind("0x"); at != std::string_view::npos)
        std::from_chars(address.data() + at + 2, address.data() + address.size(), offset, 16);
    return offset;
}

bool isMove(const sass::Instruction& instruction) {
    return instruction.is({"MOV", "CS2R", "LDC"}) || (instruction.is({"IMAD"}) && instruction.has("MOV")) ||
           (instruction.is({"IMAD", "HFMA2"}) && instruction.operands.size() > 2 &&
            instruction.operands[1].text.ends_with("RZ") && instruction.operands[2].text == "RZ");
}

bool isLoad(const sass::Instruction& instruction) {
    return instruction.is({"LD", "LDG", "LDS", "LDL", "LDC"});
}

bool computesFloat(const sass::Instruction& instruction) {
    return instruction.is({"FADD", "FMUL",  "FFMA",  "FMNMX", "FSEL", "FRND", "FSET", "MUFU", "DADD", "DMUL",
                           "DFMA", "HADD2", "HMUL2", "HFMA2", "HMMA", "DMMA", "F2F",  "F2FP", "I2F",  "I2FP"}) &&
           !isMove(instruction);
}

/// Where the constant bank has a kernel's parameters.
int firstParameterOffset(int architecture) {
    return architecture >= 100 ? 0x380 : architecture >= 90 ? 0x210 : 0x160;
}

class Claimer {
public:
    Claimer(const sass::Function& code, const ptx::Values& values, const ptx::Module& module, int architecture,
            PtxHolders& holders)
        : m_code(code), m_values(values), m_module(module), m_architecture(architecture), m_ptx(holders),
          m_flow(holders.flow()), m_from(ptxInstructionsOf(code, holders.function())),
          m_count(static_cast<int>(values.values.size())), m_claims(m_count), m_sources(m_count), m_takers(m_count),
          m_options(m_count) {}

    std::vector<Claim> claim() {
        link();
        for (const std::vector<int>& written : m_values.written)
            for (const int value : written)
                if (!passesOn(value))
                    claimResult(value);
        spreadOptions();
        // A move may take after the join that it feeds.
        for (const bool joins : {true, false})
            for (const int i : m_passesOn)
                if (m_values.values[i].isJoin == joins && !m_options[i].empty())
                    m_claims[i] = choose(i);
        claimConstants();
        return std::move(m_claims);
    }

private:
    [[nodiscard]] const sass::Instruction& writerOf(int value) const {
        return m_code.instructions[m_values.values[value].at];
    }
    [[nodiscard]] const ptx::Instruction* ptxAt(int instruction) const {
        return m_from[instruction] ? &m_ptx.function().instructions[*m_from[instruction]] : nullptr;
    }
    [[nodiscard]] bool isSpillAt(int at) const { return isSpill(m_code.instructions[at], ptxAt(at)); }
    [[nodiscard]] bool passesOn(int value) const { return m_passesOn.contains(value); }
    [[nodiscard]] int wordOf(int value) const {
        const std::vector<int>& written = m_values.written[m_values.values[value].at];
        return static_cast<int>(std::ranges::find(written, value) - written.begin());
    }

    void link() {
        std::multimap<int, int> spilled; // By their place on the stack.
        for (int at = 0; at < std::ssize(m_code.instructions); ++at)
            if (m_code.instructions[at].is({"STL"}) && isSpillAt(at))
                for (int word = 1; word < std::ssize(m_values.read[at]); ++word)
                    spilled.emplace(offsetOf(m_code.instructions[at].operands[0].text) + 4 * (word - 1),
                                    m_values.read[at][word]);
        for (int i = 0; i < m_count; ++i) {
            const ptx::Values::Value& value = m_values.values[i];
            const sass::Instruction& writer = writerOf(i);
            const bool isCopy = !value.isJoin && isMove(writer) && !isLoad(writer) &&
                                writer.operands.back().text.starts_with('R') && writer.operands.back().reg;
            const bool isReload = !value.isJoin && isSpillAt(value.at);
            m_sources[i] = value.joined;
            if (isCopy)
                m_sources[i].push_back(m_values.read[value.at].back());
            if (isReload)
                for (auto [one, end] = spilled.equal_range(offsetOf(writer.operands.back().text) + 4 * wordOf(i));
                     one != end; ++one)
                    m_sources[i].push_back(one->second);
            std::erase(m_sources[i], undefined);
            // A constant or a routine's result that may replace a value is one more path to a join.
            const bool isBlank = !value.isJoin && (isMove(writer) || writer.is({"CALL"})) && !value.joined.empty();
            if (value.isJoin || isCopy || isReload || isBlank)
                m_passesOn.insert(i);
            for (const int source : m_sources[i])
                m_takers[source].push_back(i);
        }
    }

    /// The holders of what a PTX instruction reads, looking through operations that ptxas folds into it.
    void addRead(int instruction, std::set<Holders>& read, int depth) const {
        for (const int value : m_flow.values.read[instruction]) {
            if (value == undefined)
                continue;
            read.insert(m_ptx.claimOf(value).holders);
            const Flow::Node& node = m_flow.nodes[value];
            if (depth > 0 && node.op != Op::Join && node.op != Op::Load && !m_emitted.contains(node.instruction))
                addRead(node.instruction, read, depth - 1);
        }
    }

    /// For each holder, how many of a value's readers read it in the PTX.
    void addVotes(int value, std::map<Holders, int>& votes, int depth) const {
        for (const int at : m_values.values[value].reads) {
            std::set<Holders> read;
            if (m_from[at] && !isMove(m_code.instructions[at]) && !isSpillAt(at))
                addRead(*m_from[at], read, 3);
            for (const Holders& holders : read)
                ++votes[holders];
        }
        for (const int taker : votes.empty() && depth > 0 ? std::span(m_takers[value]) : std::span<const int>())
            addVotes(taker, votes, depth - 1);
    }

    [[nodiscard]] std::map<Holders, int> votesFor(int value) const {
        std::map<Holders, int> votes;
        addVotes(value, votes, 3);
        return votes;
    }

    [[nodiscard]] std::optional<Claim> parameterIn(int value) const {
        const std::string& source = writerOf(value).operands.back().text;
        if (!source.starts_with("c[0x0][0x"))
            return {};
        const int wanted = offsetOf(source) + 4 * wordOf(value) - firstParameterOffset(m_architecture);
        int end = 0;
        const std::vector<ptx::Operand>& parameters = m_ptx.function().parameters;
        for (std::size_t i = 0; i < parameters.size() && wanted >= 0; ++i) {
            const ptx::Variable& parameter = m_module.variables[parameters[i].index];
            const int alignment = std::max(static_cast<int>(parameter.alignBytes), ptx::bitsOf(parameter.type) / 8);
            end = (end + alignment - 1) / alignment * alignment + static_cast<int>(parameter.sizeBytes);
            if (const auto holder = wanted < end ? m_ptx.parameter(i) : std::nullopt)
                return Claim{{*holder}, ptx::isFloat(parameter.type)};
        }
        return {};
    }

    /// The PTX values that the words of a load are. ptxas joins loads of neighbouring addresses, under one's line.
    [[nodiscard]] std::vector<int> wordsOfLoad(int at) const {
        const int own = *m_from[at];
        const auto baseOf = [&](int load) {
            const ptx::Operand& address = m_ptx.function().instructions[load].operands[1];
            const std::vector<int>& read = m_flow.values.read[load];
            return std::pair(read.empty() ? -2 - static_cast<int>(address.elements.at(0).index) : read.back(),
                             static_cast<std::int64_t>(address.value));
        };
        std::map<std::int64_t, int> words; // By offset.
        const ptx::Cfg::Block& block = m_flow.cfg.blocks[m_flow.cfg.blockAt(own)];
        for (int load = block.begin; load < block.end; ++load) {
            if (m_ptx.function().instructions[load].mnemonic() != "ld" || baseOf(load).first != baseOf(own).first ||
                (load != own && m_emitted.contains(load)))
                continue;
            std::int64_t offset = baseOf(load).second;
            for (const int value : m_flow.values.written[load])
                for (int bits = 0; bits < m_flow.nodes[value].bits; bits += 32, offset += 4)
                    words.try_emplace(offset, value);
        }
        // Of the windows that hold its own load, the one that the readers agree with most.
        const std::vector<int>& written = m_values.written[at];
        std::vector<int> best(written.size(), undefined);
        int mostVotes = -1;
        for (std::size_t before = 0; before < written.size(); ++before) {
            std::vector<int> window;
            int agreeing = 0;
            for (std::size_t word = 0; word < written.size(); ++word) {
                const auto found = words.find(baseOf(own).second + 4 * (std::int64_t(word) - std::int64_t(before)));
                window.push_back(found == words.end() ? undefined : found->second);
                agreeing +=
                    found != words.end() && votesFor(written[word]).contains(m_ptx.claimOf(found->second).holders);
            }
            if (agreeing > mostVotes)
                std::tie(mostVotes, best) = std::pair(agreeing, window);
        }
        return best;
    }

    /// Whether a value is used beyond the instructions that one PTX instruction became.
    [[nodiscard]] bool leavesItsLine(int value, int line, int depth = 3) const {
        return std::ranges::any_of(m_values.values[value].reads,
                                   [&](int at) { return m_code.instructions[at].ptxLine != line; }) ||
               std::ranges::any_of(m_takers[value],
                                   [&](int taker) { return depth > 0 && leavesItsLine(taker, line, depth - 1); });
    }

    /// The PTX value that a result is, if it is one.
    [[nodiscard]] int counterpartOf(int value) const {
        const int at = m_values.values[value].at;
        const sass::Instruction& writer = writerOf(value);
        // ptxas rounds and packs both halves of a word at once, under the line of either or of what made them.
        for (const int source : writer.is({"F2FP"}) ? std::span(m_values.read[at]) : std::span<const int>())
            if (source != undefined && m_claims[source].ptxValue)
                if (const std::optional<int> packed = packedFrom(*m_claims[source].ptxValue))
                    return *packed;
        if (!m_from[at] || m_flow.values.written[*m_from[at]].empty() || writer.is({"CALL"}))
            return undefined;
        const std::vector<int>& results = m_flow.values.written[*m_from[at]];
        const int result = results[std::min<std::size_t>(wordOf(value), results.size() - 1)];
        const Flow::Node& node = m_flow.nodes[result];
        if (node.bits == 0 || (node.op == Op::Load) != isLoad(writer))
            return undefined;
        if (node.op == Op::Load)
            return m_values.written[at].size() == 1 && results.size() == 1 ? result : wordsOfLoad(at)[wordOf(value)];
        if (writer.is({"F2FP", "PRMT"}) && m_values.read[at].size() > 1 && node.op != Op::Word)
            return packedFrom(result).value_or(result);
        const bool isArithmetic = node.op == Op::Add || node.op == Op::Multiply || node.op == Op::MultiplyAdd;
        if (isArithmetic && node.isFloat)
            return computesFloat(writer) ? result : undefined;
        if (computesFloat(writer) && !node.isFloat)
            return undefined;
        return isArithmetic || leavesItsLine(value, writer.ptxLine) ? result : undefined;
    }

    /// The word that a value is packed into, once its other half is filled too; or else the value as a half.
    [[nodiscard]] std::optional<int> packedFrom(int value) const {
        constexpr std::size_t mostSteps = 16;
        const auto rankOf = [&](int one) {
            return std::pair(m_flow.nodes[one].op == Op::Word, m_ptx.claimOf(one).holders.size());
        };
        std::optional<int> best;
        std::vector<int> pending{value};
        for (std::size_t next = 0; next < std::min(pending.size(), mostSteps); ++next)
            for (const int read : m_flow.values.values[pending[next]].reads)
                for (const int result : m_flow.values.written[read])
                    if (const Flow::Node& node = m_flow.nodes[result];
                        node.op == Op::Word || (node.op == Op::Copy && node.bits == 16)) {
                        pending.push_back(result);
                        best = !best || rankOf(result) > rankOf(*best) ? result : *best;
                    }
        return best;
    }

    /// ptxas may fold the product of `a = 3 * x` into each use of `a`, and keep `x` in its place. If nothing else
    /// needs `x`, the register is `a`'s all the same. Otherwise this gives the value itself.
    [[nodiscard]] int standIn(int value) const {
        const Flow::Node& node = m_flow.nodes[value];
        if (m_ptx.isNamed(value) || node.usedAt.size() != 1 || !node.passedTo.empty() ||
            m_emitted.contains(node.usedAt.front()))
            return value;
        const std::vector<int>& results = m_flow.values.written[node.usedAt.front()];
        if (results.size() != 1 || !m_ptx.isNamed(results.front()))
            return value;
        const Flow::Node& product = m_flow.nodes[results.front()];
        const bool isScaled =
            product.op == Op::Multiply && product.isFloat && (product.inputs[0].constant || product.inputs[1].constant);
        return isScaled ? results.front() : value;
    }

    void claimResult(int value) {
        const sass::Instruction& writer = writerOf(value);
        const int at = m_values.values[value].at;
        if (const auto parameter = isMove(writer) ? parameterIn(value) : std::nullopt) {
            m_claims[value] = *parameter;
            m_options[value] = {{parameter->holders, {at, parameter->isFloat}}};
        } else if (const int counterpart = isMove(writer) && !isLoad(writer) ? undefined : counterpartOf(value);
                   counterpart != undefined) {
            m_claims[value] = m_ptx.claimOf(standIn(counterpart));
            addOnward(value, counterpart);
        } else if (!isMove(writer) && !writer.is({"CALL"})) {
            m_claims[value] = partAt(value, at);
            m_options[value] = {{m_claims[value].holders, {-1, m_claims[value].isFloat}}};
        }
    }

    /// A value may go on to be held by those to whom the PTX copies it. Its own holder is preferred.
    void addOnward(int value, int counterpart) {
        m_options[value][m_claims[value].holders] = {m_values.values[value].at, m_claims[value].isFloat};
        std::set<int> seen{counterpart};
        for (std::vector pending{counterpart}; !pending.empty() && !m_takers[value].empty();) {
            const int one = pending.back();
            pending.pop_back();
            if (one < std::ssize(m_flow.values.values))
                m_options[value].try_emplace(m_ptx.claimOf(one).holders, Option{-1, m_ptx.claimOf(one).isFloat});
            std::ranges::copy_if(m_flow.nodes[one].passedTo, std::back_inserter(pending),
                                 [&](int next) { return seen.insert(next).second; });
        }
    }

    [[nodiscard]] Claim partAt(int value, int at) const {
        const auto anyReader = [&](auto test) { return std::ranges::any_of(m_values.values[value].reads, test); };
        const int reg = static_cast<int>(m_values.values[value].reg);
        const bool isAddress =
            writerOf(value).has("WIDE") || reg == 1 || anyReader([&](int read) {
                return std::ranges::any_of(m_code.instructions[read].operands, [&](const auto& one) {
                    return one.isAddress && one.reg &&
                           (one.reg == reg || (one.reg == reg - 1 && m_code.instructions[read].has("E")));
                });
            });
        const bool isFloat = !isAddress && (computesFloat(writerOf(value)) || anyReader([&](int read) {
                                                return computesFloat(m_code.instructions[read]) &&
                                                       !m_code.instructions[read].is({"I2F", "I2FP"});
                                            })) &&
                             !dividesIntegers(at);
        if (reg == 1)
            return {{m_ptx.add({.kind = Holder::Kind::Address, .name = "the stack pointer"})}};
        using Kind = Holder::Kind;
        return {{m_ptx.partOf(m_from[at], isFloat     ? Kind::Temporary
                                          : isAddress ? Kind::Address
                                                      : Kind::Index)},
                isFloat};
    }

    [[nodiscard]] bool dividesIntegers(int at) const {
        const ptx::Instruction* from = ptxAt(at);
        return from && (from->mnemonic() == "div" || from->mnemonic() == "rem") && !from->has("f32") &&
               !from->has("f64");
    }

    void spreadOptions() {
        for (bool changed = true; changed;) {
            changed = false;
            for (const int i : m_passesOn)
                for (const int source : m_sources[i])
                    for (const auto& [holders, option] : m_options[source]) {
                        const auto [entry, isNew] = m_options[i].try_emplace(holders, option);
                        changed |= isNew || option.writtenAt > entry->second.writtenAt;
                        entry->second.writtenAt = std::max(entry->second.writtenAt, option.writtenAt);
                    }
        }
    }

    [[nodiscard]] Claim choose(int value) const {
        std::map<Holders, int> votes;
        addVotes(value, votes, 0);
        if (votes.empty() && !m_values.values[value].isJoin) {
            for (const int taker : m_takers[value])
                if (m_values.values[taker].isJoin && !m_claims[taker].holders.empty())
                    return m_claims[taker];
            if (m_sources[value].size() == 1 && !m_claims[m_sources[value][0]].holders.empty())
                return m_claims[m_sources[value][0]];
        }
        votes = votesFor(value);
        const auto best = std::ranges::max_element(m_options[value], {}, [&](const auto& entry) {
            return std::tuple(votes[entry.first], entry.second.writtenAt >= 0, entry.first.size(),
                              entry.second.writtenAt);
        });
        return {best->first, best->second.isFloat};
    }

    /// A constant that goes on into another value, as a sum's first zero does, has that value's holders. Otherwise it
    /// is a part of what its first reader computes.
    void claimConstants() {
        for (bool changed = true; changed;) {
            changed = false;
            for (int i = 0; i < m_count; ++i)
                for (const int taker : m_takers[i])
                    if (m_claims[i].holders.empty() && !m_claims[taker].holders.empty()) {
                        m_claims[i] = m_claims[taker];
                        changed = true;
                    }
        }
        for (int i = 0; i < m_count; ++i)
            if (const ptx::Values::Value& value = m_values.values[i]; m_claims[i].holders.empty())
                m_claims[i] = partAt(i, value.reads.empty() ? value.at : value.reads.front());
    }

    struct Option {
        int writtenAt = -1; ///< The last instruction whose result is theirs from the start, if there is one.
        bool isFloat = false;
    };

    [[nodiscard]] std::set<int> findEmitted() const {
        std::set<int> emitted;
        for (std::size_t at = 0; at < m_from.size(); ++at)
            if (m_from[at] && !isMove(m_code.instructions[at]) &&
                isLoad(m_code.instructions[at]) == (m_ptx.function().instructions[*m_from[at]].mnemonic() == "ld"))
                emitted.insert(*m_from[at]);
        return emitted;
    }

    const sass::Function& m_code;
    const ptx::Values& m_values;
    const ptx::Module& m_module;
    int m_architecture;
    PtxHolders& m_ptx;
    const Flow& m_flow;
    std::vector<std::optional<int>> m_from;
    std::set<int> m_emitted = findEmitted(); ///< The PTX instructions that have machine code of their own.
    int m_count;
    std::vector<Claim> m_claims;
    std::set<int> m_passesOn;
    std::vector<std::vector<int>> m_sources;
    std::vector<std::vector<int>> m_takers;
    std::vector<std::map<Holders, Option>> m_options;
};

} // namespace

std::vector<std::optional<int>> ptxInstructionsOf(const sass::Function& code, const ptx::Function& ptx) {
    std::vector<std::optional<int>> from;
    for (const sass::Instruction& instruction : code.instructions) {
        // The last on its line: before it come those that only fetch its operands.
        const auto after = std::ranges::upper_bound(ptx.instructions, instruction.ptxLine, {}, &ptx::Instruction::line);
        const bool isFound = after != ptx.instructions.begin() && std::prev(after)->line == instruction.ptxLine;
        from.push_back(isFound ? std::optional<int>(after - ptx.instructions.begin() - 1) : std::nullopt);
    }
    // ptxas' own routines carry the line that the kernel ends on.
    std::fill(from.begin() + sass::endOfKernel(code), from.end(), std::nullopt);
    return from;
}

bool isSpill(const sass::Instruction& instruction, const ptx::Instruction* from) {
    return instruction.is({"STL", "LDL"}) && !(from && (from->has("local") || from->has("param"))) &&
           std::ranges::any_of(instruction.operands, [](const auto& one) { return one.isAddress && one.reg == 1; });
}

std::vector<Claim> claimsOf(const sass::Function& code, const ptx::Values& values, const ptx::Module& module,
                            int architecture, PtxHolders& holders) {
    return Claimer(code, values, module, architecture, holders).claim();
}

} // namespace leeway::registers
