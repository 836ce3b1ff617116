#pragma once

#include "core/support/error.h"

#include <cstdint>
#include <vector>

namespace leeway {

enum class SiteKind { Variable, Array, Loop, Buffer, Barrier, Call, Kernel, Helper, Literal };

/// As JSON spells it.
[[nodiscard]] std::string_view nameOf(SiteKind kind);

/// Something that can be approximated. Files are named relative to the workload's folder.
struct Site {
    std::string id; ///< As a choice names it: `blur.acc`, `loop@14`.
    SiteKind kind = SiteKind::Variable;
    std::string label;    ///< Short, for lists: `w[49]`, `for (int k = 0; k < n; ++k)`.
    std::string function; ///< Empty for a buffer.
    std::string type;     ///< `f32`, `f32[49]`; empty where there is none.
    Location where;
    int lastLine = 0;             ///< Of a loop, a function or a literal's expression; else `where.line`.
    std::vector<Location> writes; ///< Of a variable, its initialiser included.
    std::vector<Location> reads;
    /// Its index in the source model's list for this kind. A helper and a literal have that of their function.
    std::uint32_t node = 0;

    /// Whether it is one of the source model's variables, which an array is too.
    [[nodiscard]] bool isVariable() const { return kind == SiteKind::Variable || kind == SiteKind::Array; }
};

} // namespace leeway
