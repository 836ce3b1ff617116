#pragma once

#include "gpu-backends/remote/ssh_protocol.h"

#include <filesystem>

namespace leeway::remote {

/// The server's end of the ssh backend. It answers on standard input and output until the connection ends, which
/// stops the batch in hand and keeps its finished results. The running program must be `leeway-cuda-runner`.
[[nodiscard]] Result<void> serveSsh(const std::filesystem::path& folder);

} // namespace leeway::remote
