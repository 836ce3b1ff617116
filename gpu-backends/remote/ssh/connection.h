#pragma once

#include "core/remote/ssh_address.h"
#include "core/support/process.h"
#include "gpu-backends/remote/ssh_protocol.h"

namespace leeway::remote {

/// An `ssh` child whose other end is `leeway-cuda-runner`. Any failure but a stop while receiving closes it.
class Connection {
public:
    explicit Connection(SshAddress address) : m_address(std::move(address)) {}

    /// Logs in, copies the runner if the server lacks this build of it, and starts it. It never prompts.
    [[nodiscard]] Result<void> open(const Control& control);
    void close();
    [[nodiscard]] bool isOpen() const { return m_ssh.has_value(); }
    /// After a failure: whether it was the network's, so that opening again may help.
    [[nodiscard]] bool mayRecover() const { return m_mayRecover; }

    /// `onSent` hears of each part of the body, in bytes.
    [[nodiscard]] Result<void> send(const Message& message, const Control& control,
                                    const std::function<void(std::size_t)>& onSent = {});
    /// Fails once the server has been silent for `patience`.
    [[nodiscard]] Result<Message> receive(const Control& control, Seconds patience = Seconds(60));

private:
    enum class Phase { LoggingIn, StartingRunner, Working };

    Result<void> start(const Control& control);
    Result<void> sendBytes(std::string_view bytes, const Control& control,
                           const std::function<void(std::size_t)>& onSent = {});
    Result<void> receiveMore(const Control& control, Seconds patience);
    /// Skips past the first of these lines to arrive, and gives it.
    Result<std::string_view> awaitLine(std::initializer_list<std::string_view> lines, const Control& control);
    /// Closes it, and says why it ended.
    Failure ended();

    SshAddress m_address;
    std::optional<ChildProcess> m_ssh;
    std::string m_received;
    Phase m_phase = Phase::LoggingIn;
    bool m_mayRecover = false;
};

} // namespace leeway::remote
