#include "app/cli/lab_command.h"

#include "core/labs/record.h"
#include "core/labs/verify.h"

#include <CLI/App.hpp>
#include <fmt/core.h>

#include <iostream>

namespace leeway::cli {

void addLabCommand(CLI::App& app, Arguments& arguments) {
    CLI::App& command = *app.add_subcommand("lab", "Checks a lab, by working through it with its solutions");
    command.callback([&arguments] { arguments.verb = Verb::Lab; });
    command.add_option("LAB", arguments.input, "A lab (.lab.toml)")->required()->type_name("FILE");
    command.add_flag_callback(
        "--no-cache", [&] { arguments.environment.useCache = false; }, "Neither reads nor writes the cache");
    command.footer("Exit status: 0 every step is sound; 1 one is not; 2 bad input; 3 a kernel failed.");
}

Result<ExitStatus> checkLab(Task& task) {
    const labs::Lab lab = LEEWAY_TRY(labs::readLab(task.arguments.input));
    const auto make = [&](const std::string& card) {
        return makeEnvironment({.backend = "emulator", .device = card, .useCache = task.arguments.environment.useCache},
                               task.control);
    };
    const auto report = [&](const labs::Attempt& attempt, const labs::Problems& problems) {
        task.progress.clear();
        std::cout << labs::stepRecordOf(attempt, attempt.current()) << '\n' << std::flush;
        for (const Error& problem : problems)
            std::cerr << toString(problem) << '\n';
    };
    const std::size_t unsound = LEEWAY_TRY(labs::verifyLab(lab, {make, report}, task.control));
    std::cout << fmt::format("{}: {} of {} steps are sound\n", lab.title, lab.steps.size() - unsound, lab.steps.size());
    return unsound == 0 ? Done : OverBudget;
}

} // namespace leeway::cli
