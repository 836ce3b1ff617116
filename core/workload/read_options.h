#pragma once

#include "core/support/error.h"
#include "core/workload/compile_options.h"

namespace leeway {

/// Adds one option with its value, if the allow-list has it. The error has no place.
[[nodiscard]] Result<void> addOption(std::string_view option, CompileOptions& options);

/// Whether a word is a flag on the allow-list whose value is the next word.
[[nodiscard]] bool awaitsValue(std::string_view word);

} // namespace leeway
