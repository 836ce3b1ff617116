#pragma once

#include "core/source/source_model.h"
#include "core/source/syntax.h"

// What the code around a value or a variable lets `math=narrow` do to its type.
namespace leeway {

/// Whether an expression, as written, may be replaced by any other that converts to `float`. Not so where its type
/// picks an overload, a template's instance, an `auto`, or the type of an operation.
[[nodiscard]] bool takesAnyReal(NodeId id, const SourceModel& source);

/// Whether a `double` variable or array can simply be declared `float`: its every use is a number that can be edited.
[[nodiscard]] bool canBePlainFloat(VariableId id, const SourceModel& source);

/// The variable or the member that a place lies in, if the model has it.
[[nodiscard]] std::optional<VariableId> variableOf(NodeId place, const SourceModel& source);

/// Whether a word stands before a function's name, as `constexpr` or `auto` may.
[[nodiscard]] bool isDeclaredWith(std::string_view word, const Function& function, const SourceModel& source);

} // namespace leeway
