#include "core/support/process.h"

#include <fmt/core.h>

#include <array>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace leeway {

namespace {

/// Appends what can be read now. False at the end of the stream.
bool readSome(int descriptor, std::string& text) {
    std::array<char, 1 << 16> chunk;
    const ssize_t count = read(descriptor, chunk.data(), chunk.size());
    if (count > 0)
        text.append(chunk.data(), count);
    return count > 0 || (count < 0 && errno == EINTR);
}

Failure cannotStart(const Command& command, int cause) {
    return failure(ErrorKind::BackendFailure,
                   fmt::format("cannot start {}: {}", command.front(), std::generic_category().message(cause)));
}

} // namespace

Result<ChildProcess> ChildProcess::start(const Command& command, const std::filesystem::path& folder) {
    ChildProcess child;
    std::array<int, 2> sockets{};
    std::array<int, 2> errors{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0)
        return cannotStart(command, errno);
    child.m_socket = sockets[0];
    if (pipe2(errors.data(), O_CLOEXEC) != 0) {
        const int cause = errno;
        close(sockets[1]);
        return cannotStart(command, cause);
    }
    child.m_errors = errors[0];

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, sockets[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors[1], STDERR_FILENO);
    if (!folder.empty())
        posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    std::vector<char*> arguments;
    for (const std::string& word : command)
        arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    pid_t pid = -1;
    const int cause = posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(sockets[1]);
    close(errors[1]);
    if (cause != 0)
        return cannotStart(command, cause);
    child.m_pid = pid;
    return child;
}

ChildProcess::ChildProcess(ChildProcess&& other) noexcept
    : m_pid(std::exchange(other.m_pid, -1)), m_socket(std::exchange(other.m_socket, -1)),
      m_errors(std::exchange(other.m_errors, -1)), m_errorOutput(std::move(other.m_errorOutput)) {}

ChildProcess::~ChildProcess() {
    if (m_pid > 0) {
        kill(-m_pid, SIGKILL);
        waitpid(m_pid, nullptr, 0);
    }
    for (const int descriptor : {m_socket, m_errors})
        if (descriptor >= 0)
            close(descriptor);
}

bool ChildProcess::send(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = ::send(m_socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
    return true;
}

void ChildProcess::closeInput() const {
    shutdown(m_socket, SHUT_WR);
}

bool ChildProcess::receive(std::string& output) {
    constexpr int patienceMs = 20;
    std::array<pollfd, 2> streams{{{m_socket, POLLIN, 0}, {m_errors, POLLIN, 0}}};
    if (poll(streams.data(), streams.size(), patienceMs) <= 0)
        return true;
    if (streams[1].revents != 0 && !readSome(m_errors, m_errorOutput))
        close(std::exchange(m_errors, -1));
    return streams[0].revents == 0 || readSome(m_socket, output);
}

int ChildProcess::wait() {
    while (m_errors >= 0 && readSome(m_errors, m_errorOutput)) {
    }
    int status = 0;
    while (waitpid(m_pid, &status, 0) < 0 && errno == EINTR) {
    }
    m_pid = -1;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

Result<ProcessResult> runProcess(const Command& command, const std::filesystem::path& folder, const Control& control,
                                 Seconds timeout) {
    ChildProcess child = LEEWAY_TRY(ChildProcess::start(command, folder));
    child.closeInput();
    ProcessResult result;
    const Stopwatch clock;
    while (child.receive(result.output)) {
        if (control.stop.stop_requested())
            return cancelled();
        if (clock.elapsed() > timeout)
            return failure(ErrorKind::Timeout,
                           fmt::format("{} did not finish in {:g} s", command.front(), timeout.count()));
    }
    result.status = child.wait();
    result.errorOutput = child.errorOutput();
    return result;
}

} // namespace leeway
