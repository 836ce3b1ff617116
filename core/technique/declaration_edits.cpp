#include "core/technique/declaration_edits.h"

#include <algorithm>
#include <set>

namespace leeway {

namespace {

void changeDeclarator(const Variable& variable, const Retype& retype, std::vector<Edit>& edits) {
    if (retype.typeHoldsExtents)
        edits.push_back({.span = variable.extents, .instead = ""});
    if (variable.initialiser)
        edits.push_back(
            {.span = *variable.initialiser, .before = retype.beforeInitialiser, .after = retype.afterInitialiser});
    else if (!retype.missingInitialiser.empty())
        edits.push_back({.span = variable.nameSpan, .after = " = " + retype.missingInitialiser});
    for (const Span read : variable.typeSensitiveReads)
        edits.push_back({.span = read, .phase = Edit::Phase::Read, .before = retype.conversion + "(", .after = ")"});
}

void changeSpecifiers(const SourceModel& source, const Declaration& declaration, std::span<const Retype> retypes,
                      std::vector<Edit>& edits) {
    const Span all = declaration.specifiers;
    const std::string original(source.textOf(declaration.type));
    std::string current = original;
    for (const Declaration::Declarator& declarator : declaration.declarators) {
        const auto retype = std::ranges::find(retypes, declarator.variable, &Retype::variable);
        const std::string& type = retype == retypes.end() ? original : retype->type;
        if (type == current)
            continue;
        current = type;
        if (declarator.comma.empty()) {
            edits.push_back({.span = declaration.type, .instead = type});
            continue;
        }
        edits.push_back({.span = declarator.comma, .instead = declarator.comma.end == declarator.begin ? "; " : ";"});
        edits.push_back({.span = {all.file, declarator.begin, declarator.begin},
                         .before = Code(Span{all.file, all.begin, declaration.type.begin}) + type +
                                   Span{all.file, declaration.type.end, all.end} + " "});
    }
}

} // namespace

void addRetypes(const SourceModel& source, std::span<const Retype> retypes, std::vector<Edit>& edits) {
    std::set<DeclarationId> declarations;
    for (const Retype& retype : retypes) {
        const Variable& variable = source.variables[retype.variable];
        declarations.insert(variable.declaration);
        changeDeclarator(variable, retype, edits);
    }
    for (const DeclarationId id : declarations)
        changeSpecifiers(source, source.declarations[id], retypes, edits);
}

} // namespace leeway
