#pragma once

#include "core/support/control.h"

#include <filesystem>
#include <vector>

namespace leeway::cuda {

/// What a client asks of the process that holds the card: to write `gpu.json`, and the results of one batch of jobs.
/// The server reports each job's name as progress before it works on it.
struct RunnerRequest {
    std::filesystem::path jobFolder;
    std::filesystem::path resultFolder;
    Seconds timeout{};
    std::uint64_t sampleSize = 0; ///< If not 0, each output is cut down to a sample of this many elements.
    std::vector<std::string> jobs;

    [[nodiscard]] std::string encode() const;
    [[nodiscard]] static RunnerRequest decode(std::string_view bytes);
};

/// What the server reports in place of a job's name while another runner has the card.
inline constexpr std::string_view waitingStage = "waiting for the card";

/// The runner's argument that makes it a server.
inline constexpr const char* serveFlag = "--serve";

/// The reply is empty if all went well. This one says that a job spoiled the process: that job has its result, and
/// others may have none. Any other reply is why the server could not go on.
inline constexpr std::string_view restartReply = "restart";

} // namespace leeway::cuda
