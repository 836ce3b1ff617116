#include "gpu-backends/emulator/jit/plan/stretches.h"

#include "gpu-backends/emulator/jit/plan/spans.h"

#include <algorithm>

namespace leeway::emulator::jit {
namespace {

using Role = Node::Role;

/// LLVM's time grows faster than the length of straight code.
constexpr std::size_t mostNodes = 2000;

/// Follows ops for as long as they can be one compiled stretch.
class StretchPlanner {
public:
    StretchPlanner(std::span<Content> held, const VariableSet& spared, Contents& contents, Trust trust)
        : m_held(held), m_spared(spared), m_contents(contents), m_algebra(m_graph, trust),
          m_spans(m_graph, m_algebra, contents.program.localBytes) {}

    /// Whether it has become part of the stretch.
    bool take(std::uint32_t index) {
        const Op& op = m_contents.program.ops[index];
        if (m_graph.size() > mostNodes)
            return false;
        switch (op.kind) {
        case Op::Kind::Formula: calculate(op); return true;
        case Op::Kind::Parameter: write(op.slots[0], parameterAt(op.immediate, typeAt(op.slots[0]))); return true;
        case Op::Kind::Load:
        case Op::Kind::Store: return transfer(op, addressOf(index));
        default: return false;
        }
    }

    void finish(Stretch& stretch, const VariableSet& live) {
        for (const auto& [variable, effect] : m_written) {
            const Value& value = m_values.at(m_contents.liveness.variables()[variable].offset);
            if (!live[variable])
                m_graph.cancel(effect);
            const bool isPattern = !value.varies && !m_spared[variable];
            m_held[variable] =
                isPattern ? m_contents.of(Pattern::of(widthOf(value.type), value.zeros, value.offsets)) : varying;
            if (isPattern && live[variable])
                stretch.after.push_back({m_contents.liveness.variables()[variable].offset, m_held[variable], variable});
        }
        stretch.nodes = m_graph.neededNodes();
        stretch.tables = m_graph.tables();
        stretch.spans = m_spans.all();
    }

private:
    [[nodiscard]] Number typeAt(std::uint32_t offset) const {
        return m_contents.program.slotAt(offset).wide ? Number::I64 : Number::I32;
    }

    /// What a slot holds at the stretch's start.
    Value original(std::uint32_t offset) {
        const std::optional<std::uint32_t> variable = m_contents.liveness.variableAt(offset);
        const Content content = variable ? m_held[*variable] : m_contents.ofConstant(offset);
        const Number type = typeAt(offset);
        const NodeId node =
            m_graph.add({.role = Role::Read, .type = type, .varies = content >= varying, .bits = offset});
        if (content >= varying)
            return m_algebra.valueOf(node);
        const Pattern& pattern = m_contents.patterns()[content];
        if (pattern.zeros == pattern.width)
            return Value::known(type, pattern.offsets);
        return {type, m_algebra.rootPlus(m_algebra.valueOf(node), -pattern.offsets[0]), false, pattern.zeros,
                pattern.offsets};
    }

    /// What the active lanes hold now.
    const Value& read(std::uint32_t offset) {
        const auto known = m_values.find(offset);
        return known != m_values.end() ? known->second : m_values[offset] = original(offset);
    }

    void write(std::uint32_t offset, const Value& value) {
        const std::uint32_t variable = *m_contents.liveness.variableAt(offset);
        const bool varies = value.varies || m_spared[variable];
        NodeId node = varies ? m_algebra.lanesOf(value) : m_algebra.firstLaneOf(value);
        if (m_spared[variable]) {
            const NodeId old = m_algebra.lanesOf(original(offset));
            const NodeId active = m_graph.add({.role = Role::Active, .type = Number::Bool, .varies = true});
            node = m_graph.apply(Primitive::Pick, value.type, active, node, old);
        }
        if (const auto earlier = m_written.find(variable); earlier != m_written.end())
            m_graph.cancel(earlier->second);
        m_written[variable] = m_graph.add({.role = Role::Write,
                                           .type = value.type,
                                           .varies = varies,
                                           .operands = {node, noNode, noNode},
                                           .bits = offset});
        m_values[offset] = value;
    }

    void calculate(const Op& op) {
        std::vector<const Value*> inputs;
        forEachSlot(op, op.reads, [&](std::uint32_t offset) { inputs.push_back(&read(offset)); });
        write(op.slots[0], m_algebra.apply(*op.formula, inputs));
    }

    Value parameterAt(std::uint64_t offset, Number type) {
        const auto words = std::span(m_contents.specialisation.parameters).subspan(offset / 4, widthOf(type) / 32);
        if (std::ranges::count(words, std::optional<std::uint32_t>()) == 0)
            return Value::known(type, *words[0] | (words.size() > 1 ? std::uint64_t{*words[1]} << 32 : 0));
        return m_algebra.valueOf(m_graph.add({.role = Role::Parameter, .type = type, .bits = offset}));
    }

    /// As a pattern, if it is one or has been seen to be one.
    Value addressOf(std::uint32_t index) {
        const Value& address = read(m_contents.program.ops[index].slots[0]);
        const auto seen = m_contents.lessons.habits.find(index);
        if (!address.varies || seen == m_contents.lessons.habits.end() || m_algebra.trust() < Trust::Habits)
            return address;
        const Habit& habit = seen->second;
        Value pattern = m_algebra.assumeDistances(address.node, habit.distances);
        if (const auto earlier = m_habitual.find(habit.after.value_or(index)); earlier != m_habitual.end())
            pattern = m_algebra.assumeGap(pattern, earlier->second, habit.gap);
        return m_habitual[index] = pattern;
    }

    bool transfer(const Op& op, const Value& address) {
        if (address.varies || !Spans::canCompile(op, address))
            return false;
        const bool isStore = op.kind == Op::Kind::Store;
        const auto elements = std::span(op.slots).subspan(1, op.count);
        // Where lanes store different values to one place, the last active one wins.
        const bool isPrivate = op.space == ptx::Space::Local && m_contents.program.localBytes > 0;
        if (isStore && address.isUniform() && !isPrivate &&
            !std::ranges::all_of(elements, [&](std::uint32_t offset) { return read(offset).isUniform(); }))
            return false;
        std::optional<Spans::Placed> placed = m_spans.place(op, address);
        if (!placed)
            return false;
        for (const std::uint32_t offset : elements) {
            const NodeId node =
                m_graph.add({.role = isStore ? Role::Store : Role::Load,
                             .type = typeAt(offset),
                             .varies = !isUniform(placed->distances),
                             .bytes = op.elementBytes,
                             .operands = {placed->locate, isStore ? m_algebra.lanesOf(read(offset)) : noNode, noNode},
                             .bits = m_graph.tableOf(placed->distances)});
            if (!isStore)
                write(offset, m_algebra.valueOf(node));
            for (std::uint64_t& distance : placed->distances)
                distance += op.elementBytes;
        }
        return true;
    }

    std::span<Content> m_held;
    const VariableSet& m_spared;
    Contents& m_contents;
    Graph m_graph;
    Algebra m_algebra;
    Spans m_spans;
    std::map<std::uint32_t, Value> m_values;   ///< By offset.
    std::map<std::uint32_t, NodeId> m_written; ///< By variable.
    std::map<std::uint32_t, Value> m_habitual; ///< Addresses, by op.
};

/// Adds an op to an interpreted stretch, with those that it has the host round in another direction.
void interpret(Stretch& stretch, std::span<Content> held, const VariableSet& spared, const Contents& contents) {
    bool isDirected = false;
    do {
        const Op& op = contents.program.ops[stretch.endOp++];
        isDirected = op.kind == Op::Kind::Rounding ? op.immediate != 0 : isDirected;
        if (op.kind == Op::Kind::Load || op.kind == Op::Kind::Store)
            if (const auto address = contents.liveness.variableAt(op.slots[0]))
                stretch.hasIrregularAccess |= held[*address] == varying;
        VariableSet needed;
        VariableSet written;
        const auto into = [&](VariableSet& set) {
            return [&](std::uint32_t offset) {
                if (const auto variable = contents.liveness.variableAt(offset))
                    set.set(*variable);
            };
        };
        forEachSlot(op, op.reads, into(needed));
        forEachSlot(op, op.writes, into(written));
        for (const PatternSlot& slot : contents.patternsAmong(needed | (written & spared), held))
            if (std::ranges::count(stretch.before, slot.offset, &PatternSlot::offset) == 0)
                stretch.before.push_back(slot);
        for (std::size_t variable = 0; variable < held.size(); ++variable)
            held[variable] = written[variable] ? varying : held[variable];
    } while (isDirected);
}

} // namespace

std::vector<Stretch> planStretches(std::uint32_t segment, std::vector<Content>& held, const VariableSet& spared,
                                   Contents& contents) {
    const Segment& whole = contents.program.segments[segment];
    const auto liveAt = [&](std::uint32_t op) {
        return spared | (op == whole.endOp ? contents.liveness.atEndOf(segment) : contents.liveness.beforeOp(op));
    };
    std::vector<Stretch> stretches;
    for (std::uint32_t at = whole.firstOp; at < whole.endOp; at = stretches.back().endOp) {
        Stretch stretch{segment, at, at};
        StretchPlanner planner(held, spared, contents, contents.lessons.trust[segment]);
        while (stretch.endOp < whole.endOp && planner.take(stretch.endOp))
            ++stretch.endOp;
        if (stretch.endOp > at) {
            stretch.before = contents.patternsAmong(liveAt(at), held);
            planner.finish(stretch, liveAt(stretch.endOp));
            stretches.push_back(std::move(stretch));
            continue;
        }
        if (stretches.empty() || !stretches.back().isInterpreted)
            stretches.push_back({segment, at, at, true});
        interpret(stretches.back(), held, spared, contents);
    }
    return stretches;
}

} // namespace leeway::emulator::jit
