#pragma once

#include "core/technique/perforation/perforation.h"
#include "core/technique/rewrite.h"

// How generated code speaks of a perforation. See leeway_perforation.cuh for what it can then do.
namespace leeway {

[[nodiscard]] DeviceHeader perforationHeader();

/// An expression that makes the pattern. Both lists have an `int` operand for each of the buffer's axes. Of `extents`,
/// those of y and x are used; of `indices`, only those along other axes that a custom pattern depends on.
[[nodiscard]] std::string patternCode(const Perforation& perforation, std::span<const std::string> extents,
                                      std::span<const std::string> indices);

/// The template argument for a fill: `leeway::perforated::linear`.
[[nodiscard]] std::string fillCode(Perforation::Fill fill);

} // namespace leeway
