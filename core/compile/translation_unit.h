#pragma once

#include "core/compile/compiled.h"
#include "core/technique/composer.h"

namespace leeway {

/// What is compiled, and by which tool. Each takes more sources than the one before, and more time.
enum class Route {
    /// The device code, with the toolkit's headers and with stand-ins for the host's.
    Nvrtc,
    /// The device code, with every header of the system that the source includes.
    Nvcc,
    /// The user's files as they are, so that the host code must compile too.
    NvccWhole,
};

/// Completes a request that has its architecture, options and names with a patched source. On the first two routes,
/// `#line` directives give every line the file and the number that it has in the unpatched source.
[[nodiscard]] CompileRequest withTranslationUnit(CompileRequest request, Route route, const SourceModel& source,
                                                 const PatchedSource& patched);

} // namespace leeway
