#pragma once

namespace clang {
class Decl;
class Sema;
} // namespace clang

namespace leeway::parsing {

// nvcc lets a `const float` with a constant initialiser into constant expressions, such as an array's size. Clang
// does so only for a `constexpr` one, so these make it that.

/// For the variables that are in scope where the parser meets their name.
void foldConstFloatsInScope(clang::Sema& sema);
/// For a declaration and those inside it, which later code can name with a qualifier.
void foldConstFloatsIn(clang::Decl& declaration);

} // namespace leeway::parsing
