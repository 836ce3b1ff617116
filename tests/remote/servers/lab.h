#pragma once

// What the tests' sshd and Slurm have in common. `scripts/setup --test` unpacks their programs.

#include "core/support/files.h"
#include "core/support/process.h"

#include <list>
#include <map>

namespace leeway::testing {

/// Throws if the condition is not met in a time that even a busy machine does not need.
void await(const std::string& what, const std::function<bool()>& condition);
[[nodiscard]] std::size_t countOf(std::string_view text, std::string_view part);

/// A port of 127.0.0.1 that nothing else is given while this lives, but that a server can listen on.
class ReservedPort {
public:
    ReservedPort();
    ReservedPort(const ReservedPort&) = delete;
    ReservedPort& operator=(const ReservedPort&) = delete;
    ~ReservedPort();

    [[nodiscard]] int number() const { return m_number; }

private:
    int m_socket = -1;
    int m_number = 0;
};

/// A scratch folder with a card in it, the servers that run from it, and the environment that leads to them.
/// When it goes, so does every process that the test has started, even one that has left its parent.
class Lab {
public:
    Lab();
    Lab(const Lab&) = delete;
    Lab& operator=(const Lab&) = delete;
    ~Lab();

    /// Every user can enter it.
    [[nodiscard]] const std::filesystem::path& folder() const { return m_folder.path(); }
    [[nodiscard]] static std::filesystem::path unpacked(const std::filesystem::path& relative);
    [[nodiscard]] static std::filesystem::path libraries();
    /// A null value removes it.
    void setVariable(const std::string& name, const char* value);
    void prependTo(const std::string& variable, const std::filesystem::path& folder);
    /// Starts a server with its output in `log`, and gives its process's number. It ends if the test crashes.
    int start(const std::filesystem::path& log, const Command& command, std::optional<int> user = {});
    /// Kills those descendants of one of the test's servers that run its program.
    static void killBelow(int process);

    /// With these, a program finds the driver's test double, and takes turns on this lab's card alone.
    [[nodiscard]] std::map<std::string, std::string> cardVariables() const;
    /// The double's log: see tests/cuda/driver_double.h.
    [[nodiscard]] std::string cardLog() const;
    /// Takes the card as another user's runner would, until the result goes. A runner must have used it before.
    [[nodiscard]] std::shared_ptr<void> holdCard() const;

private:
    ScratchFolder m_folder;
    std::list<ChildProcess> m_servers;
    std::map<std::string, std::optional<std::string>> m_variablesBefore;
};

} // namespace leeway::testing
