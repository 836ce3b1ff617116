#pragma once

#include "core/technique/rewrite.h"

#include <set>
#include <span>

namespace leeway::merging {

/// A variable, or some of the members of a vector.
struct Part {
    VariableId variable = 0;       ///< Never a member.
    std::vector<VariableId> sites; ///< The variable itself, or its chosen members.
};

/// Values that share words: one array, or the other variables of one function.
struct Pack {
    std::string name;

    std::vector<Rewrite> rewrites;
    std::set<LoopId> rereadIn;
};

/// Whether halves of words elsewhere can stand in for a variable, or for each element of an array.
[[nodiscard]] bool canPack(const Variable& variable);

/// All the parts must be ones that can be packed. `format` is `f16` or `bf16`.
[[nodiscard]] Result<std::vector<Pack>> packsOf(std::span<const Part> parts, const std::string& format,
                                                const SourceModel& source);

} // namespace leeway::merging
