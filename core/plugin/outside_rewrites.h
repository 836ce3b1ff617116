#pragma once

#include "core/plugin/code_view.h"
#include "core/technique/rewrite.h"

namespace leeway {

/// Checks a plugin's rewrite, and adds it as one of Leeway's own, unless it is there already.
[[nodiscard]] Result<void> addOutsideRewrite(const plugin::Rewrite& rewrite, const CodeView& view,
                                             const SourceModel& source, std::vector<Rewrite>& rewrites);

/// The name becomes that of a file beside the user's source.
[[nodiscard]] Result<void> checkHeaderName(std::string_view name);

} // namespace leeway
