#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `precision`: stores variables in a narrower format, and with `math=narrow` computes in it too.
[[nodiscard]] std::shared_ptr<const Technique> makePrecision();

// For techniques that round in the same way.
inline constexpr Conversions precisionConversions{"leeway::wide_type", "leeway::wide", "leeway::lent", "leeway::copy"};
[[nodiscard]] DeviceHeader precisionHeader();
/// Adds what stores a variable or a member as `f16`, `bf16` or `f32`, with those that must keep the same type.
/// It must have no obstacle to being retyped. Parts that have the format already are left out.
void addRounding(std::string_view format, VariableId id, const SourceModel& source, Form& form);
/// Names the variables that a choice changes without naming them.
[[nodiscard]] std::vector<std::string> remarksOnPartners(const ResolvedChoice& choice, const SourceModel& source);

} // namespace leeway
