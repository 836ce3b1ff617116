#include "app/cli/manual/manual.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway::cli {

namespace {

constexpr std::string_view pageTemplate =
#include "leeway.1.in.inc"
    ;

std::string asRoff(std::string_view text) {
    std::string roff = "\\&";
    for (const char c : text)
        roff += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\n' ? "\n.br\n\\&" : std::string(1, c);
    return roff;
}

std::string entryOf(const FlagHelp& flag) {
    return fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", asRoff(fmt::to_string(fmt::join(flag.names, ", "))),
                       flag.names.empty() ? "" : " ", asRoff(flag.value), asRoff(flag.help));
}

/// The flags that every command with a workload has.
std::vector<FlagHelp> sharedFlags(const std::vector<CommandHelp>& commands) {
    std::vector<FlagHelp> shared;
    for (const CommandHelp& command : commands) {
        if (std::ranges::count(command.flags, "W", &FlagHelp::value) == 0 ||
            std::ranges::count(command.flags, "CHOICE", &FlagHelp::value) == 0)
            continue;
        if (shared.empty())
            shared = command.flags;
        std::erase_if(shared, [&](const FlagHelp& flag) { return std::ranges::count(command.flags, flag) == 0; });
    }
    return shared;
}

} // namespace

std::string manPage(const std::vector<CommandHelp>& commands) {
    const std::vector<FlagHelp> shared = sharedFlags(commands);
    std::string sections;
    for (const CommandHelp& command : commands) {
        const auto has = [&](const FlagHelp& flag) { return std::ranges::count(command.flags, flag) > 0; };
        const bool hasShared = std::ranges::all_of(shared, has);
        sections += ".SS leeway " + command.name;
        for (const FlagHelp& flag : command.flags)
            sections += flag.names.empty() ? " " + flag.value : "";
        sections += fmt::format("\n{}.{}\n", asRoff(command.help), hasShared ? " It takes the common options." : "");
        for (const FlagHelp& flag : command.flags)
            if ((!hasShared || std::ranges::count(shared, flag) == 0) && std::ranges::count(flag.names, "--help") == 0)
                sections += entryOf(flag);
        if (!command.footer.empty())
            sections += ".PP\n" + asRoff(command.footer) + '\n';
    }
    std::string common;
    for (const FlagHelp& flag : shared)
        common += entryOf(flag);
    return fmt::format(fmt::runtime(pageTemplate), fmt::arg("version", LEEWAY_VERSION), fmt::arg("commands", sections),
                       fmt::arg("common", common));
}

} // namespace leeway::cli
