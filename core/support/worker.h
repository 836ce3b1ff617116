#pragma once

#include "core/support/process.h"

#include <optional>

namespace leeway {

/// A long-lived child that answers one request at a time. It starts on first use, and again after a crash,
/// a stop or a time-out, each of which costs only the request in hand. Not for two threads at once.
class Worker {
public:
    explicit Worker(Command command) : m_command(std::move(command)) {}

    /// Starts the child now, so that it loads while the caller does something else.
    Result<void> start();
    [[nodiscard]] Result<std::string> call(std::string_view request, const Control& control, Seconds timeout);

private:
    Result<std::string> exchange(std::string_view request, const Control& control, Seconds timeout);

    Command m_command;
    std::optional<ChildProcess> m_child;
};

/// The child's side: answers requests until the parent goes, and then ends the process even in mid-request.
/// The handler may report progress from any thread. What it prints goes to standard error.
int serveRequests(const std::function<std::string(std::string_view request, const Control& control)>& handler);

} // namespace leeway
