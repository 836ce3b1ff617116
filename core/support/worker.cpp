#include "core/support/worker.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstring>
#include <mutex>
#include <poll.h>
#include <thread>
#include <unistd.h>

namespace leeway {

namespace {

/// Precedes each message. Both ends are on one machine, so it travels as it lies in memory.
struct Header {
    enum class Kind : std::uint64_t { Payload, Progress };
    Kind kind = Kind::Payload;
    std::uint64_t size = 0;
    double fraction = -1; ///< Of progress; negative if not known.
};

std::string frame(Header::Kind kind, std::string_view body, double fraction = -1) {
    const Header header{kind, body.size(), fraction};
    return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(body);
}

} // namespace

Result<void> Worker::start() {
    if (!m_child)
        m_child.emplace(LEEWAY_TRY(ChildProcess::start(m_command)));
    return {};
}

Result<std::string> Worker::call(std::string_view request, const Control& control, Seconds timeout) {
    if (control.stop.stop_requested())
        return cancelled();
    LEEWAY_TRY(start());
    Result<std::string> reply = exchange(request, control, timeout);
    if (!reply)
        m_child.reset();
    return reply;
}

Result<std::string> Worker::exchange(std::string_view request, const Control& control, Seconds timeout) {
    const std::string name = std::filesystem::path(m_command.front()).filename();
    const Stopwatch clock;
    std::string received;
    bool alive = m_child->send(frame(Header::Kind::Payload, request));
    while (alive) {
        alive = m_child->receive(received);
        Header header;
        while (received.size() >= sizeof header) {
            std::memcpy(&header, received.data(), sizeof header);
            if (received.size() - sizeof header < header.size)
                break;
            std::string body = received.substr(sizeof header, header.size);
            if (header.kind == Header::Kind::Payload)
                return body;
            control.report(std::move(body), header.fraction < 0 ? std::nullopt : std::optional(header.fraction));
            received.erase(0, sizeof header + header.size);
        }
        if (control.stop.stop_requested())
            return cancelled();
        if (clock.elapsed() > timeout)
            return failure(ErrorKind::Timeout, fmt::format("{} did not answer in {:g} s", name, timeout.count()));
    }
    const int status = m_child->wait();
    const std::string& errors = m_child->errorOutput();
    constexpr std::size_t mostShown = 2000;
    return failure(ErrorKind::BackendFailure,
                   status > 128 ? fmt::format("{} crashed: {}", name, strsignal(status - 128))
                                : fmt::format("{} ended with status {}", name, status),
                   errors.substr(errors.size() - std::min(errors.size(), mostShown)));
}

int serveRequests(const std::function<std::string(std::string_view, const Control&)>& handler) {
    std::FILE* replies = fdopen(dup(STDOUT_FILENO), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::thread([] {
        pollfd parent{STDIN_FILENO, POLLRDHUP, 0};
        while (poll(&parent, 1, -1) <= 0) {
        }
        _exit(0);
    }).detach();

    std::mutex sending;
    const auto send = [&](const std::string& message) {
        const std::scoped_lock lock(sending);
        std::fwrite(message.data(), 1, message.size(), replies);
        std::fflush(replies);
    };
    const Control control{.onProgress = [&](const Progress& progress) {
        send(frame(Header::Kind::Progress, progress.stage, progress.fraction.value_or(-1)));
    }};
    for (Header header; std::fread(&header, sizeof header, 1, stdin) == 1;) {
        std::string request(header.size, '\0');
        if (std::fread(request.data(), 1, request.size(), stdin) != request.size())
            return 1;
        send(frame(Header::Kind::Payload, handler(request, control)));
    }
    return 0;
}

} // namespace leeway
