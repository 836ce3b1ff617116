#pragma once

#include "core/technique/code.h"

namespace leeway {

/// Gives a variable a type that converts to its old one. Only one choice may retype a variable.
struct Retype {
    VariableId variable = 0;
    std::string type;
    std::string conversion; ///< The function to call on a read whose type matters.
    bool typeHoldsExtents = false;
    std::string beforeInitialiser;
    std::string afterInitialiser;
    std::string missingInitialiser; ///< To add if there is none.
};

/// Changes which iterations of a loop run. Only one choice may change a loop.
struct ChangeLoop {
    LoopId loop = 0;
    std::vector<Code> before; ///< Statements.
    std::vector<Code> after;
    std::optional<Code> guard;      ///< A statement to start the body with.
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

struct WrapExpression {
    FunctionId function = 0;
    Span expression;
    std::string before;
    std::string after;
};

/// Replaces a kernel's launch bounds or register limit. Only one choice may do so.
struct LimitRegisters {
    FunctionId kernel = 0;
    std::string attribute;
};

using Rewrite = std::variant<Retype, ChangeLoop, BeginLoopBody, BeginBlock, WrapExpression, LimitRegisters>;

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
};

} // namespace leeway
