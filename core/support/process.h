#pragma once

#include "core/support/control.h"
#include "core/support/error.h"

#include <filesystem>
#include <string>
#include <vector>

namespace leeway {

/// A program and its arguments. No shell reads them.
using Command = std::vector<std::string>;

/// A running child with its own process group, which is killed on destruction.
/// Its standard input and output are one socket, and its standard error is collected.
class ChildProcess {
public:
    [[nodiscard]] static Result<ChildProcess> start(const Command& command, const std::filesystem::path& folder = {});
    ChildProcess(ChildProcess&& other) noexcept;
    ChildProcess& operator=(ChildProcess&&) = delete;
    ~ChildProcess();

    /// False if the child has gone.
    bool send(std::string_view bytes) const;
    void closeInput() const;
    /// Waits a moment for output and appends it. False once the child has closed its output.
    bool receive(std::string& output);
    /// Waits for the end, and gives the exit status, or 128 plus the signal.
    int wait();
    [[nodiscard]] const std::string& errorOutput() const { return m_errorOutput; }

private:
    ChildProcess() = default;
    int m_pid = -1;
    int m_socket = -1;
    int m_errors = -1;
    std::string m_errorOutput;
};

struct ProcessResult {
    int status = 0; ///< The exit status, or 128 plus the signal.
    std::string output;
    std::string errorOutput;
};

/// Runs a program to its end. A stop or a time-out kills it and is an error; an exit status other than 0 is not.
[[nodiscard]] Result<ProcessResult> runProcess(const Command& command, const std::filesystem::path& folder = {},
                                               const Control& control = {}, Seconds timeout = Seconds(600));

} // namespace leeway
