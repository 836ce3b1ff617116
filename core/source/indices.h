#pragma once

#include "core/source/polynomial.h"

// What a function's integer expressions and addresses are made of. The analysis sees through locals wherever one
// assignment decides their value, through casts and pointer offsets, and through helpers with one `return`.
// It assumes that integers of 32 bits or more neither overflow nor wrap around.
namespace leeway {

/// The value of an integer or bool expression, in terms of its own function's parameters.
[[nodiscard]] Polynomial valueOf(const Syntax& syntax, NodeId expression);

struct Element {
    NameId base = 0;  ///< An array, or a pointer parameter as it was passed.
    Polynomial index; ///< From there, in elements of the place's own type. An array of arrays counts as flat.
    bool operator==(const Element&) const = default;
};

/// Which element a place such as `a[i][j]`, `*(p + i)` or a reference is, if that can be told.
[[nodiscard]] std::optional<Element> elementAt(const Syntax& syntax, NodeId place);
/// Which element a pointer expression points to, if that can be told.
[[nodiscard]] std::optional<Element> elementBehind(const Syntax& syntax, NodeId pointer);

/// The Declare or Assign that surely gave a Name node its value, if there is one.
[[nodiscard]] std::optional<NodeId> definitionOf(const Syntax& syntax, NodeId use);

} // namespace leeway
