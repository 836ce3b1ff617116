#pragma once

#include "core/source/thread_walker.h"

namespace leeway {

/// The value as a type holds it. Only integers, truth values and pointers hold anything.
[[nodiscard]] WalkedValue convertedTo(const Syntax::Type& type, WalkedValue value);

/// A binary operator, `min` or `max`, on values of these types. `&&`, `||` and `,` are not among them.
[[nodiscard]] WalkedValue combined(std::string_view symbol, const WalkedValue& left, const Syntax::Type& leftType,
                                   const WalkedValue& right, const Syntax::Type& rightType);

[[nodiscard]] std::optional<bool> truthOf(const WalkedValue& value);

} // namespace leeway
