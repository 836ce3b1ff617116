#pragma once

#include "core/job/backend.h"

#include <cstring>
#include <filesystem>

namespace leeway::emulator {

/// What the backend asks of `leeway-emulator`: to run the job in a folder and write its result in another.
/// The reply is empty, or says why the result could not be written.
struct Request {
    static constexpr const char* jobName = "job";

    RunOptions options;
    std::filesystem::path folder;

    [[nodiscard]] std::filesystem::path jobFolder() const { return folder / "jobs"; }
    [[nodiscard]] std::filesystem::path resultFolder() const { return folder / "results"; }

    /// Both ends are on one machine, so the options travel as they lie in memory.
    [[nodiscard]] std::string encode() const {
        static_assert(std::is_trivially_copyable_v<RunOptions>);
        return std::string(reinterpret_cast<const char*>(&options), sizeof options) + folder.string();
    }

    [[nodiscard]] static Request decode(std::string_view bytes) {
        Request request{.folder = bytes.substr(sizeof options)};
        std::memcpy(&request.options, bytes.data(), sizeof options);
        return request;
    }
};

} // namespace leeway::emulator
