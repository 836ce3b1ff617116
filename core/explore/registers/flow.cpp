#include "core/explore/registers/flow.h"

#include <algorithm>
#include <bit>

namespace leeway::registers {
namespace {

using Op = Flow::Op;
using OperandKind = ptx::Operand::Kind;

bool changesOnlyWidth(const ptx::Instruction& conversion) {
    const std::vector<ptx::Type> types = conversion.types();
    return types.size() == 2 && types[0] != types[1] && ptx::isFloat(types[0]) == ptx::isFloat(types[1]);
}

Op opOf(const ptx::Instruction& instruction) {
    const std::string_view name = instruction.mnemonic();
    if (name == "cvta" || (name == "cvt" && changesOnlyWidth(instruction)))
        return Op::Copy;
    if (name == "mov")
        return instruction.operands[0].kind == OperandKind::Register &&
                       instruction.operands[1].kind == OperandKind::Register
                   ? Op::Copy
                   : Op::Other;
    if (instruction.is({"ld", "ldu"}))
        return Op::Load;
    if (instruction.is({"add", "sub"}))
        return Op::Add;
    if (instruction.is({"mul", "shl"}))
        return Op::Multiply;
    if (instruction.is({"fma", "mad"}))
        return Op::MultiplyAdd;
    if (instruction.is({"div", "rcp"}))
        return Op::Divide;
    return name == "neg" ? Op::Negate : name == "selp" ? Op::Select : Op::Other;
}

std::optional<double> constantOf(const ptx::Operand& operand) {
    switch (operand.kind) {
    case OperandKind::Integer: return static_cast<double>(static_cast<std::int64_t>(operand.value));
    case OperandKind::Float32: return std::bit_cast<float>(static_cast<std::uint32_t>(operand.value));
    case OperandKind::Float64: return std::bit_cast<double>(operand.value);
    default: return {};
    }
}

class FlowBuilder {
public:
    FlowBuilder(const ptx::Module& module, const ptx::Function& function) : m_module(module), m_function(function) {
        for (const ptx::Instruction& instruction : function.instructions)
            m_steps.push_back({ptx::registersUsed(instruction), instruction.guard.has_value()});
        m_flow.cfg = ptx::buildCfg(function);
        m_flow.values = ptx::findValues(m_steps, m_flow.cfg.blocks);
    }

    Flow build() {
        const int count = static_cast<int>(m_flow.values.values.size());
        for (int value = 0; value < count; ++value)
            m_flow.nodes.push_back(nodeOf(value));
        markWidenings();
        markConstants();
        markWords();
        for (int value = 0; value < count; ++value)
            splitWord(value);
        link();
        markFloats();
        return std::move(m_flow);
    }

private:
    [[nodiscard]] const ptx::Instruction& instructionOf(int node) const {
        return m_function.instructions[m_flow.nodes[node].instruction];
    }

    [[nodiscard]] Flow::Input inputOf(int instruction, const ptx::Operand& operand) const {
        const std::vector<std::uint32_t>& reads = m_steps[instruction].use.reads;
        const auto position = std::ranges::find(reads, operand.index) - reads.begin();
        if (operand.kind == OperandKind::Register && position < std::ssize(reads))
            return {m_flow.values.read[instruction][position]};
        return {.constant = constantOf(operand)};
    }

    /// Whether it is in a header that a patch carries, where bit operations only move halves about.
    [[nodiscard]] bool shufflesHalves(const ptx::Instruction& instruction) const {
        const auto file =
            instruction.origin ? m_module.files.find(m_module.origins[*instruction.origin].file) : m_module.files.end();
        return file != m_module.files.end() && file->second.find("leeway_") != std::string::npos &&
               instruction.is({"and", "or", "xor", "shl", "shr", "prmt"});
    }

    [[nodiscard]] Flow::Node nodeOf(int index) const {
        const ptx::Values::Value& value = m_flow.values.values[index];
        const ptx::Type type = m_function.registers[value.reg].type;
        Flow::Node node{.instruction = value.at, .bits = type == ptx::Type::Pred ? 0 : ptx::bitsOf(type)};
        node.isFloat = ptx::isFloat(type);
        if (value.isJoin) {
            node.op = Op::Join;
            for (const int joined : value.joined)
                node.inputs.push_back({joined});
            return node;
        }
        const ptx::Instruction& instruction = m_function.instructions[value.at];
        node.op = opOf(instruction);
        for (const ptx::Operand& operand : std::span(instruction.operands).subspan(1))
            for (const ptx::Operand& part : operand.elements.empty() ? std::span(&operand, 1) : operand.elements)
                node.inputs.push_back(inputOf(value.at, part));
        const std::vector<ptx::Type> types = instruction.types();
        node.isFloat |= node.bits > 0 && !types.empty() && ptx::isFloat(types.front());
        const bool isMove = instruction.mnemonic() == "mov";
        if (node.bits == 32 && node.inputs.size() == 2 && (isMove || node.op == Op::Copy)) {
            node.op = Op::Word;
            if (!isMove)
                std::swap(node.inputs[0], node.inputs[1]);
        } else if (isMove && node.inputs.size() == 1 && node.inputs[0].constant) {
            node.op = Op::Constant;
            node.constant = node.inputs[0].constant;
        } else if ((isMove && node.bits == 16) || shufflesHalves(instruction)) {
            node.op = Op::Copy;
            node.inputs.resize(std::min<std::size_t>(node.inputs.size(), instruction.has("b32") ? 2 : 1));
            if (instruction.mnemonic() == "xor")
                node.inputs.resize(1);
        } else if (node.op == Op::Load && instruction.has("param") && isKernelParameter(instruction.operands[1])) {
            node.op = Op::Parameter;
        }
        return node;
    }

    [[nodiscard]] bool isKernelParameter(const ptx::Operand& address) const {
        return !address.elements.empty() && address.elements[0].kind == OperandKind::Variable &&
               std::ranges::count(m_function.parameters, address.elements[0].index, &ptx::Operand::index) > 0;
    }

    /// A bf16 becomes a float by a shift.
    void markWidenings() {
        for (Flow::Node& node : m_flow.nodes)
            if (node.op == Op::Multiply && node.bits == 32 && node.inputs[1].constant == 16 &&
                node.inputs[0].node != undefined && m_function.instructions[node.instruction].mnemonic() == "shl") {
                const Flow::Node& widened = m_flow.nodes[node.inputs[0].node];
                if (widened.op == Op::Copy && m_function.instructions[widened.instruction].opcode == "cvt.u32.u16") {
                    node.op = Op::Copy;
                    node.inputs.resize(1);
                }
            }
    }

    void markConstants() {
        for (Flow::Node& node : m_flow.nodes)
            for (Flow::Input& input : node.inputs)
                if (input.node != undefined)
                    input.constant = m_flow.nodes[m_flow.originOf(input.node)].constant;
    }

    /// A word stays one through copies and joins of the whole.
    void markWords() {
        for (bool changed = true; changed;) {
            changed = false;
            for (int i = 0; i < std::ssize(m_flow.nodes); ++i) {
                const Flow::Node& node = m_flow.nodes[i];
                const bool takesWord = std::ranges::any_of(
                    node.inputs, [&](const Flow::Input& input) { return m_words.contains(input.node); });
                if (node.op == Op::Word || (node.passesOn() && node.bits == 32 && takesWord && !halfTakenBy(i)))
                    changed |= m_words.insert(i).second;
            }
        }
        for (const int word : m_words)
            for (int& half : m_halves[word]) {
                half = static_cast<int>(m_flow.nodes.size());
                const Flow::Node& whole = m_flow.nodes[word];
                m_flow.nodes.push_back({whole.op == Op::Join ? Op::Join : Op::Copy, whole.instruction, 16});
            }
    }

    /// The half that a copy takes of a word, unless it takes the whole.
    [[nodiscard]] std::optional<int> halfTakenBy(int index) const {
        const Flow::Node& node = m_flow.nodes[index];
        if (node.op != Op::Copy)
            return {};
        const ptx::Instruction& instruction = instructionOf(index);
        if (const ptx::Operand& result = instruction.operands[0]; result.elements.size() == 2)
            return result.elements[1].kind == OperandKind::Register &&
                   result.elements[1].index == m_flow.values.values[index].reg;
        if (instruction.mnemonic() == "and")
            return (instruction.operands[2].value & 1) == 0;
        if (instruction.is({"shl", "shr", "cvt"}))
            return instruction.mnemonic() == "shr";
        return {};
    }

    void splitWord(int index) {
        Flow::Node& node = m_flow.nodes[index];
        const auto halfOf = [&](Flow::Input input, int half) {
            return m_words.contains(input.node) ? Flow::Input{m_halves.at(input.node)[half]} : input;
        };
        if (m_words.contains(index)) {
            node.halves = m_halves.at(index);
            for (const int half : {0, 1})
                for (int i = 0; i < std::ssize(node.inputs); ++i)
                    if (node.op != Op::Word || i == half)
                        m_flow.nodes[node.halves[half]].inputs.push_back(halfOf(node.inputs[i], half));
            node.op = Op::Word;
        } else if (const auto half = halfTakenBy(index); half && !node.inputs.empty()) {
            node.inputs = {halfOf(node.inputs.front(), *half)};
        }
    }

    void link() {
        for (int i = 0; i < std::ssize(m_flow.nodes); ++i)
            for (const Flow::Input& input : m_flow.nodes[i].inputs)
                if (m_flow.nodes[i].passesOn() && input.node != undefined)
                    m_flow.nodes[input.node].passedTo.push_back(i);
        for (int i = 0; i < std::ssize(m_flow.values.values); ++i) {
            Flow::Node& node = m_flow.nodes[i];
            for (const int read : m_flow.values.values[i].reads) {
                const std::vector<int>& results = m_flow.values.written[read];
                if (results.empty() ||
                    (!m_flow.nodes[results[0]].passesOn() && m_flow.nodes[results[0]].op != Op::Word))
                    node.usedAt.push_back(read);
            }
            if (node.op == Op::Word)
                for (const int half : node.halves)
                    m_flow.nodes[half].usedAt = node.usedAt;
        }
    }

    /// Newer compilers, and all of them for halves, keep floats in untyped registers, so the uses have to tell.
    void markFloats() {
        for (Flow::Node& node : m_flow.nodes)
            for (const int use : node.usedAt) {
                const ptx::Instruction& user = m_function.instructions[use];
                const std::vector<ptx::Type> types = user.types();
                node.isFloat |= node.bits > 0 && !types.empty() && ptx::isFloat(types.back()) &&
                                std::ranges::count(user.operands, OperandKind::Address, &ptx::Operand::kind) == 0;
            }
        for (bool changed = true; changed;) {
            changed = false;
            const auto share = [&](Flow::Node& one, Flow::Node& other) {
                changed |= one.isFloat != other.isFloat;
                one.isFloat = other.isFloat = one.isFloat || other.isFloat;
            };
            for (Flow::Node& node : m_flow.nodes) {
                for (const int next : node.op == Op::Constant ? std::span<int>() : node.passedTo)
                    share(node, m_flow.nodes[next]);
                for (const int half : node.op == Op::Word ? node.halves : std::span<int>())
                    share(node, m_flow.nodes[half]);
            }
        }
    }

    const ptx::Module& m_module;
    const ptx::Function& m_function;
    std::vector<ptx::Step> m_steps;
    std::set<int> m_words;
    std::map<int, std::array<int, 2>> m_halves;
    Flow m_flow;
};

} // namespace

int Flow::originOf(int node) const {
    // The count ends a ring of copies, which a value that no path has written can make.
    for (int left = 64; left > 0 && nodes[node].op == Op::Copy && !nodes[node].inputs.empty() &&
                        nodes[node].inputs.front().node != undefined;
         --left)
        node = nodes[node].inputs.front().node;
    return node;
}

Flow findFlow(const ptx::Module& module, const ptx::Function& function, const std::string& kernel,
              const SourceModel& source, const Statements& statements) {
    Flow flow = FlowBuilder(module, function).build();
    std::vector<std::string> files;
    std::ranges::transform(source.files, std::back_inserter(files), &SourceFile::name);
    for (const ptx::Instruction& instruction : function.instructions) {
        std::vector<int>& chain = flow.statements.emplace_back();
        for (const Location& place : flow.places.emplace_back(module.sourceOf(instruction, files)))
            if (const std::optional<int> statement = statements.at(place))
                chain.push_back(*statement);
    }
    for (Flow::Node& node : flow.nodes)
        if (node.op == Op::Parameter) {
            const std::uint32_t variable = function.instructions[node.instruction].operands[1].elements[0].index;
            const auto position = std::ranges::find(function.parameters, variable, &ptx::Operand::index);
            node.parameter = statements.parameterOf(kernel, position - function.parameters.begin());
            if (node.parameter)
                flow.parameters.insert(*node.parameter);
        }
    return flow;
}

} // namespace leeway::registers
