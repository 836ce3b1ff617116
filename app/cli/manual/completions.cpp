#include "app/cli/manual/manual.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway::cli {

namespace {

/// The statement that offers a flag's values. It needs nothing of the bash-completion package.
std::string bashOffer(const FlagHelp& flag) {
    if (flag.takesFolder)
        return "_leeway_files ''";
    if (flag.takesFile)
        return flag.extensions.empty() ? "_leeway_files '*'"
                                       : fmt::format("_leeway_files '*.{}'", fmt::join(flag.extensions, "' '*."));
    return fmt::format("_leeway_words '{}'", fmt::join(flag.words, " "));
}

/// For the inside of single quotes, in a specification of `_arguments` or `_describe`.
std::string zshText(std::string_view text) {
    std::string escaped;
    for (const char c : text)
        escaped += c == '\'' ? R"('\'')" : std::string(c == '[' || c == ']' || c == ':' || c == '\\' ? "\\" : "") + c;
    return escaped;
}

std::string zshOffer(const FlagHelp& flag) {
    if (flag.takesFolder)
        return "_files -/";
    // zsh takes the last parentheses for qualifiers, unless they hold a bar. These ask for plain files.
    if (flag.takesFile)
        return flag.extensions.empty() ? "_files"
                                       : fmt::format("_files -g \"*.({})(-.)\"", fmt::join(flag.extensions, "|"));
    return flag.words.empty() ? " " : fmt::format("({})", fmt::join(flag.words, " "));
}

const FlagHelp& argumentOf(const CommandHelp& command) {
    static const FlagHelp anyFile{.value = "FILE", .takesFile = true};
    const auto found = std::ranges::find_if(command.flags, [](const FlagHelp& flag) { return flag.names.empty(); });
    return found == command.flags.end() ? anyFile : *found;
}

} // namespace

std::string bashCompletion(const std::vector<CommandHelp>& commands) {
    std::string names;
    std::string cases;
    for (const CommandHelp& command : commands) {
        names += command.name + ' ';
        cases += fmt::format("    {})\n        case $previous in\n", command.name);
        std::vector<std::string> flags;
        for (const FlagHelp& flag : command.flags) {
            flags.insert(flags.end(), flag.names.begin(), flag.names.end());
            if (!flag.names.empty() && !flag.value.empty())
                cases += fmt::format("        {}) {} ;;\n", fmt::join(flag.names, " | "), bashOffer(flag));
        }
        cases += fmt::format("        *) if [[ $word == -* ]]; then _leeway_words '{}'; else {}; fi ;;\n"
                             "        esac\n        ;;\n",
                             fmt::join(flags, " "), bashOffer(argumentOf(command)));
    }
    return fmt::format(R"sh(# Completion of leeway for bash, from `leeway generate bash`.

_leeway_words() {{
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$word")
}}

# Folders, and the files that match one of some patterns.
_leeway_files() {{
    local pattern
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(
        compgen -d -- "$word"
        for pattern; do compgen -f -X "!$pattern" -- "$word"; done
    )
}}

_leeway() {{
    local word=$2 previous=$3
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _leeway_words '{}--help --version'
        return
    fi
    case ${{COMP_WORDS[1]}} in
{}    esac
}}

complete -F _leeway leeway
)sh",
                       names, cases);
}

std::string zshCompletion(const std::vector<CommandHelp>& commands) {
    std::string names;
    std::string cases;
    for (const CommandHelp& command : commands) {
        names += fmt::format("        '{}:{}'\n", command.name, zshText(command.help));
        cases += command.name + ")\n    _arguments";
        for (const FlagHelp& flag : command.flags)
            for (const std::string& name : flag.names)
                cases += fmt::format(" \\\n        '*{}[{}]{}'", name, zshText(flag.help),
                                     flag.value.empty() ? "" : ":" + zshText(flag.value) + ":" + zshOffer(flag));
        cases += fmt::format(" \\\n        '*:file:{}'\n    ;;\n", zshOffer(argumentOf(command)));
    }
    return fmt::format(R"sh(#compdef leeway
# Completion of leeway for zsh, from `leeway generate zsh`.

if ((CURRENT == 2)); then
    local -a verbs=(
{}    )
    _describe command verbs
    return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                       names, cases);
}

} // namespace leeway::cli
