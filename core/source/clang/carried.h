#pragma once

#include "core/source/clang/body.h"

namespace leeway::parsing {

/// Finds what the iterations of a loop hand on to one another.
///
/// The accesses in the loop are grouped by variable. A group carries nothing if each iteration has its own elements, or
/// writes before it reads. It is a sum if every access is part of an addition to it, and needs no care if it only
/// selects, as a minimum, a maximum or the index of one does. Anything else is `Other`: when in doubt, the user is
/// asked.
[[nodiscard]] std::vector<CarriedValue> findCarriedValues(const Body& body, const clang::Stmt* loop,
                                                          const SourceText& text);

} // namespace leeway::parsing
