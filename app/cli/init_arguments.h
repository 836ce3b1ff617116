#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace CLI {
class App;
} // namespace CLI

namespace leeway::cli {

struct Arguments;

struct InitArguments {
    std::filesystem::path workload; ///< Empty for standard output.
    std::vector<std::string> options;
    bool lists = false;
};

void addInitCommand(CLI::App& app, Arguments& arguments);

} // namespace leeway::cli
