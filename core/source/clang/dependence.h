#pragma once

#include "core/source/clang/body.h"

namespace leeway::parsing {

/// The parts of any kind of loop. Those that it lacks are null.
struct LoopParts {
    const clang::Stmt* init = nullptr;
    const clang::Expr* condition = nullptr;
    const clang::Expr* increment = nullptr;
    const clang::Stmt* body = nullptr;
};

[[nodiscard]] LoopParts partsOf(const clang::Stmt* loop);

/// How a place changes from one iteration of a loop to the next.
enum class Dependence {
    None,
    Counter,   ///< It moves with the loop's counter, so each iteration has its own.
    Irregular, ///< It depends on data, or may come round again.
};

[[nodiscard]] Dependence addressDependence(const Body& body, const clang::Stmt* loop, const Access& access);

/// Whether evaluating an expression has no effect. With `loop`, its value must also not change while that runs.
[[nodiscard]] bool isSteady(const Body& body, const clang::Stmt* expression, const clang::Stmt* loop);

/// Whether an expression is the same for all threads of a block. A helper's parameters are taken to be.
[[nodiscard]] bool isBlockUniform(const Body& body, const clang::Stmt* expression);

} // namespace leeway::parsing
