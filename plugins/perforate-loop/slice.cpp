#include "plugins/perforate-loop/slice.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::looping {

namespace {

using Kind = Syntax::Kind;
using Access = Syntax::Access;

bool quote(const Syntax::Node& node, Code& code) {
    if (node.kind == Kind::Empty)
        return true;
    if (!node.span || node.spelling == Syntax::Spelling::Argument)
        return false;
    code += *node.span;
    return true;
}

} // namespace

std::optional<Code> loopAround(const Syntax& syntax, NodeId loop, const Code& statements) {
    const Syntax::Node& node = syntax[loop];
    const Code body = "{" + statements + " }";
    Code code = node.text == "do" ? "do " + body + " while (" : Code(node.text + " (");
    if (node.text == "for") {
        if (!quote(syntax[node.children[0]], code))
            return std::nullopt;
        code += syntax[node.children[0]].kind == Kind::Declarations ? " " : "; ";
    }
    if (node.text == "range" || !quote(syntax[node.children[1]], code))
        return std::nullopt;
    if (node.text == "for") {
        code += "; ";
        if (!quote(syntax[node.children[2]], code))
            return std::nullopt;
    }
    return code + (node.text == "do" ? ");" : ") " + body);
}

Slice::Slice(const Syntax& syntax, NodeId loop)
    : m_syntax(&syntax), m_loop(loop), m_body(syntax[loop].children[3]), m_written(syntax, loop) {}

void Slice::fail(NodeId node, std::string reason) {
    if (!m_obstacle)
        m_obstacle = {(*m_syntax)[node].where, std::move(reason)};
}

std::optional<NodeId> Slice::targetOf(NodeId jump) const {
    const Syntax& syntax = *m_syntax;
    const bool breaks = syntax[jump].text == "break";
    const bool isLocal = breaks || syntax[jump].text == "continue";
    for (NodeId id = jump; id != m_loop;) {
        id = *syntax[id].parent;
        const Kind kind = syntax[id].kind;
        if (kind == Kind::Lambda || (isLocal && kind == Kind::Loop) || (breaks && kind == Kind::Switch))
            return id;
    }
    return std::nullopt;
}

std::vector<NodeId> Slice::exits() const {
    const Syntax& syntax = *m_syntax;
    std::vector<NodeId> found;
    for (const NodeId id : syntax.within(m_body))
        if ((syntax[id].kind == Kind::Return || (syntax[id].kind == Kind::Jump && syntax[id].text != "continue")) &&
            targetOf(id).value_or(m_loop) == m_loop)
            found.push_back(id);
    return found;
}

bool Slice::isOnWayOut(NodeId node) const {
    const Syntax& syntax = *m_syntax;
    return std::ranges::any_of(exits(), [&](NodeId exit) {
        const NodeId branch = *syntax[exit].parent;
        return syntax.holds(exit, node) ||
               (branch != m_body && syntax[branch].kind == Kind::Block && syntax.holds(branch, node));
    });
}

std::vector<NodeId> Slice::changesOf(NameId variable, NodeId code) const {
    const Syntax& syntax = *m_syntax;
    std::vector<NodeId> changes;
    for (NodeId place : syntax.names[variable].uses) {
        if (!syntax.holds(code, place))
            continue;
        while (syntax[place].access == Access::None && syntax[place].parent == place - 1)
            --place;
        if (syntax[place].access > Access::Read && localOf(syntax, place) == variable)
            changes.push_back(*syntax[place].parent);
    }
    return changes;
}

void Slice::addInputsOf(NodeId expression) {
    const Syntax& syntax = *m_syntax;
    for (const NodeId id : syntax.within(expression)) {
        const Syntax::Node& node = syntax[id];
        if (m_written.isReadBy(id))
            fail(id, fmt::format("'{}' can change while it runs", syntax[rootOf(syntax, id).node].text));
        const bool namesStaticMember =
            syntax[*node.parent].kind == Kind::Other && syntax[*node.parent].integer && !syntax.holds(m_body, id);
        if (node.kind == Kind::Name && !namesStaticMember)
            addVariable(*node.name);
    }
}

void Slice::addVariable(NameId variable) {
    const Syntax& syntax = *m_syntax;
    const Syntax::Name& name = syntax.names[variable];
    if (m_obstacle || m_variables.contains(variable))
        return;
    const bool isDeclaredInside = name.declaration && syntax.holds(m_body, *name.declaration);
    const std::vector<NodeId> changes = changesOf(variable, m_body);
    for (const NodeId change : changesOf(variable, syntax.instances[syntax[m_loop].instance].body)) {
        // A function that is lent the variable before the loop is taken not to keep it.
        const NodeId user = syntax[change].text == "&" ? *syntax[change].parent : change;
        bool isHidden = syntax[change].kind != Kind::Assign && !name.type.isArray() &&
                        (syntax[user].kind != Kind::Call || syntax.holds(m_body, change));
        for (NodeId id = change; !syntax.holds(id, m_loop); id = *syntax[id].parent)
            isHidden |= syntax[id].kind == Kind::Lambda;
        if (isHidden)
            return fail(change, fmt::format("'{}' may be changed by another name", name.text));
    }
    if (!isDeclaredInside && changes.empty())
        return;
    m_variables.insert(variable);
    if (isDeclaredInside && name.storage != Syntax::Name::Storage::Local)
        return fail(*name.declaration, fmt::format("'{}' cannot be declared twice", name.text));
    if (isDeclaredInside)
        addExpression(*syntax[*name.declaration].parent);
    for (const NodeId change : changes) {
        if (syntax[change].kind != Kind::Assign)
            fail(change, fmt::format("'{}' may be changed by another name", name.text));
        else if (!isOnWayOut(change))
            addExpression(change);
    }
}

void Slice::addExit(NodeId exit) {
    const Syntax& syntax = *m_syntax;
    const NodeId branch = *syntax[exit].parent;
    addExpression(branch != m_body && syntax[branch].kind == Kind::Block ? branch : exit);
}

void Slice::addExpression(NodeId expression) {
    const Syntax& syntax = *m_syntax;
    if (m_obstacle || !m_nodes.insert(expression).second)
        return;
    for (const NodeId id : syntax.within(expression)) {
        const Syntax::Node& node = syntax[id];
        m_nodes.insert(id);
        if (node.kind == Kind::Call && hasOutsideEffect(syntax, id))
            fail(id, fmt::format("'{}' does more than give a value", node.text));
        else if (hasOutsideEffect(syntax, id))
            fail(id, "the same statement does other work");
        else if (node.kind == Kind::Lambda || node.kind == Kind::Label || node.text == "goto")
            fail(id, "a label or a lambda is in the way");
    }
    addInputsOf(expression);
    addControlOf(expression);
    addJumpsBefore(expression);
}

void Slice::addControlOf(NodeId node) {
    const Syntax& syntax = *m_syntax;
    for (NodeId inner = node; inner != m_body; inner = *syntax[inner].parent) {
        const NodeId id = *syntax[inner].parent;
        const Syntax::Node& outer = syntax[id];
        if (outer.shortCircuits() && inner != outer.children[0]) {
            addExpression(id);
        } else if (outer.kind == Kind::If && inner != outer.children[0]) {
            m_nodes.insert(id);
            addExpression(outer.children[0]);
        } else if (outer.kind == Kind::Loop && m_nodes.insert(id).second) {
            for (const NodeId part : std::span(outer.children).first(3))
                addExpression(part);
            for (const NodeId jump : syntax.within(id))
                if (syntax[jump].kind == Kind::Jump && targetOf(jump) == id)
                    addExpression(jump);
            for (const NodeId exit : exits())
                if (syntax.holds(id, exit))
                    addExit(exit);
        } else if (outer.kind == Kind::Switch || outer.kind == Kind::Label || outer.kind == Kind::Lambda) {
            fail(id, "a switch, a label or a lambda is in the way");
        }
    }
}

void Slice::addJumpsBefore(NodeId node) {
    const Syntax& syntax = *m_syntax;
    for (const NodeId id : syntax.within(m_body)) {
        if (syntax[id].kind == Kind::Label && syntax[id].text == "label")
            fail(id, "a label or a lambda is in the way");
        if (id < node && syntax[id].kind == Kind::Jump && syntax[id].text == "continue" && targetOf(id) == m_loop)
            addExpression(id);
    }
}

bool Slice::leavesWorkIn(NodeId code) const {
    const Syntax& syntax = *m_syntax;
    return std::ranges::any_of(syntax.within(code), [&](NodeId id) {
        if (m_nodes.contains(id))
            return false;
        const auto local = syntax[id].kind == Kind::Assign ? localOf(syntax, id + 1) : std::nullopt;
        return local ? !syntax.holds(m_loop, syntax.names[*local].declaration.value_or(m_loop - 1))
                     : hasOutsideEffect(syntax, id) || syntax[id].kind == Kind::Return;
    });
}

bool Slice::hasPartIn(NodeId node) const {
    const auto first = m_nodes.lower_bound(node);
    return first != m_nodes.end() && m_syntax->holds(node, *first);
}

bool Slice::write(NodeId statement, Code& code) const {
    const Syntax& syntax = *m_syntax;
    const Syntax::Node& node = syntax[statement];
    const auto writeChildren = [&](Code& to) {
        return std::ranges::all_of(node.children, [&](NodeId child) { return write(child, to); });
    };
    const auto writeBlock = [&](NodeId part) {
        if (syntax[part].kind == Kind::Block && hasPartIn(part))
            return write(part, code);
        const bool isWritten = write(part, code += " {");
        code += " }";
        return isWritten;
    };
    // The name of a type may be needed by what follows.
    if (node.kind == Kind::Declarations && (node.children.empty() || m_nodes.contains(statement)))
        return quote(node, code += " ");
    if (!hasPartIn(statement) || node.kind == Kind::Empty)
        return true;
    if (node.kind == Kind::Block) {
        const bool isWritten = writeChildren(code += " {");
        code += " }";
        return isWritten;
    }
    if (!m_nodes.contains(statement))
        return writeChildren(code);
    if (node.kind == Kind::If) {
        code += " if (";
        if (!quote(syntax[node.children[0]], code))
            return false;
        code += ")";
        if (!writeBlock(node.children[1]))
            return false;
        code += hasPartIn(node.children[2]) ? " else" : "";
        return !hasPartIn(node.children[2]) || writeBlock(node.children[2]);
    }
    if (node.kind == Kind::Loop) {
        const auto inside = codeOf(syntax.statementsIn(node.children[3]));
        const auto loop = inside ? loopAround(syntax, statement, *inside) : std::nullopt;
        code += " " + loop.value_or("");
        return loop.has_value();
    }
    const bool isQuoted = quote(node, code += " ");
    code += ";";
    return isQuoted;
}

std::optional<Code> Slice::codeOf(std::span<const NodeId> statements) const {
    Code code;
    if (m_nodes.empty() || std::ranges::all_of(statements, [&](NodeId id) { return write(id, code); }))
        return code;
    return std::nullopt;
}

} // namespace leeway::looping
