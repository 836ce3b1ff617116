#pragma once

#include "core/support/files.h"

namespace leeway {

/// Writes a file of Leeway's own. Failing to, as on a full disk, is the machine's failure and says nothing of the
/// input.
[[nodiscard]] inline Result<void> writeScratchFile(const std::filesystem::path& path, std::string_view bytes) {
    return writeFile(path, bytes).map_error([](Error error) {
        error.kind = ErrorKind::BackendFailure;
        error.hint = "make room on that disk; TMPDIR chooses the folder of temporary files";
        return error;
    });
}

} // namespace leeway
