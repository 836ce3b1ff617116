#pragma once

#include "core/support/error.h"

#include <optional>

namespace leeway {

/// `ssh://[USER@]HOST[:PORT][/FOLDER]`. What is left out comes from the user's OpenSSH configuration.
struct SshAddress {
    static constexpr std::string_view scheme = "ssh://";

    std::string user;
    std::string host; ///< An IPv6 address has no brackets here.
    std::optional<int> port;
    std::string folder; ///< On the server, absolute, and taken as it is written.

    /// OpenSSH pastes the host and the user into the shell commands of its configuration, such as ProxyCommand, so
    /// both are held to characters that mean nothing to a shell, and may not start with a dash.
    [[nodiscard]] static Result<SshAddress> parse(std::string_view text);
    [[nodiscard]] std::string text() const;

    bool operator==(const SshAddress&) const = default;
};

} // namespace leeway
