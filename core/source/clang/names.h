#pragma once

#include "core/workload/workload.h"

namespace clang {
class ASTContext;
class Decl;
class ValueDecl;
} // namespace clang

namespace leeway::parsing {

/// Code to append to the main file, so that Clang looks each of the workload's names up and makes the template
/// instances, whether or not the program launches them.
[[nodiscard]] std::string usesOf(std::span<const NameUse> names);

struct FoundName {
    const clang::ValueDecl* declaration = nullptr; ///< Null if the name is not that of one thing of the right kind.
    const clang::Decl* use = nullptr; ///< The appended function, which needs what the template arguments spell.
};

/// Finds the kernel, or else the device variable, that `names[index]` stands for.
[[nodiscard]] FoundName lookUpName(clang::ASTContext& context, std::size_t index, bool isKernel);

} // namespace leeway::parsing
