#include "core/explore/registers/statements.h"

#include <algorithm>
#include <cctype>
#include <deque>

namespace leeway::registers {
namespace {

using Kind = Syntax::Kind;
using Storage = Syntax::Name::Storage;

constexpr std::size_t longestText = 72;

bool holdsStatements(const Syntax::Node& node) {
    return node.kind == Kind::Block || node.kind == Kind::If || node.kind == Kind::Loop || node.kind == Kind::Switch ||
           node.kind == Kind::Label;
}

/// The arguments of a call to one of the user's functions, each with its parameter.
std::vector<std::pair<NodeId, NameId>> argumentsOf(const Syntax& syntax, const Syntax::Node& call) {
    std::vector<std::pair<NodeId, NameId>> arguments;
    if (call.kind != Kind::Call || !call.callee)
        return arguments;
    const Syntax::Instance& callee = syntax.instances[*call.callee];
    for (std::size_t i = 0; i < callee.parameters.size() && i + callee.isMethod < call.children.size(); ++i)
        arguments.emplace_back(call.children[i + callee.isMethod], callee.parameters[i]);
    return arguments;
}

/// What a pointer such as `&x` or `a + 4` points into.
NodeId pointeeOf(const Syntax& syntax, NodeId pointer) {
    const Syntax::Node& node = syntax[pointer];
    const bool wraps = node.kind == Kind::Cast || (node.kind == Kind::Unary && node.text == "&") ||
                       (node.kind == Kind::Binary && node.type.isPointer());
    return wraps && !node.children.empty() ? pointeeOf(syntax, node.children.front()) : pointer;
}

} // namespace

Statements::Statements(const SourceModel& source, std::span<const Site> sites) : m_source(source), m_sites(sites) {
    if (!source.syntax)
        return;
    for (const SourceFile& file : source.files) {
        std::vector<std::uint32_t>& starts = m_lineStarts.emplace_back(1, 0);
        for (std::uint32_t at = 0; at < file.text.size(); ++at)
            if (file.text[at] == '\n')
                starts.push_back(at + 1);
    }
    std::map<std::pair<Location, std::string>, Local> declared;
    for (const Syntax::Name& name : syntax().names)
        m_locals.push_back(declared.try_emplace({name.where, name.text}, m_locals.size()).first->second);
    findAliases();
    std::set<Span> seen;
    for (NodeId id = 0; id < syntax().nodes.size(); ++id) {
        const Syntax::Node& node = syntax()[id];
        if (node.parent && holdsStatements(syntax()[*node.parent]) && node.span && node.kind != Kind::Empty &&
            (node.kind != Kind::Block || node.spelling == Syntax::Spelling::Macro) &&
            node.spelling != Syntax::Spelling::Argument && !syntax().instances[node.instance].isOutside &&
            seen.insert(*node.outer).second)
            addStatement(id);
    }
    for (const Local constant : std::set(m_constants))
        for (const auto& [local, copies] : reachOf(constant, {}))
            m_constants.insert(local);
}

/// A pointer or a reference that is given a local stands for it. One alias can make another, so this repeats.
void Statements::findAliases() {
    const auto bind = [&](NameId id, NodeId value) {
        const Syntax::Name& name = syntax().names[id];
        const NodeId pointee = pointeeOf(syntax(), value);
        const std::optional<Local> local = localOf(pointee);
        const bool isAlias = name.isReference || (name.type.isPointer() && local &&
                                                  (!syntax()[pointee].type.isPointer() || m_aliases.contains(*local)));
        return local && isAlias && m_aliases.insert(m_locals[id]).second;
    };
    for (bool changed = true; changed;) {
        changed = false;
        for (const Syntax::Node& node : syntax().nodes) {
            if (node.kind == Kind::Declare && node.name && !node.children.empty())
                changed |= bind(*node.name, node.children.front());
            for (const auto& [argument, parameter] : argumentsOf(syntax(), node))
                changed |= bind(parameter, argument);
        }
    }
}

/// An `if` has the effects of its branches, which the compiler gives its line when it computes both.
void Statements::addStatement(NodeId id) {
    const Syntax::Node& node = syntax()[id];
    const FileId file = node.outer->file;
    // A loop's text starts at a pragma before it.
    const int first =
        node.kind == Kind::Loop && node.loop ? m_source.loops[*node.loop].where.line : lineOf(file, node.outer->begin);
    const auto [entry, isNew] = m_startingOn.try_emplace({file, first}, m_statements.size());
    if (isNew)
        m_statements.push_back({.function = syntax().instances[node.instance].function});
    for (int line = first + 1; line <= lineOf(file, node.outer->end); ++line)
        m_goingOn[{file, line}] = entry->second;
    Statement& statement = m_statements[entry->second];
    statement.hasIf |= node.kind == Kind::If;
    if (statement.nodes.empty() || !syntax().holds(statement.nodes.back(), id))
        statement.nodes.push_back(id);
    const bool hasBody = (node.kind == Kind::Loop && node.loop) || node.kind == Kind::Switch;
    for (const NodeId inner : syntax().within(id))
        if (!hasBody || !syntax().holds(node.children.back(), inner))
            addEffects(inner, entry->second);
}

int Statements::lineOf(FileId file, std::uint32_t offset) const {
    return static_cast<int>(std::ranges::upper_bound(m_lineStarts[file], offset) - m_lineStarts[file].begin());
}

void Statements::addEffects(NodeId id, int statement) {
    const Syntax::Node& node = syntax()[id];
    if (node.kind == Kind::Name && node.name) {
        NodeId place = id;
        while (syntax()[place].access == Syntax::Access::None && syntax()[place].parent &&
               localOf(*syntax()[place].parent) == m_locals[*node.name])
            place = *syntax()[place].parent;
        if (syntax()[place].access != Syntax::Access::Write)
            m_statements[statement].reads.insert(m_locals[*node.name]);
    } else if (node.kind == Kind::Declare && node.name && !node.children.empty()) {
        const Local target = m_locals[*node.name];
        m_writes[target].insert(id);
        addAssignment(target, node.children.front(), statement);
        if (const auto local = localOf(pointeeOf(syntax(), node.children.front())); local && m_aliases.contains(target))
            m_copies.insert({{target, {*local}}, {*local, {target}}});
    } else if (node.kind == Kind::Return && !node.children.empty()) {
        addAssignment(resultOf(node.instance), node.children.front(), statement);
    } else if (const auto target = node.kind == Kind::Assign ? localOf(node.children.front()) : std::nullopt) {
        m_writes[*target].insert(id);
        if (node.text == "=")
            addAssignment(*target, node.children.back(), statement);
        else
            m_statements[statement].assignments.push_back({*target, id});
    } else if (node.kind == Kind::Call) {
        addArguments(node, statement);
    }
}

void Statements::addAssignment(Local target, NodeId value, int statement) {
    const Syntax::Node& node = syntax()[value];
    const bool keepsValue =
        node.kind == Kind::Cast && node.type.isFloat() == syntax()[node.children.front()].type.isFloat();
    if (node.number || node.integer || (node.kind == Kind::List && node.children.empty())) {
        m_constants.insert(target);
    } else if (keepsValue || node.kind == Kind::List || (node.kind == Kind::Call && node.text.starts_with("make_"))) {
        for (const NodeId part : node.children)
            addAssignment(target, part, statement);
    } else if (const auto from = localOf(node.kind == Kind::Assign ? node.children.front() : value)) {
        m_copies.insert({*from, {target}});
    } else if (node.kind == Kind::Assign && node.text == "=") {
        addAssignment(target, node.children.back(), statement);
    } else if (node.kind == Kind::Call && node.callee) {
        m_copies.insert({resultOf(*node.callee), {target, statement}});
    } else {
        m_statements[statement].assignments.push_back({target, value});
    }
}

void Statements::addArguments(const Syntax::Node& call, int statement) {
    for (const auto& [argument, name] : argumentsOf(syntax(), call)) {
        const Local parameter = m_locals[name];
        if (!m_aliases.contains(parameter)) {
            m_writes[parameter].insert(syntax().instances[*call.callee].body);
            addAssignment(parameter, argument, statement);
        } else if (const auto local = localOf(pointeeOf(syntax(), argument))) {
            m_copies.insert({parameter, {*local, statement}});
            m_writes[*local].insert(argument);
        }
    }
}

Local Statements::resultOf(InstanceId instance) const {
    return static_cast<Local>(syntax().names.size() + syntax().instances[instance].function);
}

std::optional<Local> Statements::localOf(NodeId place) const {
    const Syntax::Node& node = syntax()[place];
    if (node.kind == Kind::Name && node.name) {
        const Storage storage = syntax().names[*node.name].storage;
        return storage == Storage::Local || storage == Storage::Parameter ? std::optional(m_locals[*node.name])
                                                                          : std::nullopt;
    }
    const bool isPart =
        node.kind == Kind::Subscript || node.kind == Kind::Member || (node.kind == Kind::Unary && node.text == "*");
    if (!isPart || node.children.empty())
        return {};
    const std::optional<Local> whole = localOf(node.children.front());
    return whole && (!syntax()[node.children.front()].type.isPointer() || m_aliases.contains(*whole)) ? whole
                                                                                                      : std::nullopt;
}

std::optional<int> Statements::at(const Location& where) const {
    const auto file = std::ranges::find(m_source.files, where.file, &SourceFile::name) - m_source.files.begin();
    for (const auto* lines : {&m_startingOn, &m_goingOn})
        if (const auto found = lines->find({static_cast<FileId>(file), where.line}); found != lines->end())
            return found->second;
    return {};
}

Statements::Reach Statements::reachOf(Local from, std::span<const int> calls) const {
    Reach reach{{from, 0}};
    for (std::deque pending{from}; !pending.empty(); pending.pop_front()) {
        const auto [first, last] = m_copies.equal_range(pending.front());
        for (const auto& [source, copy] : std::ranges::subrange(first, last))
            if ((!copy.call || std::ranges::count(calls, *copy.call) > 0) &&
                reach.try_emplace(copy.to, reach[source] + 1).second)
                pending.push_back(copy.to);
    }
    return reach;
}

std::optional<Local> Statements::parameterOf(std::string_view kernel, std::size_t position) const {
    const std::size_t index = m_source.kernelIndexOf(kernel);
    if (!m_source.syntax || index >= syntax().kernels.size())
        return {};
    const std::vector<NameId>& parameters = syntax().instances[syntax().kernels[index]].parameters;
    return position < parameters.size() ? std::optional(m_locals[parameters[position]]) : std::nullopt;
}

bool Statements::canHold(Local local) const {
    return local < std::ssize(syntax().names) && !m_aliases.contains(local) && !syntax().names[local].isReference &&
           !syntax().names[local].text.empty();
}

bool Statements::varies(Local local) const {
    const auto writes = m_writes.find(local);
    const std::size_t given = syntax().names[local].storage == Storage::Parameter ? 1 : 0;
    return writes != m_writes.end() && (writes->second.size() + given > 1 || !isScalar(local));
}

bool Statements::isScalar(Local local) const {
    const Syntax::Type& type = syntax().names[local].type;
    return type.isPointer() || type.isPlain(Syntax::Type::Kind::Number);
}

Holder Statements::holderOf(Local local) const {
    const Syntax::Name& name = syntax().names[local];
    Holder holder{.name = name.text, .type = name.spelledType, .where = name.where};
    for (const Site& site : m_sites)
        if (site.isVariable() && site.node == name.variable) {
            holder.site = site.id;
            holder.type = site.type;
        }
    return holder;
}

/// A node's text, or that of the macro that it lies in; of a loop or an `if`, without a body on other lines.
std::optional<Span> Statements::headOf(NodeId id) const {
    while (!syntax()[id].span && syntax()[id].parent)
        id = *syntax()[id].parent;
    const Syntax::Node& node = syntax()[id];
    std::optional<Span> span = node.span;
    if (span && holdsStatements(node) && node.children.size() > 1 &&
        lineOf(span->file, span->begin) != lineOf(span->file, span->end))
        if (const auto body = syntax()[node.children[node.kind == Kind::If ? 1 : node.children.size() - 1]].outer)
            span->end = body->begin > span->begin && span->contains(*body) ? body->begin : span->end;
    return span;
}

std::string Statements::textOf(NodeId first, NodeId last) const {
    std::optional<Span> span = headOf(first);
    if (!span)
        return {};
    if (const auto end = headOf(last); end && end->file == span->file)
        span->end = std::max(span->end, end->end);
    std::string text;
    for (const char c : m_source.textOf(*span)) {
        const bool startsCharacter = (c & 0xC0) != 0x80;
        if (text.size() >= longestText && startsCharacter)
            return text + "…";
        if (!std::isspace(static_cast<unsigned char>(c)))
            text += c;
        else if (!text.ends_with(' '))
            text += ' ';
    }
    return text.substr(0, text.find_last_not_of(" ;") + 1);
}

} // namespace leeway::registers
