#pragma once

#include "core/technique/code.h"
#include "core/technique/launch/launch_change.h"

namespace leeway {

/// The names, in a technique's header, of what takes values between a new type and the declared one.
struct Conversions {
    std::string_view declaredType; ///< A template that gives the declared type for a new one.
    std::string_view read;         ///< A function that gives a value in its declared type.
    std::string_view lend; ///< One that gives a variable of that type, which is copied back after the expression.
    std::string_view copy; ///< One that assigns its second argument to its first, arrays included.

    bool operator==(const Conversions&) const = default;
};

/// Gives a variable or a member a type that converts to its old one, and lets its aliases follow. A struct takes its
/// new type from its members. Choices that give one variable different types conflict.
struct Retype {
    VariableId variable = 0;
    std::string type;
    Conversions conversions;
    /// If set, two retypes with the same one agree, such as those of a vector and of its member.
    std::string format;
    bool typeHoldsExtents = false;
    std::string beforeInitialiser;
    std::string afterInitialiser;
    std::string missingInitialiser; ///< To add if there is none.

    bool operator==(const Retype&) const = default;
};

/// Changes where the elements of a shared array lie, whatever their type. Only one choice may do so.
struct ArrangeArray {
    VariableId variable = 0;
    int rowPadding = 0; ///< Elements to add to its last extent.
    /// If not empty, these go around the array's type to name a class that is subscripted as the array was.
    std::string beforeType;
    std::string afterType;
};

/// Changes which iterations of a loop run. Only one choice may change a loop.
struct ChangeLoop {
    LoopId loop = 0;
    std::vector<Code> before; ///< Statements.
    std::vector<Code> after;
    std::optional<Code> guard;      ///< A statement to start the body with.
    std::optional<Span> guardAfter; ///< A statement of the body's block that the guard follows instead.
    std::optional<Code> firstValue; ///< Of a counted loop, in place of its own.
    std::optional<Code> increment;  ///< Likewise.
};

struct BeginLoopBody {
    LoopId loop = 0;
    std::string statement;
};

struct BeginBlock {
    FunctionId function = 0;
    Span block;
    std::string statement;
};

/// Puts lines before and after one statement, or several in a row, outside whatever else is done to them.
struct SurroundStatements {
    FunctionId function = 0;
    Span statements;
    std::vector<Code> before;
    std::vector<Code> after;
};

struct WrapExpression {
    FunctionId function = 0;
    Span expression;
    std::string before;
    std::string after;
};

struct ReplaceName {
    FunctionId function = 0;
    Span name;
    std::string replacement;
};

/// Says that a choice needs the address of a load, and gives the value in its declared type. Only one choice may do so.
struct ClaimLoad {
    Span load;
    Location where;
};

/// Replaces a kernel's launch bounds or register limit. Only one choice may do so.
struct LimitRegisters {
    FunctionId kernel = 0;
    std::string attribute;
};

/// Replaces a kernel's body, braces and all. Only one choice may do so. What other choices do inside the spans that
/// it quotes is kept, and one that changes any other part of the old body conflicts with it.
struct ReplaceBody {
    FunctionId kernel = 0;
    Code body;
    /// The new body suits buffers that are stored in another type, so such a choice is no conflict. Their elements are
    /// then of a class that converts to and from the declared type: read `float(a[i])`, and name no pointer's type.
    bool takesStoredBuffers = false;

    bool operator==(const ReplaceBody&) const = default;
};

/// Puts a kernel's body, with all that is done to it, in a new one: `{`, `before`, the old body in its braces,
/// `after`, `}`. A `return` in the old body skips `after`, unless the two make a lambda of it.
struct WrapBody {
    FunctionId kernel = 0;
    Code before;
    Code after;

    bool operator==(const WrapBody&) const = default;
};

using Rewrite =
    std::variant<Retype, ArrangeArray, ChangeLoop, BeginLoopBody, BeginBlock, SurroundStatements, WrapExpression,
                 ReplaceName, ClaimLoad, LimitRegisters, ReplaceBody, WrapBody, LaunchChange>;

/// A header that a patch carries. It includes nothing, so those that it needs come before it in a list.
struct DeviceHeader {
    std::string_view name;
    std::string_view text;

    bool operator==(const DeviceHeader&) const = default;
};

/// One way to carry out a choice.
struct Form {
    std::vector<Rewrite> rewrites;
    std::vector<DeviceHeader> headers;
    /// In a sweep, whose forms are each timed and the fastest kept, what sets this one apart: `warps=4`.
    std::string setting;
    std::vector<std::string> remarks; ///< For the user. Outside a sweep, the first form's speak for all.
};

} // namespace leeway
