#pragma once

#include "core/plugin/code_view.h"
#include "core/technique/rewrite.h"

namespace leeway {

/// Checks a plugin's rewrite, and adds it as one of Leeway's own, unless it is there already.
[[nodiscard]] Result<void> addOutsideRewrite(const plugin::Rewrite& rewrite, const CodeView& view,
                                             const SourceModel& source, std::vector<Rewrite>& rewrites);

/// It becomes a file beside the main one, so its name must be plain, and not that of one of the source's own.
[[nodiscard]] Result<void> checkHeader(const plugin::Header& header, const SourceModel& source);

} // namespace leeway
