#pragma once

#include "core/technique/edit.h"

namespace leeway {

// These add statements as a person would: on their own lines, indented like their neighbours, and clear of comments
// at the end of a line. Where the user has written several statements on a line, they join that line.

/// Puts statements before and after one, with braces around them all if it is the bare body of another.
void addAround(const SourceModel& source, const Statement& statement, Edit::Phase phase, std::span<const Code> before,
               std::span<const Code> after, std::vector<Edit>& edits);

/// Puts a statement first in a block, or in a body that is then made one.
void addAtStart(const SourceModel& source, const Statement& body, Edit::Phase phase, const Code& statement,
                std::vector<Edit>& edits);

/// The blanks that start the line at the start of a span.
[[nodiscard]] std::string indentAt(const SourceModel& source, Span span);

} // namespace leeway
