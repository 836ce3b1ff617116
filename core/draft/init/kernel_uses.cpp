#include "core/draft/init/kernel_uses.h"

#include "core/source/indices.h"

#include <algorithm>
#include <numeric>

namespace leeway::draft {

namespace {

using NodeKind = Syntax::Kind;
using Storage = Syntax::Name::Storage;

/// `min(a, b) - i` gives a guard for each of the two.
void addGuard(const Polynomial& guard, Guards& guards) {
    for (const Atom& atom : varyingIn(guard)) {
        const std::int64_t slope = guard.slope(atom).value_or(0).constant().value_or(0);
        if ((atom.text == "min" && slope > 0) || (atom.text == "max" && slope < 0)) {
            for (const Polynomial& operand : atom.operands)
                addGuard(guard.with(atom, operand), guards);
            return;
        }
    }
    if (!guard.constant() && std::ranges::find(guards, guard) == guards.end())
        guards.push_back(guard);
}

std::int64_t grainOf(const Polynomial& polynomial, std::int64_t grain) {
    for (const Polynomial::Term& term : polynomial.terms())
        grain = std::gcd(grain, term.coefficient == INT64_MIN ? 1 : term.coefficient);
    return grain;
}

/// Walks a kernel and the helpers that it calls, with the guards that hold at each node.
class UseFinder {
public:
    UseFinder(const Syntax& syntax, const std::map<Atom, Polynomial>& inputs) : m_syntax(syntax), m_inputs(inputs) {}

    KernelUses find() {
        const Syntax::Instance& kernel = m_syntax.instances[m_syntax.kernels.front()];
        walk(kernel.body, {});
        for (const NameId parameter : kernel.parameters)
            if (m_syntax.names[parameter].uses.empty())
                m_uses.unread.insert({.kind = Atom::Kind::Name, .name = parameter});
        return std::move(m_uses);
    }

private:
    static constexpr std::size_t mostNodes = 200'000;
    static constexpr std::size_t deepestCall = 8;

    Polynomial value(NodeId id) {
        return mapAtoms(valueOf(m_syntax, id), [&](const Atom& atom) { return meaningOf(atom); });
    }

    [[nodiscard]] const Polynomial* given(const Atom& atom) const {
        if (const auto passed = atom.name ? m_passed.find(*atom.name) : m_passed.end();
            passed != m_passed.end() && atom.text.empty())
            return &passed->second;
        const auto input = m_inputs.find(atom);
        return input == m_inputs.end() ? nullptr : &input->second;
    }

    Polynomial meaningOf(const Atom& atom) {
        if (atom.kind == Atom::Kind::Name || atom.kind == Atom::Kind::BuiltIn) {
            const Polynomial* known = given(atom);
            return known ? *known : Polynomial(atom);
        }
        if (!atom.name) {
            noteLoad(atom);
            return atom;
        }
        const Syntax::Name& name = m_syntax.names[*atom.name];
        if (!name.instance)
            return meaningOf({.kind = Atom::Kind::Name, .name = atom.name});
        // One atom stands for a variable that changes, so that a guard and an index speak of the same thing.
        const Atom changing = atom.kind == Atom::Kind::Counter ? atom : Atom{.name = atom.name};
        if (m_uses.starts.emplace(changing, 0).second)
            m_uses.starts[changing] = firstValueOf(*atom.name);
        if (!name.type.isPointer())
            return changing;
        m_lostPointer = true;
        return m_uses.starts[changing];
    }

    Polynomial firstValueOf(NameId id) {
        const Syntax::Name& name = m_syntax.names[id];
        if (!name.declaration)
            return meaningOf({.kind = Atom::Kind::Name, .name = id});
        if (!m_syntax[*name.declaration].children.empty())
            return value(*name.declaration + 1);
        for (const NodeId use : name.uses)
            if (const Syntax::Node& parent = m_syntax[*m_syntax[use].parent];
                m_syntax[use].access == Syntax::Access::Write && parent.children.size() == 2)
                return value(parent.children.back());
        return 0;
    }

    void noteLoad(const Atom& atom) {
        NodeId place = atom.node;
        if (!m_syntax[place].type.isInteger() || m_uses.loads.contains(atom))
            return;
        std::string field;
        const auto isInArrayMember = [&](NodeId id) {
            return m_syntax[id].kind == NodeKind::Subscript && m_syntax[id + 1].kind == NodeKind::Member &&
                   m_syntax[id + 1].type.isArray();
        };
        for (; m_syntax[place].kind == NodeKind::Member || isInArrayMember(place); ++place)
            if (m_syntax[place].kind == NodeKind::Member)
                field.insert(0, m_syntax[place].text + (field.empty() ? "" : "."));
        const Syntax::Node& node = m_syntax[place];
        const bool isLoad = node.kind == NodeKind::Subscript || (node.kind == NodeKind::Unary && node.text == "*") ||
                            (node.kind == NodeKind::Call && node.text.starts_with("__ld"));
        if (!isLoad && !node.type.isPointer())
            return;
        const bool wasLost = m_lostPointer;
        if (const std::optional<Atom> root = rootOf(value(isLoad ? place + 1 : place)))
            m_uses.loads[atom] = {*root, field};
        m_lostPointer = wasLost;
    }

    [[nodiscard]] std::optional<Atom> rootOf(const Polynomial& address) const {
        for (const auto& [factors, coefficient] : address.terms()) {
            if (coefficient != 1 || factors.size() != 1 || factors[0].kind != Atom::Kind::Name || !factors[0].name)
                continue;
            const Syntax::Type& type = m_syntax.names[*factors[0].name].type;
            if (type.isPointer() || type.isArray() || !factors[0].text.empty())
                return factors[0];
        }
        return std::nullopt;
    }

    [[nodiscard]] bool leaves(NodeId id) const {
        const Syntax::Node& node = m_syntax[id];
        return node.kind == NodeKind::Return || node.kind == NodeKind::Jump ||
               (node.kind == NodeKind::Block && !node.children.empty() && leaves(node.children.back()));
    }

    Guards under(NodeId condition, bool holds, Guards guards) {
        if (m_syntax[condition].kind != NodeKind::Empty)
            addGuards(value(condition), holds, guards);
        m_uses.guards.insert(guards.begin(), guards.end());
        return guards;
    }

    void walk(NodeId id, const Guards& guards) {
        const Syntax::Node& node = m_syntax[id];
        if (++m_nodes > mostNodes)
            return;
        ++(m_loop ? m_uses.loops[*m_loop].nodes : m_uses.nodes);
        const std::vector<NodeId>& children = node.children;
        if (node.kind == NodeKind::Block)
            return walkBlock(node, guards);
        if (node.kind == NodeKind::Loop)
            return walkLoop(id, guards);
        if (node.kind == NodeKind::If || node.kind == NodeKind::Conditional ||
            (node.kind == NodeKind::Binary && (node.text == "&&" || node.text == "||"))) {
            walk(children[0], guards);
            const std::optional<std::int64_t> known = m_syntax[children[0]].integer;
            for (std::size_t arm = 1; arm < children.size(); ++arm)
                if (const bool holds = arm == 1 && node.text != "||"; !known || (*known != 0) == holds)
                    walk(children[arm], under(children[0], holds, guards));
            return;
        }
        for (const NodeId child : children)
            walk(child, guards);
        if (node.kind == NodeKind::BuiltIn)
            m_uses.builtIns.insert(node.text);
        else if (node.kind == NodeKind::Call)
            walkCall(node, guards);
        else if (!node.type.isArray() || node.kind == NodeKind::Member)
            notePlace(id, guards);
        if (node.kind == NodeKind::Subscript)
            noteTile(node);
    }

    void walkBlock(const Syntax::Node& block, Guards guards) {
        for (const NodeId statement : block.children) {
            walk(statement, guards);
            if (const Syntax::Node& node = m_syntax[statement]; node.kind == NodeKind::If && leaves(node.children[1]))
                guards = under(node.children[0], false, std::move(guards));
        }
    }

    void walkLoop(NodeId id, const Guards& outside) {
        const std::vector<NodeId>& parts = m_syntax[id].children;
        walk(parts[0], outside);
        KernelUses::Loop loop{.parent = m_loop, .guards = outside};
        Guards inside = m_syntax[id].text == "do" ? outside : under(parts[1], true, outside);
        for (const NodeId part : m_syntax.within(parts[2]))
            if (m_syntax[part].kind == NodeKind::Assign && m_syntax[part + 1].name)
                addCounter(id, part, loop, inside);
        m_uses.guards.insert(inside.begin(), inside.end());
        m_uses.loops.push_back(std::move(loop));
        const std::optional<std::size_t> outer = std::exchange(m_loop, m_uses.loops.size() - 1);
        walk(parts[1], outside);
        walk(parts[3], inside);
        m_loop = outer;
    }

    void addCounter(NodeId loopId, NodeId advance, KernelUses::Loop& loop, Guards& inside) {
        const Syntax::Node& node = m_syntax[advance];
        const NameId name = *m_syntax[advance + 1].name;
        const Atom counter{.kind = Atom::Kind::Counter, .name = name, .node = loopId};
        std::optional<Polynomial> start;
        for (const NodeId part : m_syntax.within(m_syntax[loopId].children[0])) {
            const Syntax::Node& set = m_syntax[part];
            if (!set.children.empty() && ((set.kind == NodeKind::Declare && set.name == name) ||
                                          (set.text == "=" && m_syntax[part + 1].name == name)))
                start = value(set.children.back());
        }
        m_uses.starts[counter] = start ? *start : firstValueOf(name);
        const Polynomial first = m_uses.starts[counter];
        Polynomial step = node.children.size() == 2 ? value(node.children.back()) : 1;
        step = node.text == "=" ? step - counter : step;
        const bool descends = node.text.starts_with('-') || node.text == ">>=" || node.text == "/=" ||
                              (node.text == "=" && numberOf(step, {}) < 0);
        const bool isLinear = node.text.starts_with('+') || node.text.starts_with('-');
        for (Polynomial& guard : inside) {
            if (guard.slope(counter) != Polynomial(descends ? 1 : -1) || !isLinear)
                continue;
            const Polynomial length = guard.with(counter, first) + 1;
            loop.length = loop.length ? operate("min", {*loop.length, length}) : length;
            loop.step = step;
            noteRange(first, guard);
            // The counter takes only multiples of this, and sizes are drafted as multiples too.
            const std::int64_t grain = descends ? 1 : std::max<std::int64_t>(1, grainOf(step, grainOf(first, 0)));
            if (const Polynomial last = guard + counter; isFixed(last))
                guard = guard - (last.constant() ? *last.constant() % grain : grain - 1);
        }
        addGuard(descends ? first - counter : counter - first, inside);
    }

    void noteRange(const Polynomial& first, const Polynomial& guard) {
        for (const Atom& low : varyingIn(first))
            for (const Atom& high : varyingIn(guard))
                if (m_uses.loads.contains(low) && m_uses.loads.contains(high) && low != high &&
                    m_uses.loads[low] == m_uses.loads[high])
                    m_uses.rangeStarts.insert(m_uses.loads[low]);
    }

    void walkCall(const Syntax::Node& call, const Guards& guards) {
        if (call.callee) {
            const Syntax::Instance& helper = m_syntax.instances[*call.callee];
            if (m_calls.size() == deepestCall || !m_calls.insert(*call.callee).second)
                return;
            const std::size_t skipped = helper.isMethod ? 1 : 0;
            for (std::size_t i = 0; i < helper.parameters.size() && i + skipped < call.children.size(); ++i)
                m_passed[helper.parameters[i]] = value(call.children[i + skipped]);
            std::erase_if(m_uses.starts, [&](const auto& each) {
                return m_syntax.names[*each.first.name].instance == call.callee &&
                       m_syntax.names[*each.first.name].type.isPointer();
            });
            walk(helper.body, guards);
            m_calls.erase(*call.callee);
        } else if (call.text.starts_with("tex") && !call.children.empty()) {
            if (const Polynomial texture = valueOf(m_syntax, call.children.front()); texture.atom())
                m_uses.textures[*texture.atom()] = {call.type.scalar, call.type.lanes,
                                                    call.text.ends_with("fetch")    ? 0U
                                                    : call.text.starts_with("tex3") ? 3U
                                                    : call.text.starts_with("tex2") ? 2U
                                                                                    : 1U};
        } else {
            const bool isAtomic = call.text.starts_with("atomic");
            const bool reads = call.text.starts_with("__ld") || call.text.starts_with("load");
            for (const NodeId argument : call.children)
                if (const Syntax::Type& type = m_syntax[argument].type; type.isPointer() || type.isArray())
                    touch(argument, std::nullopt,
                          {.bytes = type.pointeeBytes,
                           .reads = reads,
                           .writes = !reads,
                           .isFollowed = isAtomic || call.text.starts_with("__"),
                           .guards = guards});
        }
    }

    void notePlace(NodeId id, const Guards& guards) {
        const Syntax::Node& node = m_syntax[id];
        const bool isPlace = node.kind == NodeKind::Subscript || (node.kind == NodeKind::Unary && node.text == "*") ||
                             (node.kind == NodeKind::Member && m_syntax[id + 1].type.isPointer());
        if (!isPlace)
            return;
        NodeId used = id;
        while (m_syntax[used].access == Syntax::Access::None && m_syntax[used].parent &&
               (m_syntax[*m_syntax[used].parent].kind == NodeKind::Member ||
                m_syntax[*m_syntax[used].parent].kind == NodeKind::Subscript))
            used = *m_syntax[used].parent;
        // Whatever is given an address is seen by itself.
        const Syntax::Access access = m_syntax[used].access;
        const bool isBound = access == Syntax::Access::Escape && m_syntax[*m_syntax[used].parent].text != "&";
        const bool updates = access == Syntax::Access::Update || isBound;
        touch(id + 1, node.kind == NodeKind::Subscript ? std::optional(node.children[1]) : std::nullopt,
              {.bytes = m_syntax[id + 1].type.pointeeBytes,
               .reads = access == Syntax::Access::Read || updates,
               .writes = access == Syntax::Access::Write || updates,
               .guards = guards});
    }

    void touch(NodeId pointer, std::optional<NodeId> index, KernelUses::Touch touch) {
        const Syntax::Type& type = m_syntax[pointer].type;
        m_lostPointer = false;
        const Polynomial address = value(pointer) + (index ? value(*index) * type.pointeeBytes : 0);
        const std::optional<Atom> root = rootOf(address);
        if (!root)
            return;
        touch.root = *root;
        touch.offsetBytes = address - *root;
        touch.isFollowed &= !m_lostPointer;
        if (type.kind == Syntax::Type::Kind::Number || type.kind == Syntax::Type::Kind::Vector)
            touch.type = type.scalar;
        if (std::ranges::find(m_uses.touches, touch) == m_uses.touches.end())
            m_uses.touches.push_back(std::move(touch));
    }

    void noteTile(const Syntax::Node& element) {
        const Syntax::Type& array = m_syntax[element.children[0]].type;
        if (!array.isArray())
            return;
        const std::optional<Atom> root = rootOf(value(element.children[0]));
        if (!root || m_syntax.names[*root->name].storage != Storage::Shared)
            return;
        const Polynomial index = value(element.children[1]);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            std::int64_t& extent = m_uses.tileExtents[axis];
            if (index == Atom::builtIn(std::string("threadIdx.") + "xyz"[axis]) && array.extents.front() > 0)
                extent = std::min<std::int64_t>(extent == 0 ? INT64_MAX : extent, array.extents.front());
        }
    }

    const Syntax& m_syntax;
    const std::map<Atom, Polynomial>& m_inputs;
    KernelUses m_uses;
    std::map<NameId, Polynomial> m_passed;
    std::set<InstanceId> m_calls;
    std::optional<std::size_t> m_loop;
    std::size_t m_nodes = 0;
    bool m_lostPointer = false;
};

} // namespace

void addGuards(const Polynomial& condition, bool holds, Guards& guards) {
    const Atom* test = condition.atom();
    if (!test || test->kind != Atom::Kind::Operation)
        return;
    const std::string& text = test->text;
    const Polynomial excess = test->operands.front() - test->operands.back();
    if (text == "!") {
        addGuards(test->operands.front(), !holds, guards);
    } else if (text == (holds ? "&&" : "||")) {
        for (const Polynomial& operand : test->operands)
            addGuards(operand, holds, guards);
    } else if (text == (holds ? "==" : "!=")) {
        addGuard(excess, guards);
        addGuard(excess * -1, guards);
    } else if (text.starts_with('<') || text.starts_with('>')) {
        const bool isStrict = text.ends_with('=') != holds;
        addGuard(excess * (text.starts_with('>') == holds ? 1 : -1) - (isStrict ? 1 : 0), guards);
    }
}

KernelUses findUses(const Syntax& syntax, const std::map<Atom, Polynomial>& inputs) {
    return UseFinder(syntax, inputs).find();
}

} // namespace leeway::draft
