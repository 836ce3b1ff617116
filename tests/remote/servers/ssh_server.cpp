#include "tests/remote/servers/ssh_server.h"

#include "tests/testing.h"

#include <fmt/core.h>

#include <csignal>

namespace leeway::testing {

namespace fs = std::filesystem;

namespace {

/// Gives its public half.
std::string makeKey(const fs::path& file) {
    must(runProcess({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", file}));
    return must(readFile(file.string() + ".pub"));
}

void prepend(const fs::path& file, const std::string& text) {
    must(writeFile(file, text + readFile(file).value_or("")));
}

} // namespace

SshServer::SshServer(Lab& lab, std::string account)
    : m_lab(lab), m_account(std::move(account)), m_folder(lab.folder() / m_account) {
    // sshd would need a system account and a folder in /run to serve as root.
    static int nextUser = 64100;
    const bool isRoot = getuid() == 0;
    m_user = isRoot ? nextUser++ : static_cast<int>(getuid());
    const int group = isRoot ? m_user : static_cast<int>(getgid());
    if (!exists(clientFile("config")))
        setUpClient();

    fs::create_directories(home());
    fs::copy_file(Lab::unpacked("usr/sbin/sshd"), m_folder / "sshd");
    fs::copy_file(clientFile("key.pub"), m_folder / "authorized_keys");
    prepend(clientFile("known_hosts"), fmt::format("[127.0.0.1]:{} {}", port(), makeKey(m_folder / "host_key")));
    configureClient(fmt::format("Host {0}\nUser {0}\nPort {1}\n", m_account, port()));
    must(writeFile(m_folder / "passwd",
                   fmt::format("{}:x:{}:{}::{}:/bin/bash\n", m_account, m_user, group, home().string())));
    must(writeFile(m_folder / "group", fmt::format("{}:x:{}:\n", m_account, group)));
    must(writeFile(home() / ".bashrc", "printf 'Welcome to the lab'; echo 'No food near the server' >&2\n"));
    std::string variables;
    for (const auto& [name, value] : lab.cardVariables())
        variables += fmt::format(R"( "{}={}")", name, value);
    must(writeFile(m_folder / "config", fmt::format(R"(ListenAddress 127.0.0.1:{1}
HostKey "{0}/host_key"
AuthorizedKeysFile "{0}/authorized_keys"
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication yes
PermitOpen 127.0.0.1:{1}
SetEnv{2}
)",
                                                    m_folder.string(), port(), variables)));
    if (isRoot)
        must(runProcess({"chown", "-R", fmt::format("{0}:{0}", m_user), m_folder}));

    const fs::path log = lab.folder() / (m_account + ".log");
    m_process =
        lab.start(log,
                  {"env", "LD_PRELOAD=libnss_wrapper.so", "NSS_WRAPPER_PASSWD=" + (m_folder / "passwd").string(),
                   "NSS_WRAPPER_GROUP=" + (m_folder / "group").string(), m_folder / "sshd", "-D", "-e", "-f",
                   m_folder / "config"},
                  isRoot ? std::optional(m_user) : std::nullopt);
    await("sshd to listen", [&] { return countOf(readFile(log).value_or(""), "Server listening") != 0; });
}

void SshServer::setUpClient() {
    const fs::path folder = clientFile("");
    // Whatever the host's name, a test can reach nothing but its own servers.
    must(writeFile(clientFile("config"), fmt::format(R"(Host *
HostName 127.0.0.1
Port {1}
IdentityFile "{0}key"
IdentitiesOnly yes
IdentityAgent none
KexAlgorithms curve25519-sha256
UserKnownHostsFile "{0}known_hosts"
GlobalKnownHostsFile /dev/null
)",
                                                     folder.string(), port())));
    makeKey(clientFile("key"));
    must(writeFile(clientFile("bin/ssh"), R"(#!/bin/bash
folder=${0%/bin/ssh}
echo started >>"$folder/connections"
PATH=${PATH//"$folder/bin:"/}
exec ssh -F "$folder/config" "$@"
)"));
    fs::permissions(clientFile("bin/ssh"), fs::perms::owner_all);
    m_lab.prependTo("PATH", clientFile("bin"));
}

fs::path SshServer::store() const {
    return home() / ".cache" / fmt::format("leeway-{}", m_user);
}

fs::path SshServer::clientFile(const std::string& name) const {
    return m_lab.folder() / "ssh" / name;
}

void SshServer::configureClient(const std::string& lines) const {
    prepend(clientFile("config"), lines);
}

std::size_t SshServer::connections() const {
    return countOf(readFile(clientFile("connections")).value_or(""), "started");
}

void SshServer::dropConnections() const {
    Lab::killBelow(m_process);
}

void SshServer::shutDown() const {
    dropConnections();
    kill(m_process, SIGKILL);
}

} // namespace leeway::testing
