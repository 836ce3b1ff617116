#pragma once

#include "core/source/clang/closure.h"
#include "core/workload/workload.h"

#include <clang/Basic/Diagnostic.h>

namespace leeway::parsing {

struct Diagnostic {
    std::string message;
    std::vector<clang::SourceLocation> locations; ///< Its own, then those of its notes.
};

class ErrorCollector : public clang::DiagnosticConsumer {
public:
    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;

    std::vector<Diagnostic> errors;
};

/// Picks the error that matters from all of Clang's, and says what would mend it.
struct Diagnosis {
    std::span<const Diagnostic> errors;
    std::span<const MissingHeader> missingHeaders;
    const TopLevel& level;
    const SourceText& text;

    /// The first error in the closure, in a directive, or in a declaration that the closure would have used.
    [[nodiscard]] std::optional<Error> ofDeviceCode(const Closure& closure) const;
    /// Why one of the workload's names is not that of a kernel, or else of a symbol.
    [[nodiscard]] Error ofUnknown(const NameUse& use, bool isKernel) const;
};

} // namespace leeway::parsing
