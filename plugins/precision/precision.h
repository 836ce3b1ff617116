#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `precision`: stores variables in a narrower format.
[[nodiscard]] std::shared_ptr<const Technique> makePrecision();

// For techniques that round in the same way.
[[nodiscard]] DeviceHeader precisionHeader();
/// `format` is `f16`, `bf16` or `f32`.
[[nodiscard]] Retype roundedTo(std::string_view format, VariableId variable, const SourceModel& source);

} // namespace leeway
