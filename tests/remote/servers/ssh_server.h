#pragma once

#include "tests/remote/servers/lab.h"

namespace leeway::testing {

/// A real sshd on loopback, whose one account has a home in the lab and reaches the lab's card. Under root, each server
/// is a Unix user of its own. The `ssh` on the PATH reads only the lab's configuration, where the account's name is
/// also a name for the host.
class SshServer {
public:
    explicit SshServer(Lab& lab, std::string account = "ada");

    [[nodiscard]] int port() const { return m_port.number(); }
    [[nodiscard]] std::filesystem::path home() const { return m_folder / "home"; }
    /// Where the backend keeps its files by default.
    [[nodiscard]] std::filesystem::path store() const;
    [[nodiscard]] std::filesystem::path clientFile(const std::string& name) const;
    /// Puts lines first in the client's configuration.
    void configureClient(const std::string& lines) const;
    /// How often `ssh` has been started.
    [[nodiscard]] std::size_t connections() const;

    /// Kills the sshd of each connection. What it started sees its input end.
    void dropConnections() const;
    void shutDown() const;

private:
    void setUpClient();

    Lab& m_lab;
    std::string m_account;
    std::filesystem::path m_folder;
    ReservedPort m_port;
    int m_user = 0;
    int m_process = 0;
};

} // namespace leeway::testing
