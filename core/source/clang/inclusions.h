#pragma once

#include "core/source/clang/source_text.h"

#include <memory>
#include <set>

namespace clang {
class PPCallbacks;
} // namespace clang

namespace leeway::parsing {

/// Follows the preprocessor through the user's files, and lets it pass over headers that are missing.
class InclusionRecorder {
public:
    explicit InclusionRecorder(SourceText& text) : m_text(text) {}

    [[nodiscard]] std::unique_ptr<clang::PPCallbacks> callbacks();
    /// Fills in the model's inclusions and missing headers. `needed` are the system files that the device code uses.
    void describe(const std::set<clang::FileID>& needed, SourceModel& model);

private:
    class Callbacks;
    void enter(clang::FileID reading);
    /// The directive in one of the user's files that is at a location, or null.
    Inclusion::Directive* directiveAt(clang::SourceLocation location);
    void keepToolkitHeader(clang::FileID reading);

    SourceText& m_text;
    std::vector<Inclusion> m_inclusions;
    std::map<clang::FileID, std::uint32_t> m_readings;
    std::map<clang::FileID, std::string> m_deviceHeaders;
    std::set<std::string> m_missing;
};

} // namespace leeway::parsing
