#pragma once

#include "core/source/syntax.h"

// The floating-point arithmetic in a syntax tree.
namespace leeway {

/// What a node does with `float` or `double` operands.
enum class Calculation {
    None,       ///< Nothing, or the compiler works it out.
    Arithmetic, ///< `+`, `-`, `*`, `/`
    Comparison,
    Sign,       ///< Unary `-` or `+`.
    Update,     ///< `+=` and its like.
    Maths,      ///< A library function that has both a `float` and a `double` form, or a single-precision intrinsic.
    Selection,  ///< `?:`
    Conversion, ///< A cast that is written out.
};

[[nodiscard]] Calculation calculationOf(const Syntax& syntax, NodeId id);
/// F32 or F64, for a node that is a calculation.
[[nodiscard]] ScalarType typeOfCalculation(const Syntax& syntax, NodeId id);
/// The values that a calculation computes with, as written. Those of an update are its place and its value.
[[nodiscard]] std::vector<NodeId> operandsOf(const Syntax& syntax, NodeId id);

/// What lies under a node's implicit casts.
[[nodiscard]] NodeId asWritten(const Syntax& syntax, NodeId id);
/// The parent, past implicit casts. An expression always has one.
[[nodiscard]] NodeId userOf(const Syntax& syntax, NodeId id);
[[nodiscard]] bool isConstant(const Syntax::Node& node);
/// Whether it is a plain `float` or `double`.
[[nodiscard]] bool isReal(const Syntax::Type& type);

/// The calculations of the expression that reads or writes a place: all that are joined to it by calculations and
/// assignments.
[[nodiscard]] std::vector<NodeId> calculationsAround(const Syntax& syntax, NodeId place);
/// The bodies of a function's instances.
[[nodiscard]] std::vector<NodeId> bodiesOf(const Syntax& syntax, FunctionId function);
/// The divisions or calls to the library at a place in a function: one for each instance, and each time that a macro
/// repeats it.
[[nodiscard]] std::vector<NodeId> operationsAt(const Syntax& syntax, FunctionId function, const Location& where);

} // namespace leeway
