#pragma once

#include "core/source/edited_text.h"
#include "core/technique/code.h"

#include <span>

namespace leeway {

/// A change of text. Edits nest: one whose span lies inside another's is applied inside it.
struct Edit {
    /// The order of nesting among edits with the same span, outermost first.
    enum class Phase {
        Clone,
        AroundBody,
        Body,
        Braces,
        BodyStart,
        Guard,
        AroundStatement,
        Structure,
        Expression,
        Read
    };

    Span span;
    Phase phase = Phase::Structure;
    Code before;
    std::optional<Code> instead;
    Code after;

    bool operator==(const Edit&) const = default;
};

/// Applies those of the edits that are in one file to its text, or to another text with the same offsets.
/// A `\n` in an edit becomes the file's own line end. An edit of Phase::Clone leaves the text as it is, and adds an
/// edited copy. Quoted text has the edits of its expressions, or all of them if an edit of Phase::Body quotes it.
/// The result does not depend on the order of the edits, but for those with one span and phase.
[[nodiscard]] Result<EditedText> applyEdits(std::span<const Edit> edits, FileId file, const std::string& fileName,
                                            std::string_view text);

/// Says whether the edit was new.
bool addOnce(Edit edit, std::vector<Edit>& edits);

/// Whether an edit is applied inside a span, when that is edited or quoted.
[[nodiscard]] bool nestsIn(const Edit& inner, Span outer);

} // namespace leeway
