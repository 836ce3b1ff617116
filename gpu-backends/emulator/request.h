#pragma once

#include "core/job/backend.h"

#include <cstring>
#include <filesystem>

namespace leeway::emulator {

/// What the backend asks of `leeway-emulator`: to run the job in a folder and write its result in another, or to trace
/// it. The reply to the first is empty, or says why the result could not be written; that to the second is the trace.
struct Request {
    static constexpr const char* jobName = "job";

    RunOptions options;
    std::filesystem::path folder;
    std::string trace; ///< An encoded TraceRequest, or empty.

    [[nodiscard]] std::filesystem::path jobFolder() const { return folder / "jobs"; }
    [[nodiscard]] std::filesystem::path resultFolder() const { return folder / "results"; }

    /// Both ends are on one machine, so the options travel as they lie in memory.
    [[nodiscard]] std::string encode() const {
        static_assert(std::is_trivially_copyable_v<RunOptions>);
        return std::string(reinterpret_cast<const char*>(&options), sizeof options) + folder.string() + '\0' + trace;
    }

    [[nodiscard]] static Request decode(std::string_view bytes) {
        const std::size_t end = bytes.find('\0', sizeof options);
        Request request{.folder = bytes.substr(sizeof options, end - sizeof options),
                        .trace = std::string(bytes.substr(end + 1))};
        std::memcpy(&request.options, bytes.data(), sizeof options);
        return request;
    }
};

} // namespace leeway::emulator
