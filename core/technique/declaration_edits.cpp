#include "core/technique/declaration_edits.h"

#include <algorithm>

namespace leeway {

namespace {

void changeSpecifiers(const SourceModel& source, const Declaration& declaration,
                      const std::map<std::size_t, std::string>& types, std::vector<Edit>& edits) {
    const Span all = declaration.specifiers;
    const std::string original(source.textOf(declaration.type));
    std::string current = original;
    for (const Declaration::Declarator& declarator : declaration.declarators) {
        const auto changed = types.find(&declarator - declaration.declarators.data());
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

void Redeclarations::retype(const Declaration& declaration, std::size_t position, std::string type) {
    m_statements.try_emplace(declaration.type, Changed{&declaration}).first->second.types[position] = std::move(type);
}

void Redeclarations::retype(const NewTypes& types, const SourceModel& source) {
    for (const auto& [id, type] : types) {
        const Declaration& declaration = source.declarations[source.variables[id].declaration];
        const auto& all = declaration.declarators;
        retype(declaration, std::ranges::find(all, id, &Declaration::Declarator::variable) - all.begin(), type);
    }
}

void Redeclarations::addEdits(const SourceModel& source, std::vector<Edit>& edits) const {
    for (const auto& [type, changed] : m_statements)
        changeSpecifiers(source, *changed.declaration, changed.types, edits);
}

} // namespace leeway
