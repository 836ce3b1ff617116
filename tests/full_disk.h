#pragma once

#include <csignal>
#include <sys/resource.h>

namespace leeway::testing {

/// Calls a function while no file of this process, or of a child that it starts, can grow past `room` bytes.
auto withFullDisk(auto function, rlim_t room = 0) {
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit full{room, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &full);
    auto result = function();
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    return result;
}

} // namespace leeway::testing
