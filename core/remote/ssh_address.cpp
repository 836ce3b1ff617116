#include "core/remote/ssh_address.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace leeway {

namespace {

constexpr int lastPort = 65535;

Result<std::string> plainName(std::string_view name, std::string_view what, std::string_view signs) {
    const auto isPlain = [&](char letter) {
        return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
               (letter >= 'A' && letter <= 'Z') || signs.find(letter) != std::string_view::npos;
    };
    if (name.empty())
        return badInput({}, fmt::format("the server's address has no {}", what), "write ssh://[USER@]HOST[:PORT]");
    if (name.starts_with('-') || !std::ranges::all_of(name, isPlain))
        return badInput({}, fmt::format("'{}' is not a {}", name, what),
                        "use letters, digits, dots, dashes and underscores, and no dash first; a Host entry in "
                        "~/.ssh/config can stand for anything else");
    return std::string(name);
}

Result<int> portOf(std::string_view text) {
    int port = 0;
    if (std::from_chars(text.begin(), text.end(), port).ptr != text.end() || port < 1 || port > lastPort)
        return badInput({}, fmt::format("'{}' is not a port", text),
                        fmt::format("write a number from 1 to {}; an IPv6 address goes in brackets", lastPort));
    return port;
}

} // namespace

Result<SshAddress> SshAddress::parse(std::string_view text) {
    if (!text.starts_with(scheme))
        return badInput({}, fmt::format("'{}' does not start with {}", text, scheme));
    text.remove_prefix(scheme.size());
    SshAddress address;
    if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
        address.folder = slash + 1 == text.size() ? "" : text.substr(slash);
        text = text.substr(0, slash);
        if (std::ranges::any_of(address.folder, [](unsigned char letter) { return letter < ' '; }))
            return badInput({}, "the server's folder holds a line break or a control character");
    }
    if (const std::size_t at = text.rfind('@'); at != std::string_view::npos) {
        if (text.substr(0, at).find(':') != std::string_view::npos)
            return badInput({}, "the server's address cannot hold a password", "log in with a key");
        address.user = LEEWAY_TRY(plainName(text.substr(0, at), "user name", "._-@"));
        text.remove_prefix(at + 1);
    }
    const std::size_t bracket = text.starts_with('[') ? text.find(']') : std::string_view::npos;
    if (const std::size_t colon = text.find(':', bracket == std::string_view::npos ? 0 : bracket);
        colon != std::string_view::npos) {
        address.port = LEEWAY_TRY(portOf(text.substr(colon + 1)));
        text = text.substr(0, colon);
    }
    const bool isIpv6 = text.starts_with('[') && text.ends_with(']');
    address.host =
        LEEWAY_TRY(plainName(isIpv6 ? text.substr(1, text.size() - 2) : text, "host name", isIpv6 ? ".:" : "._-"));
    return address;
}

std::string SshAddress::text() const {
    return fmt::format("{}{}{}{}{}", scheme, user.empty() ? "" : user + '@',
                       host.find(':') == std::string::npos ? host : '[' + host + ']',
                       port ? fmt::format(":{}", *port) : "", folder);
}

} // namespace leeway
