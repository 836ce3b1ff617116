#include "core/source/thread_walker.h"

#include "core/source/walked_arithmetic.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace leeway {

namespace {

using Kind = Syntax::Kind;
using Access = Syntax::Access;
using Node = Syntax::Node;
using Touch = LaunchTouches::Kind;
using Value = WalkedValue;

constexpr int deepestCall = 16;

enum class Flow { Next, Break, Continue, Return };

std::array<std::int64_t, 3> placeIn(const Dim3& extents, std::uint64_t flat) {
    return {static_cast<std::int64_t>(flat % extents.x), static_cast<std::int64_t>(flat / extents.x % extents.y),
            static_cast<std::int64_t>(flat / extents.x / extents.y)};
}

} // namespace

class ThreadWalker::Walk {
public:
    Walk(const Syntax& syntax, const Job& job, InstanceId kernel, const LaunchShape& shape,
         std::vector<Value> arguments)
        : m_syntax(syntax), m_kernel(syntax.instances[kernel]), m_shape(shape), m_arguments(std::move(arguments)),
          m_names(syntax.names.size()), m_matters(syntax.nodes.size()), m_reaches(syntax.nodes.size()) {
        for (NameId id = 0; id < syntax.names.size(); ++id)
            for (BufferIndex buffer = 0; !syntax.names[id].instance && buffer < job.buffers.size(); ++buffer)
                if (("::" + job.buffers[buffer].symbol).ends_with("::" + syntax.names[id].text))
                    m_names[id] = {0, buffer};
        for (auto id = static_cast<NodeId>(syntax.nodes.size()); id-- > 0;) {
            const Node& node = syntax[id];
            const bool isWay = node.kind == Kind::Name && (isInBuffer(*node.name) || node.type.isPointer() ||
                                                           node.type.kind == Syntax::Type::Kind::Other);
            m_reaches[id] |= isWay || node.callee.has_value();
            m_matters[id] |= m_reaches[id] || node.kind == Kind::Return || node.kind == Kind::Jump ||
                             (node.name && node.access > Access::Read && !node.type.isFloat()) ||
                             (node.kind == Kind::Declare && !node.type.isFloat());
            if (node.parent) {
                m_reaches[*node.parent] |= m_reaches[id];
                m_matters[*node.parent] |= m_matters[id];
            }
        }
    }

    bool run(std::uint64_t block, std::uint32_t thread, Limits limits, LaunchTouches& touches, std::size_t as) {
        m_blockIdx = placeIn(m_shape.grid, block);
        m_threadIdx = placeIn(m_shape.block, thread);
        m_limits = limits;
        m_touches = &touches;
        m_thread = as;
        m_steps = 0;
        for (std::size_t at = 0; at < std::min(m_arguments.size(), m_kernel.parameters.size()); ++at)
            m_names[m_kernel.parameters[at]] = m_arguments[at];
        execute(m_kernel.body);
        return m_steps <= limits.steps;
    }

    Doubts doubts;

private:
    /// Whether a name stands for a place that may be in a buffer. Its value is then that place's address.
    [[nodiscard]] bool isInBuffer(NameId id) const {
        const Syntax::Name& name = m_syntax.names[id];
        return name.isReference ? name.pointer.has_value() : !name.instance && m_names[id].buffer;
    }

    /// Loses what a statement may assign to. A pointer is taken to stay in its buffer.
    void forget(NodeId statement) {
        for (const NodeId id : m_syntax.within(statement))
            if (const Node& node = m_syntax[id]; node.name && node.access > Access::Read && !isInBuffer(*node.name))
                m_names[*node.name].number.reset();
        m_steps += m_syntax[statement].end - statement;
    }

    /// Runs what may or may not run.
    void perhaps(NodeId statement) {
        m_mayHaveReturned |= execute(statement) == Flow::Return;
        forget(statement);
    }

    Flow execute(NodeId id) {
        const Node& node = m_syntax[id];
        if (!m_matters[id])
            return Flow::Next;
        if (++m_steps > m_limits.steps)
            return Flow::Return;
        switch (node.kind) {
        case Kind::Block:
        case Kind::Declarations:
        case Kind::Label:
            for (const NodeId child : node.children)
                if (const Flow flow = execute(child); flow != Flow::Next)
                    return flow;
            return Flow::Next;
        case Kind::Declare:
            if (node.name)
                bind(*node.name, node.children.empty() ? Value{} : passed(*node.name, node.children.front()));
            return Flow::Next;
        case Kind::If:
            if (const std::optional<bool> truth = truthOf(value(node.children[0])))
                return execute(node.children[*truth ? 1 : 2]);
            perhaps(node.children[1]);
            perhaps(node.children[2]);
            return Flow::Next;
        case Kind::Loop: return loop(id);
        case Kind::Switch: return choose(node);
        case Kind::Return: m_result = node.children.empty() ? Value{} : value(node.children[0]); return Flow::Return;
        case Kind::Jump:
            return node.text == "break" ? Flow::Break : node.text == "goto" ? Flow::Return : Flow::Continue;
        default: value(id); return Flow::Next;
        }
    }

    Flow loop(NodeId id) {
        const Node& node = m_syntax[id];
        const auto [condition, step, body] = std::tuple(node.children[1], node.children[2], node.children[3]);
        execute(node.children[0]);
        // One that reaches no buffer, such as the sum over a tile, is not worth following.
        for (std::uint64_t trip = 0; m_reaches[id] && trip < m_limits.trips; ++trip) {
            const bool isUntested = (trip == 0 && node.text == "do") || m_syntax[condition].kind == Kind::Empty;
            const std::optional<bool> truth = node.text == "range" ? std::nullopt
                                              : isUntested         ? true
                                                                   : truthOf(value(condition));
            if (!truth) {
                forget(id);
                perhaps(body);
                break;
            }
            const Flow flow = *truth ? execute(body) : Flow::Break;
            if (flow == Flow::Break || flow == Flow::Return)
                return flow == Flow::Return ? flow : Flow::Next;
            execute(step);
        }
        forget(id);
        return Flow::Next;
    }

    Flow choose(const Node& node) {
        const Value chosen = value(node.children[0]);
        const std::vector<NodeId>& statements = m_syntax[node.children[1]].children;
        if (!chosen.number) {
            std::ranges::for_each(statements, [&](NodeId statement) { perhaps(statement); });
            return Flow::Next;
        }
        const auto findLabel = [&](std::string_view text) {
            return std::ranges::find_if(statements, [&](NodeId label) {
                for (; m_syntax[label].kind == Kind::Label; ++label)
                    if (m_syntax[label].text == text && (text == "default" || m_syntax[label].integer == chosen.number))
                        return true;
                return false;
            });
        };
        auto at = findLabel("case");
        for (at = at == statements.end() ? findLabel("default") : at; at != statements.end(); ++at)
            if (const Flow flow = execute(*at); flow != Flow::Next)
                return flow == Flow::Break ? Flow::Next : flow;
        return Flow::Next;
    }

    void bind(NameId name, Value given) {
        m_names[name] = m_syntax.names[name].isReference ? given : convertedTo(m_syntax.names[name].type, given);
    }

    /// A reference to anything but a buffer is followed as a copy.
    Value passed(NameId to, NodeId from) {
        if (m_syntax.names[to].isReference)
            if (const Value place = address(from); place.buffer || !m_syntax[from].name)
                return place.buffer || m_syntax[from].access != Access::None ? place : value(from);
        return value(from);
    }

    void touch(const Value& place, Touch kind, std::uint64_t bytes, const Node& node) {
        if (!place.buffer)
            return;
        if (place.number || kind == Touch::Atomic) {
            const std::int64_t begin = place.number.value_or(0);
            m_touches->add(m_thread, *place.buffer, kind, {begin, static_cast<std::int64_t>(begin + bytes)});
        } else if (const std::pair key(*place.buffer, kind != Touch::Read); !doubts.contains(key)) {
            doubts[key] = fmt::format("the index at {}:{} depends on data or on floating point", node.where.file,
                                      node.where.line);
        }
    }

    /// Without a buffer for any other place.
    Value address(NodeId id) {
        const Node& node = m_syntax[id];
        switch (node.kind) {
        case Kind::Name: return isInBuffer(*node.name) && m_names[*node.name].buffer ? m_names[*node.name] : Value{};
        case Kind::Subscript: {
            const Value base = value(node.children[0]);
            if (!base.buffer && !m_matters[node.children[1]])
                return {};
            return combined("+", base, m_syntax[node.children[0]].type, value(node.children[1]),
                            m_syntax[node.children[1]].type);
        }
        case Kind::Unary: return node.text == "*" ? value(node.children[0]) : Value{};
        // A member counts as the start of its struct, which is one element.
        case Kind::Member: return m_syntax[id + 1].type.isPointer() ? value(id + 1) : address(id + 1);
        default: return {};
        }
    }

    Value accessed(NodeId id) {
        const Node& node = m_syntax[id];
        if (node.kind == Kind::Member && node.access <= Access::Read)
            if (const Value* known = member(id))
                return *known;
        const Value place = address(id);
        if (node.type.isArray())
            return place;
        if (node.access == Access::Read || node.access == Access::Update)
            touch(place, Touch::Read, node.type.bytes, node);
        if (node.access == Access::Write || node.access == Access::Update)
            touch(place, Touch::Write, node.type.bytes, node);
        if (node.kind == Kind::Member && node.access > Access::Read && m_syntax[id + 1].name)
            m_names[*m_syntax[id + 1].name].members = nullptr;
        return {};
    }

    [[nodiscard]] const Value* member(NodeId id) const {
        const Node& node = m_syntax[id];
        if (node.kind != Kind::Member)
            return node.kind == Kind::Name ? &m_names[*node.name] : nullptr;
        const Value* whole = member(id + 1);
        if (!whole || !whole->members || !whole->members->contains(node.text))
            return nullptr;
        return &whole->members->at(node.text);
    }

    Value value(NodeId id) {
        const Node& node = m_syntax[id];
        ++m_steps;
        if (node.integer)
            return {node.integer};
        if (!m_matters[id] && node.type.isFloat())
            return {};
        switch (node.kind) {
        case Kind::Name:
            if (isInBuffer(*node.name) && m_names[*node.name].buffer)
                return accessed(id);
            return node.access == Access::Escape ? std::exchange(m_names[*node.name], {}) : m_names[*node.name];
        case Kind::BuiltIn: return builtIn(node.text);
        case Kind::Subscript:
        case Kind::Member: return accessed(id);
        case Kind::Cast: return convertedTo(node.type, value(id + 1));
        case Kind::Unary: return unary(id);
        case Kind::Binary: return binary(node);
        case Kind::Assign: return assign(node);
        case Kind::Conditional: {
            if (const std::optional<bool> truth = truthOf(value(node.children[0])))
                return value(node.children[*truth ? 1 : 2]);
            const Value first = value(node.children[1]);
            const Value second = value(node.children[2]);
            return {.buffer = first.buffer ? first.buffer : second.buffer};
        }
        case Kind::Call: return node.callee ? call(node) : libraryCall(node);
        case Kind::Lambda: forget(id); return {};
        default: return libraryCall(node);
        }
    }

    [[nodiscard]] Value builtIn(const std::string& text) const {
        if (text.size() < 2 || text[text.size() - 2] != '.')
            return text == "warpSize" ? Value{32} : Value{};
        const std::size_t axis = text.back() - 'x';
        if (text[text.size() - 3] == 'x')
            return {(text.front() == 't' ? m_threadIdx : m_blockIdx)[axis]};
        const Dim3& extents = text.front() == 'g' ? m_shape.grid : m_shape.block;
        return {std::array{extents.x, extents.y, extents.z}[axis]};
    }

    Value unary(NodeId id) {
        const Node& node = m_syntax[id];
        if (node.text == "*")
            return accessed(id);
        if (node.text == "&") {
            const Value place = address(id + 1);
            if (!place.buffer && m_syntax[id + 1].name)
                m_names[*m_syntax[id + 1].name] = {};
            return place;
        }
        const Value operand = value(id + 1);
        if (node.text == "!")
            return combined("==", {truthOf(operand)}, node.type, {0}, node.type);
        const Value from{node.text == "~" ? -1 : 0};
        return convertedTo(node.type, combined(node.text == "+" ? "+" : "-", from, node.type, operand, node.type));
    }

    Value binary(const Node& node) {
        const auto [first, second] = std::pair(node.children[0], node.children[1]);
        const Value left = value(first);
        if (node.text == "&&" || node.text == "||") {
            const bool decisive = node.text == "||";
            if (truthOf(left) == decisive)
                return {decisive};
            const std::optional<bool> right = truthOf(value(second));
            return truthOf(left) || right == decisive ? Value{right} : Value{};
        }
        const Value right = value(second);
        if (node.text == ",")
            return right;
        return convertedTo(node.type, combined(node.text, left, m_syntax[first].type, right, m_syntax[second].type));
    }

    Value assign(const Node& node) {
        const Node& place = m_syntax[node.children[0]];
        const bool counts = node.children.size() == 1;
        const Value given = counts ? Value{1} : value(node.children[1]);
        if (!place.name || (isInBuffer(*place.name) && m_names[*place.name].buffer)) {
            value(node.children[0]);
            return node.text == "=" ? given : Value{};
        }
        const Value before = m_names[*place.name];
        const std::string_view symbol = std::string_view(node.text).substr(0, node.text.size() - 1);
        const Value after = symbol.empty() ? given
                                           : combined(symbol, before, place.type, given,
                                                      counts ? Syntax::Type{} : m_syntax[node.children[1]].type);
        m_names[*place.name] = convertedTo(place.type, after);
        return node.isPostfix ? before : m_names[*place.name];
    }

    Value call(const Node& node) {
        const Syntax::Instance& helper = m_syntax.instances[*node.callee];
        const std::size_t skipped = helper.isMethod ? 1 : 0;
        if (m_depth == deepestCall || helper.parameters.size() + skipped != node.children.size())
            return libraryCall(node);
        std::vector<Value> arguments;
        arguments.reserve(helper.parameters.size());
        for (std::size_t at = 0; at < helper.parameters.size(); ++at)
            arguments.push_back(passed(helper.parameters[at], node.children[at + skipped]));
        for (std::size_t at = 0; at < arguments.size(); ++at)
            bind(helper.parameters[at], arguments[at]);
        const bool outer = std::exchange(m_mayHaveReturned, false);
        ++m_depth;
        const bool returned = execute(helper.body) == Flow::Return;
        --m_depth;
        if (std::exchange(m_mayHaveReturned, outer))
            m_result.number.reset();
        return returned ? m_result : Value{};
    }

    /// Also whatever else is not understood.
    Value libraryCall(const Node& node) {
        std::array<Value, 2> operands;
        for (std::size_t at = 0; at < node.children.size(); ++at) {
            const Node& child = m_syntax[node.children[at]];
            const Value operand = operands[std::min<std::size_t>(at, 1)] = value(node.children[at]);
            if (child.name && child.access > Access::Read && !isInBuffer(*child.name))
                m_names[*child.name] = {};
            if (!operand.buffer)
                continue;
            if (node.text.starts_with("atomic") || node.text.starts_with("__ld") || node.text.starts_with("__st"))
                touch(operand,
                      node.text[0] == 'a'   ? Touch::Atomic
                      : node.text[2] == 'l' ? Touch::Read
                                            : Touch::Write,
                      child.type.pointeeBytes, node);
            else if (const std::pair key(*operand.buffer, node.text.starts_with("store")); !doubts.contains(key))
                doubts[key] = fmt::format("its address is handed on at {}:{}", node.where.file, node.where.line);
        }
        if (node.kind != Kind::Call || !node.type.isInteger())
            return {};
        if (node.text == "abs")
            return combined("max", operands[0], node.type, combined("-", {0}, node.type, operands[0], node.type),
                            node.type);
        const std::string_view symbol = node.text.ends_with("mul24")                ? "*"
                                        : node.text == "min" || node.text == "umin" ? "min"
                                        : node.text == "max" || node.text == "umax" ? "max"
                                                                                    : "?";
        return convertedTo(node.type, combined(symbol, operands[0], node.type, operands[1], node.type));
    }

    const Syntax& m_syntax;
    const Syntax::Instance& m_kernel;
    LaunchShape m_shape;
    std::vector<Value> m_arguments;
    std::vector<Value> m_names;
    std::vector<std::uint8_t> m_matters; ///< For each node: it may reach a buffer, change an integer, or jump.
    std::vector<std::uint8_t> m_reaches; ///< The first of these.
    std::array<std::int64_t, 3> m_blockIdx{};
    std::array<std::int64_t, 3> m_threadIdx{};
    Limits m_limits;
    LaunchTouches* m_touches = nullptr;
    std::size_t m_thread = 0;
    std::uint64_t m_steps = 0;
    Value m_result;
    bool m_mayHaveReturned = false;
    int m_depth = 0;
};

ThreadWalker::ThreadWalker(const Syntax& syntax, const Job& job, InstanceId kernel, const LaunchShape& shape,
                           std::vector<WalkedValue> arguments)
    : m_walk(std::make_unique<Walk>(syntax, job, kernel, shape, std::move(arguments))) {}

ThreadWalker::~ThreadWalker() = default;

bool ThreadWalker::walk(std::uint64_t block, std::uint32_t thread, Limits limits, LaunchTouches& touches,
                        std::size_t as) {
    return m_walk->run(block, thread, limits, touches, as);
}

const ThreadWalker::Doubts& ThreadWalker::doubts() const {
    return m_walk->doubts;
}

void ThreadWalker::forgetDoubts() {
    m_walk->doubts.clear();
}

} // namespace leeway
