#pragma once

#include "core/job/kernel.h"
#include "core/job/struct_layout.h"
#include "core/support/error.h"

// What a workload can name in the structs that Clang has described.
namespace leeway {

/// The struct that a pointer points at, if it is one.
[[nodiscard]] const Parameter* pointeeOf(const Parameter& pointer);

/// Finds a struct among those that the kernels' parameters and the symbols point at. Namespaces may be left out of its
/// name where that is not ambiguous.
[[nodiscard]] Result<const Parameter*> findStruct(const std::string& name, const Location& where,
                                                  std::span<const KernelSignature> kernels,
                                                  std::span<const Parameter> symbols);

/// Every field that holds numbers, in order. A vector is one field, with an axis for its components.
[[nodiscard]] StructLayout layoutOf(const Parameter& type);

/// The field that a path such as `origin.x` names, which may also be one component of a vector.
[[nodiscard]] Result<StructLayout::Field> fieldAt(const Parameter& type, const std::string& path,
                                                  const Location& where);

} // namespace leeway
