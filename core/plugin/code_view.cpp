#include "core/plugin/code_view.h"

#include "core/source/arithmetic.h"
#include "core/technique/technique.h"

#include <algorithm>
#include <functional>

namespace leeway {

namespace {

plugin::Type viewOf(const Syntax::Type& type) {
    using enum plugin::Type;
    if (type.isPlain(Syntax::Type::Kind::Void))
        return Void;
    if (type.isPlain(Syntax::Type::Kind::Bool))
        return Bool;
    constexpr std::array inOrderOfScalarType{F64, F32, F16, BF16, I8, U8, I16, U16, I32, U32, I64, U64};
    return type.isPlain(Syntax::Type::Kind::Number) ? inOrderOfScalarType.at(static_cast<std::size_t>(type.scalar))
                                                    : Other;
}

plugin::Node::Kind viewOf(Syntax::Kind kind) {
    using From = Syntax::Kind;
    using enum plugin::Node::Kind;
    switch (kind) {
    case From::Empty: return Empty;
    case From::Block: return Block;
    case From::Declarations: return Declarations;
    case From::Declare: return Declare;
    case From::If: return If;
    case From::Loop: return plugin::Node::Kind::Loop;
    case From::Return: return Return;
    case From::Jump: return Jump;
    case From::Literal: return Literal;
    case From::Name: return Name;
    case From::BuiltIn: return BuiltIn;
    case From::Unary: return Unary;
    case From::Binary: return Binary;
    case From::Assign: return Assign;
    case From::Conditional: return Conditional;
    case From::Cast: return Cast;
    case From::Subscript: return Subscript;
    case From::Member: return Member;
    case From::Call: return Call;
    default: return Other;
    }
}

plugin::Node::Access viewOf(Syntax::Access access) {
    using To = plugin::Node::Access;
    switch (access) {
    case Syntax::Access::Read: return To::Read;
    case Syntax::Access::Write: return To::Write;
    case Syntax::Access::Update: return To::Update;
    case Syntax::Access::Escape: return To::Escape;
    case Syntax::Access::None: break;
    }
    return To::None;
}

plugin::Variable::Storage viewOf(Syntax::Name::Storage storage) {
    using From = Syntax::Name::Storage;
    using To = plugin::Variable::Storage;
    switch (storage) {
    case From::Parameter: return To::Parameter;
    case From::Shared: return To::Shared;
    case From::Global: return To::Global;
    case From::Constant: return To::Constant;
    case From::Local: break;
    }
    return To::Local;
}

/// The inner syntax has text on more kinds, which is no part of the interface.
bool hasText(plugin::Node::Kind kind) {
    using enum plugin::Node::Kind;
    constexpr std::array kinds{plugin::Node::Kind::Loop, Jump, BuiltIn, Unary, Binary, Assign, Member, Call};
    return std::ranges::count(kinds, kind) > 0;
}

bool standsFor(const Syntax::Node& node, const Site& site, const SourceModel& source) {
    switch (site.kind) {
    case SiteKind::Variable:
    case SiteKind::Array: return node.name && source.syntax->names[*node.name].variable == site.node;
    case SiteKind::Loop: return node.loop == site.node;
    case SiteKind::Barrier:
    case SiteKind::Call:
        return node.where == source.operations[site.node].where &&
               (node.kind == Syntax::Kind::Call || node.text == "/" || node.text == "/=");
    default: return !node.parent;
    }
}

} // namespace

std::optional<plugin::Site::Kind> pluginKindOf(SiteKind kind) {
    using To = plugin::Site::Kind;
    switch (kind) {
    case SiteKind::Variable:
    case SiteKind::Array: return To::Variable;
    case SiteKind::Loop: return To::Loop;
    case SiteKind::Barrier: return To::Barrier;
    case SiteKind::Call: return To::Call;
    case SiteKind::Kernel: return To::Kernel;
    case SiteKind::Helper: return To::Helper;
    case SiteKind::Buffer:
    case SiteKind::Literal: break;
    }
    return std::nullopt;
}

CodeView::CodeView(const SourceModel& source)
    : m_syntax(source.syntax), m_files(source.files), m_functions(m_syntax->instances.size()),
      m_nodes(m_syntax->nodes.size()) {
    for (const Syntax::Name& name : m_syntax->names)
        m_variables.push_back({name.text, viewOf(name.type), viewOf(name.storage), name.isReference});
    for (NodeId id = 0; id < m_nodes.size(); ++id)
        m_nodes[id] = convert(m_syntax->nodes[id]);
    for (InstanceId id = 0; id < m_functions.size(); ++id) {
        const Syntax::Instance& instance = m_syntax->instances[id];
        const Function& function = source.functions[instance.function];
        plugin::Function& view = m_functions[id];
        view = {.name = function.name,
                .isKernel = function.kernel.has_value(),
                .result = viewOf(instance.result),
                .body = &m_nodes[instance.body]};
        for (const NameId parameter : instance.parameters)
            view.parameters.push_back(&m_variables[parameter]);
        const std::optional<Span>& body = m_syntax->nodes[instance.body].span;
        for (const Function::Declaration& declaration : function.declarations)
            if (body && declaration.whole.contains(*body))
                view.head = textOf({body->file, declaration.whole.begin, body->begin});
    }
}

plugin::Node CodeView::convert(const Syntax::Node& node) const {
    const plugin::Node::Kind kind = viewOf(node.kind);
    plugin::Node view{.kind = kind,
                      .text = hasText(kind) ? node.text : "",
                      .type = viewOf(node.type),
                      .parent = node.parent ? &m_nodes[*node.parent] : nullptr,
                      .access = viewOf(node.access),
                      .constant = node.number,
                      .variable = node.name ? &m_variables[*node.name] : nullptr,
                      .callee = node.callee ? &m_functions[*node.callee] : nullptr,
                      .callsLibrary = node.isLibrary,
                      .isPostfix = node.isPostfix,
                      .line = node.where.line};
    for (const NodeId child : node.children)
        view.children.push_back(&m_nodes[child]);
    if (node.integer && isConstant(node))
        view.constant = node.type.is(ScalarType::U64) ? static_cast<double>(static_cast<std::uint64_t>(*node.integer))
                                                      : static_cast<double>(*node.integer);
    if (node.span && node.spelling != Syntax::Spelling::Argument)
        view.code = textOf(*node.span);
    return view;
}

std::string_view CodeView::textOf(Span span) const {
    return std::string_view(m_files[span.file].text).substr(span.begin, span.end - span.begin);
}

std::optional<plugin::Site> CodeView::siteOf(const Site& site, const SourceModel& source) const {
    const std::optional<plugin::Site::Kind> kind = pluginKindOf(site.kind);
    if (!kind)
        return std::nullopt;
    plugin::Site view{.kind = *kind, .id = site.id};
    for (InstanceId id = 0; id < m_functions.size(); ++id) {
        if (m_syntax->instances[id].function != functionOf(site, source))
            continue;
        view.functions.push_back(&m_functions[id]);
        for (const NodeId node : m_syntax->within(m_syntax->instances[id].body))
            if (standsFor(m_syntax->nodes[node], site, source))
                view.nodes.push_back(&m_nodes[node]);
    }
    return view.nodes.empty() ? std::nullopt : std::optional(std::move(view));
}

std::optional<NodeId> CodeView::idOf(const plugin::Node* node) const {
    const std::less<const plugin::Node*> isBefore;
    if (isBefore(node, m_nodes.data()) || !isBefore(node, m_nodes.data() + m_nodes.size()))
        return std::nullopt;
    return static_cast<NodeId>(node - m_nodes.data());
}

} // namespace leeway
