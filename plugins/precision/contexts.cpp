#include "plugins/precision/contexts.h"

#include "core/source/arithmetic.h"

#include <algorithm>

namespace leeway {

namespace {

using Kind = Syntax::Kind;

/// Whether an assignment is made only for its effect.
bool isUnused(NodeId id, const Syntax& syntax) {
    const NodeId user = userOf(syntax, id);
    const Syntax::Node& node = syntax[user];
    if (node.kind == Kind::Binary && node.text == ",")
        return node.children.front() == id || isUnused(user, syntax);
    return node.kind == Kind::Block || node.kind == Kind::Label || node.kind == Kind::If || node.kind == Kind::Loop;
}

bool returnsNamedType(NodeId id, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    for (std::optional<NodeId> outer = id; outer; outer = syntax[*outer].parent)
        if (syntax[*outer].kind == Kind::Lambda)
            return false;
    const Function& function = source.functions[syntax.instances[syntax[id].instance].function];
    return !function.declarations.empty() && !isDeclaredWith("auto", function, source);
}

bool hasNamedType(const Syntax::Name& name, const SourceModel& source) {
    if (!name.variable || name.isReference || source.variables[*name.variable].obstacle)
        return false;
    const Declaration& declaration = source.declarations[source.variables[*name.variable].declaration];
    return source.textOf(declaration.type).find("auto") == std::string_view::npos;
}

bool isPlainUse(NodeId use, const Syntax& syntax) {
    while (syntax[use].type.isArray() && syntax[*syntax[use].parent].kind == Kind::Subscript)
        use = *syntax[use].parent;
    const Syntax::Node& place = syntax[use];
    return isReal(place.type) && place.span && place.access != Syntax::Access::Escape &&
           syntax[userOf(syntax, use)].kind != Kind::Asm &&
           (place.spelling == Syntax::Spelling::Plain || place.access == Syntax::Access::Read);
}

/// Braces refuse to narrow what is not a constant.
bool hasComputedList(const Syntax::Name& name, const Syntax& syntax) {
    return name.declaration && std::ranges::any_of(syntax.within(*name.declaration), [&](NodeId id) {
               return syntax[id].type.is(ScalarType::F64) && !syntax[id].number && syntax[id].kind != Kind::Literal &&
                      syntax[*syntax[id].parent].kind == Kind::List;
           });
}

} // namespace

bool takesAnyReal(NodeId id, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    const Syntax::Node& parent = syntax[*syntax[id].parent];
    const Syntax::Node& user = syntax[userOf(syntax, id)];
    if ((syntax[id].kind == Kind::Assign && isUnused(id, syntax)) ||
        (parent.isImplicit && parent.type.isPlain(Syntax::Type::Kind::Bool)))
        return true;
    switch (user.kind) {
    case Kind::Assign: return user.text == "=" && (isReal(user.type) || user.type.isInteger());
    case Kind::Cast: return isReal(user.type) || user.type.isInteger();
    case Kind::Call:
        return (user.isLibrary && user.text.starts_with("make_")) ||
               (parent.isImplicit && (parent.type.is(ScalarType::F32) || parent.type.isInteger()));
    case Kind::Declare: return parent.isImplicit || hasNamedType(syntax.names[*user.name], source);
    case Kind::List: return user.type.isArray() || user.type.kind == Syntax::Type::Kind::Vector;
    case Kind::Return: return parent.isImplicit || returnsNamedType(id, source);
    default: return false;
    }
}

bool canBePlainFloat(VariableId id, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    const Variable& variable = source.variables[id];
    if (variable.type != ScalarType::F64 || variable.element != Variable::Element::Number || variable.parent ||
        variable.storage == Variable::Storage::DynamicShared || !variable.tiedTo.empty() ||
        !variable.passedTo.empty() || !variable.loans.empty())
        return false;
    std::size_t instances = 0;
    for (const Syntax::Name& name : syntax.names) {
        if (name.variable != id)
            continue;
        ++instances;
        if (hasComputedList(name, syntax) ||
            !std::ranges::all_of(name.uses, [&](NodeId use) { return isPlainUse(use, syntax); }))
            return false;
    }
    // An instance of its template in which it is an integer does not list it.
    return instances == bodiesOf(syntax, variable.function).size();
}

std::optional<VariableId> variableOf(NodeId place, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    std::string_view member;
    for (; syntax[place].kind == Kind::Subscript || syntax[place].kind == Kind::Member;
         place = syntax[place].children.front())
        if (syntax[place].kind == Kind::Member)
            member = syntax[place].text;
    const auto id = syntax[place].name ? syntax.names[*syntax[place].name].variable : std::nullopt;
    if (!id || member.empty())
        return id;
    const std::vector<Variable::Field>& fields = source.variables[*id].fields;
    const auto field = std::ranges::find(fields, member, &Variable::Field::name);
    return field == fields.end() ? std::nullopt : field->member;
}

bool isDeclaredWith(std::string_view word, const Function& function, const SourceModel& source) {
    return std::ranges::any_of(function.declarations, [&](const Function::Declaration& declaration) {
        const Span before{declaration.whole.file, declaration.whole.begin, declaration.name.begin};
        return source.textOf(before).find(word) != std::string_view::npos;
    });
}

} // namespace leeway
