#pragma once

#include "core/job/expression.h"

namespace leeway {

/// Reads the `keep` of a custom perforation: a workload's expression in `i0, i1, …`, which become its variables.
/// Functions such as `sin`, on whose last bits a host and a GPU disagree, are refused.
[[nodiscard]] Result<Expression> parseKeepExpression(std::string_view text);

/// The text of a valid one as a plan spells it: on one line, without quotes, and in brackets if it has a colon.
[[nodiscard]] Result<std::string> checkKeepExpression(std::string_view text);

/// A C++ condition that holds where the expression does. It is made from the terms, so it has none of the user's text.
/// `indices` is an `int` operand for each axis.
[[nodiscard]] std::string keepCondition(const Expression& keep, std::span<const std::string> indices);

} // namespace leeway
