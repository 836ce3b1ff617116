#include "core/technique/declaration_edits.h"

#include <set>

namespace leeway {

namespace {

void changeSpecifiers(const SourceModel& source, const Declaration& declaration, const NewTypes& types,
                      std::vector<Edit>& edits) {
    const Span all = declaration.specifiers;
    const std::string original(source.textOf(declaration.type));
    std::string current = original;
    for (const Declaration::Declarator& declarator : declaration.declarators) {
        const auto changed = declarator.variable ? types.find(*declarator.variable) : types.end();
        const std::string& type = changed == types.end() ? original : changed->second;
        // One `auto` cannot stand for two types.
        if (type == current && type != "auto")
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

void addNewTypes(const SourceModel& source, const NewTypes& types, std::vector<Edit>& edits) {
    std::set<DeclarationId> declarations;
    for (const auto& [id, type] : types)
        declarations.insert(source.variables[id].declaration);
    for (const DeclarationId id : declarations)
        changeSpecifiers(source, source.declarations[id], types, edits);
}

} // namespace leeway
