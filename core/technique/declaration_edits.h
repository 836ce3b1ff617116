#pragma once

#include "core/technique/edit.h"

#include <map>

namespace leeway {

using NewTypes = std::map<VariableId, std::string>;

/// Gives declared variables new types, splitting the statements that declare several.
class Redeclarations {
public:
    /// `position` counts the statement's declarators. The declaration must outlive this.
    void retype(const Declaration& declaration, std::size_t position, std::string type);
    /// These are local variables.
    void retype(const NewTypes& types, const SourceModel& source);
    void addEdits(const SourceModel& source, std::vector<Edit>& edits) const;

private:
    struct Changed {
        const Declaration* declaration = nullptr;
        std::map<std::size_t, std::string> types;
    };
    std::map<Span, Changed> m_statements; ///< By the span of the type.
};

} // namespace leeway
