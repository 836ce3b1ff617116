#include "gpu-backends/remote/ssh/connection.h"

#include "core/support/files.h"
#include "gpu-backends/remote/common.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway::remote {

namespace {

constexpr std::string_view loggedInLine = "leeway-is-logged-in\n";
constexpr std::string_view wantsRunnerLine = "leeway-wants-the-runner\n";
/// With this, the script and the shell say that they failed by themselves, and did not lose the connection.
constexpr std::string_view gaveUpLine = "leeway-gave-up\n";
constexpr Seconds loginPatience{60};

/// The only text that a shell on the server reads. Nothing of the user's is in it: the folder comes on standard input.
/// It is one line with no single quote, backslash or exclamation mark, so that csh and fish pass it on as sh does.
std::string startScript(std::string_view runner) {
    const auto echo = [](std::string_view line) { return fmt::format("echo {}", line.substr(0, line.size() - 1)); };
    return fmt::format(
        R"sh(sh -c 'umask 077; {loggedIn}; IFS= read -r d || exit; )sh"
        R"sh(d="${{d:-${{XDG_CACHE_HOME:-$HOME/.cache}}}}/leeway-$(id -u)"; )sh"
        R"sh(r="$d/runners/{hash}/leeway-cuda-runner"; )sh"
        R"sh(mkdir -p "$d" && {{ test -O "$d" || {{ echo "$d belongs to another user" >&2; false; }}; }} && )sh"
        R"sh({{ test -x "$r" || {{ mkdir -p "${{r%/*}}" && {wantsRunner} && head -c {size} > "$r.$$" && )sh"
        R"sh(test $(wc -c < "$r.$$") -eq {size} && chmod u+x "$r.$$" && mv "$r.$$" "$r"; }}; }} && )sh"
        R"sh("$r" {flag} "$d" || {{ rm -f "$r.$$"; {gaveUp} >&2; }}')sh",
        fmt::arg("loggedIn", echo(loggedInLine)), fmt::arg("wantsRunner", echo(wantsRunnerLine)),
        fmt::arg("gaveUp", echo(gaveUpLine)), fmt::arg("hash", contentHash(runner)), fmt::arg("size", runner.size()),
        fmt::arg("flag", sshAgentFlag));
}

Command loginWords(const SshAddress& address) {
    Command words;
    if (!address.user.empty())
        words.insert(words.end(), {"-l", address.user});
    if (address.port)
        words.insert(words.end(), {"-p", std::to_string(*address.port)});
    return words;
}

Command sshCommand(const SshAddress& address, std::string_view runner) {
    // BatchMode does not reach the ssh of a jump host, which these keep from prompting.
    Command command{"env", "SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS=false", "ssh", "-T", "-x"};
    // These outrank the user's configuration. A master connection that the user has opened is still used.
    for (const char* option :
         {"BatchMode=yes", "ClearAllForwardings=yes", "ControlMaster=no", "RemoteCommand=none", "PermitLocalCommand=no",
          "ConnectTimeout=20", "ServerAliveInterval=10", "ServerAliveCountMax=3"})
        command.insert(command.end(), {"-o", option});
    std::ranges::copy(loginWords(address), std::back_inserter(command));
    command.insert(command.end(), {"--", address.host, startScript(runner)});
    return command;
}

/// What to do about a refusal that trying again would not mend, from what ssh said.
std::optional<std::string> remedyFor(std::string_view said, const SshAddress& address) {
    const auto says = [&](std::string_view words) { return said.find(words) != std::string_view::npos; };
    Command words = loginWords(address);
    words.push_back(address.host);
    const std::string login = fmt::format("ssh {}", fmt::join(words, " "));
    if (says("IDENTIFICATION HAS CHANGED"))
        return fmt::format("the server's key is not the one on record; ask its administrator why, then follow what "
                           "`{}` says",
                           login);
    if (says("Host key verification failed"))
        return fmt::format("run `{}` once in a terminal, to check and accept the server's key", login);
    if (says("Permission denied (") || says("Too many authentication failures"))
        return fmt::format("Leeway cannot type a password: see that `{}` asks for none, with ssh-copy-id and ssh-add",
                           login);
    if (says("env: ") && says("No such file"))
        return "install OpenSSH's client";
    if (says("Bad configuration option") || says("Bad owner or permissions"))
        return "correct the OpenSSH configuration";
    return std::nullopt;
}

} // namespace

Result<void> Connection::open(const Control& control) {
    m_mayRecover = false;
    Result<void> started = start(control);
    if (!started)
        close();
    return started;
}

void Connection::close() {
    m_ssh.reset();
    m_received.clear();
}

Result<void> Connection::start(const Control& control) {
    control.report("connecting to " + m_address.host);
    const std::string runner = LEEWAY_TRY(readFile(programFolder() / "leeway-cuda-runner"));
    m_phase = Phase::LoggingIn;
    m_ssh.emplace(LEEWAY_TRY(ChildProcess::start(sshCommand(m_address, runner))));
    LEEWAY_TRY(awaitLine({loggedInLine}, control));
    m_phase = Phase::StartingRunner;
    LEEWAY_TRY(sendBytes(m_address.folder + '\n', control));
    if (LEEWAY_TRY(awaitLine({wantsRunnerLine, agentGreeting}, control)) == wantsRunnerLine) {
        control.report("copying the runner");
        LEEWAY_TRY(sendBytes(runner, control));
        LEEWAY_TRY(awaitLine({agentGreeting}, control));
    }
    m_phase = Phase::Working;
    return {};
}

Result<std::string_view> Connection::awaitLine(std::initializer_list<std::string_view> lines, const Control& control) {
    constexpr std::size_t mostChatter = 1 << 20;
    while (m_received.size() < mostChatter) {
        for (const std::string_view line : lines)
            if (const std::size_t start = m_received.find(line); start != std::string::npos) {
                m_received.erase(0, start + line.size());
                return line;
            }
        LEEWAY_TRY(receiveMore(control, loginPatience));
    }
    return failure(ErrorKind::BackendFailure, fmt::format("the login scripts on {} print without end", m_address.host));
}

Result<void> Connection::send(const Message& message, const Control& control,
                              const std::function<void(std::size_t)>& onSent) {
    LEEWAY_TRY(sendBytes(message.header(), control));
    return sendBytes(message.body, control, onSent);
}

Result<void> Connection::sendBytes(std::string_view bytes, const Control& control,
                                   const std::function<void(std::size_t)>& onSent) {
    constexpr std::size_t partBytes = 1 << 20;
    while (!bytes.empty()) {
        const std::string_view part = bytes.substr(0, partBytes);
        const bool isSent = [&] {
            // This wakes a send that a dead network holds up.
            const std::stop_callback onStop(control.stop, [&] { m_ssh->closeInput(); });
            return m_ssh->send(part);
        }();
        if (control.stop.stop_requested()) {
            close();
            return cancelled();
        }
        if (!isSent)
            return ended();
        bytes.remove_prefix(part.size());
        if (onSent)
            onSent(part.size());
    }
    return {};
}

Result<Message> Connection::receive(const Control& control, Seconds patience) {
    while (true) {
        Result<std::optional<Message>> message = Message::takeFrom(m_received);
        if (!message) {
            m_mayRecover = false;
            close();
            return Failure(message.error());
        }
        if (*message)
            return std::move(**message);
        LEEWAY_TRY(receiveMore(control, patience));
    }
}

Result<void> Connection::receiveMore(const Control& control, Seconds patience) {
    const Stopwatch silence;
    for (const std::size_t before = m_received.size(); m_received.size() == before;) {
        if (control.stop.stop_requested())
            return cancelled();
        if (!m_ssh->receive(m_received))
            return ended();
        if (m_received.size() == before && silence.elapsed() > patience) {
            m_mayRecover = true;
            close();
            return failure(ErrorKind::BackendFailure,
                           fmt::format("{} has not answered for {:g} s", m_address.host, patience.count()));
        }
    }
    return {};
}

Failure Connection::ended() {
    // ssh says why as it ends. A ProxyCommand may outlive it and hold its standard error, so this wait is bounded.
    for (const Stopwatch clock; m_ssh->receive(m_received) && clock.elapsed() < Seconds(1);) {
    }
    m_ssh->receive(m_received);
    std::string said = m_ssh->errorOutput();
    close();
    const auto failed = [&](std::string_view what, const std::string& remedy) {
        const std::string words = lastWordsOf(said);
        return failure(ErrorKind::BackendFailure, fmt::format("{} {}", what, m_address.host),
                       words + (words.empty() || remedy.empty() ? "" : "\n") + remedy);
    };
    if (m_phase == Phase::LoggingIn) {
        const std::optional<std::string> remedy = remedyFor(said, m_address);
        m_mayRecover = !remedy;
        return failed("cannot log in to", remedy.value_or("check the address, and that ssh reaches it"));
    }
    const std::size_t gaveUp = said.find(gaveUpLine);
    said.resize(std::min(said.size(), gaveUp));
    // A runner that was killed is worth another start.
    m_mayRecover = gaveUp == std::string::npos || m_phase == Phase::Working;
    if (gaveUp == std::string::npos)
        return failed("lost the connection to", "");
    if (m_phase == Phase::Working)
        return failed("the runner ended on", "");
    return failed("cannot start the runner on",
                  "it needs a folder where it can write and run programs (name one as in ssh://HOST/FOLDER), this "
                  "machine's kind of processor, and a C library as new");
}

} // namespace leeway::remote
