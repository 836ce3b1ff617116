#pragma once

#include <string>
#include <vector>

namespace CLI {
class App;
} // namespace CLI

// The man page and the shells' completions, which are made from the very flags that the program reads.
namespace leeway::cli {

struct FlagHelp {
    std::vector<std::string> names; ///< With their hyphens. None for a positional argument.
    std::string value;              ///< `DIR`, `X.leeway`; empty if it takes none.
    std::string help;

    /// What can be offered for the value: these words, or folders, or files with these endings, or any file.
    std::vector<std::string> words;
    bool takesFolder = false;
    bool takesFile = false;
    std::vector<std::string> extensions;

    bool operator==(const FlagHelp&) const = default;
};

struct CommandHelp {
    std::string name;
    std::string help;
    std::string footer;
    std::vector<FlagHelp> flags;
};

[[nodiscard]] std::string manPage(const std::vector<CommandHelp>& commands);
[[nodiscard]] std::string bashCompletion(const std::vector<CommandHelp>& commands);
[[nodiscard]] std::string zshCompletion(const std::vector<CommandHelp>& commands);

/// Adds `leeway generate man|bash|zsh`, which the build runs and the help leaves out.
void addGenerateCommand(CLI::App& app);

} // namespace leeway::cli
