#pragma once

#include "core/source/variable.h"

#include <clang/AST/Type.h>

// Which of Clang's types hold floating-point values, and in what form.
namespace leeway::parsing {

/// What is left of a type without one pointer or reference, and without its extents.
[[nodiscard]] clang::QualType elementOf(clang::QualType type);
/// Whether a type, its elements or any of its fields is `float` or `double`.
[[nodiscard]] bool holdsFloats(clang::QualType type);
[[nodiscard]] bool holdsDoubles(clang::QualType type);
/// `type` must be no array.
[[nodiscard]] Variable::Element kindOf(clang::QualType type);
/// Whether an object of a type can keep the address of another.
[[nodiscard]] bool holdsAddresses(clang::QualType type);
/// Why a struct with the same fields cannot stand in for this one, if that is so.
[[nodiscard]] std::optional<std::string> obstacleToMirroring(const clang::CXXRecordDecl& record);

} // namespace leeway::parsing
