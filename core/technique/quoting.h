#pragma once

#include "core/technique/edit.h"

namespace leeway {

/// An empty span in a new body stands for that place in the old one. It takes the edits that only add text there, and
/// that no other quote takes, so a parenthesis can be closed after an expression that the body spells in its own way.
[[nodiscard]] bool endsAtMark(const Code& body, Span mark, const Edit& edit);

/// Whether a new body has an edit of the old one, in either way.
[[nodiscard]] bool isKeptBy(const Code& body, const Edit& edit);

} // namespace leeway
