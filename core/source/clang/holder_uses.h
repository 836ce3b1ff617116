#pragma once

#include "core/source/clang/holders.h"

#include <clang/AST/ParentMap.h>

namespace leeway::parsing {

/// Follows every holder that a function names to what is done with it, and ties or refuses it accordingly. Only uses
/// that mean the same with a converting class for an element are let through. `nodes` are all that the function holds.
void followHolders(const clang::FunctionDecl& function, llvm::ArrayRef<const clang::Stmt*> nodes,
                   const clang::ParentMap& parents, const SourceText& text, Holders& holders);

} // namespace leeway::parsing
