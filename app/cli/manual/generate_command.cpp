#include "app/cli/manual/manual.h"

#include "core/model/card.h"

#include <CLI/App.hpp>

#include <iostream>

namespace leeway::cli {

namespace {

FlagHelp helpOf(const CLI::Option& option, std::string_view command) {
    FlagHelp flag{.help = option.get_description()};
    for (const std::string& name : option.get_snames())
        flag.names.push_back("-" + name);
    for (const std::string& name : option.get_lnames())
        flag.names.push_back("--" + name);
    if (option.get_items_expected_max() == 0)
        return flag;
    const std::string type = option.get_type_name().substr(0, option.get_type_name().find(':'));
    flag.value = flag.names.empty() ? option.get_name(true) : type == "INT" || type == "UINT" ? "N" : type;

    if (flag.value == "W" && command == "report")
        flag.extensions = {"leeway"};
    else if (flag.value == "W")
        flag.extensions = {"toml", "leeway"};
    else if (flag.value == "LAB")
        flag.extensions = {"lab.toml"};
    else if (flag.value.starts_with("X."))
        flag.extensions = {flag.value.substr(2)};
    flag.takesFile = !flag.extensions.empty() || type == "FILE" || flag.names.empty();
    flag.takesFolder = type == "DIR";
    if (type == "CARD")
        std::ranges::transform(knownCards(), std::back_inserter(flag.words), &Card::name);
    else if (option.check_lname("backend"))
        flag.words = {"auto", "cuda", "emulator", "slurm"};
    return flag;
}

std::vector<CommandHelp> commandsOf(const CLI::App& app) {
    std::vector<CommandHelp> commands;
    for (const CLI::App* command : app.get_subcommands([](const CLI::App* one) { return !one->get_group().empty(); })) {
        commands.push_back({command->get_name(), command->get_description(), command->get_footer()});
        for (const CLI::Option* option : command->get_options())
            if (!option->get_group().empty())
                commands.back().flags.push_back(helpOf(*option, command->get_name()));
    }
    return commands;
}

} // namespace

void addGenerateCommand(CLI::App& app) {
    CLI::App& command = *app.add_subcommand("generate", "Prints the man page, or a shell's completions")->group("");
    CLI::Option* what = command.add_option("WHAT")->required()->check(CLI::IsMember({"man", "bash", "zsh"}));
    command.callback([&app, what] {
        const auto kind = what->as<std::string>();
        std::cout << (kind == "man" ? manPage : kind == "bash" ? bashCompletion : zshCompletion)(commandsOf(app));
        throw CLI::Success();
    });
}

} // namespace leeway::cli
