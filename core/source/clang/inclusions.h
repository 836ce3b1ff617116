#pragma once

#include "core/source/clang/source_text.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <memory>
#include <set>

namespace clang {
class Preprocessor;
} // namespace clang

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace leeway::parsing {

/// Whether a reading is of a header of the system, the toolkit or Clang, or of no file at all.
[[nodiscard]] bool isSystemReading(const clang::SourceManager& sources, clang::FileID reading);

/// The disk, on which a file that is over the size limit or is not a regular one cannot be opened.
/// `refusal` gets the reason, and must outlive the result.
[[nodiscard]] llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> limitedDisk(std::optional<Error>& refusal);

/// Follows the preprocessor through the user's files, lets it pass over headers that are missing, and stops it from
/// reading on once the source is over a limit.
class InclusionRecorder {
public:
    /// `overLimit` is shared with the disk.
    InclusionRecorder(clang::Preprocessor& preprocessor, SourceText& text, std::filesystem::path folder,
                      std::optional<Error>& overLimit);

    /// Fills in the inclusions, the missing headers and the system's stamp.
    void describe(DeviceCode& device) const;
    /// The outermost header that NVRTC can compile on the way to a reading, as `#include` names it.
    [[nodiscard]] std::optional<std::string> toolkitHeaderOf(clang::FileID reading) const;

private:
    class Callbacks;
    void enter(clang::FileID reading);
    void checkLimits(clang::FileID reading);
    void noteMissing(const std::string& name);
    /// The directive in one of the user's files that is at a location, or null.
    Inclusion::Directive* directiveAt(clang::SourceLocation location);

    clang::Preprocessor& m_preprocessor;
    SourceText& m_text;
    std::filesystem::path m_folder;
    std::optional<Error>& m_overLimit;
    std::uintmax_t m_bytes = 0;
    std::vector<Inclusion> m_inclusions;
    std::map<clang::FileID, std::uint32_t> m_readings;
    std::map<clang::FileID, std::string> m_deviceHeaders;
    std::vector<MissingHeader> m_missing;
    std::string m_systemFiles; ///< The name, size and time of each.
};

} // namespace leeway::parsing
