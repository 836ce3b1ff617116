#include "app/cli/report.h"
#include "app/cli/task.h"
#include "core/draft/init/drafter.h"
#include "core/support/files.h"

#include <CLI/App.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace leeway::cli {

namespace {

nlohmann::ordered_json kernelChoicesJson(const std::vector<draft::KernelChoice>& kernels) {
    nlohmann::ordered_json list = nlohmann::ordered_json::array();
    for (const draft::KernelChoice& kernel : kernels)
        list.push_back({{"name", kernel.name},
                        {"file", kernel.where.file},
                        {"line", kernel.where.line},
                        {"launched", kernel.isLaunched}});
    return list;
}

Result<void> checkFreeForDraft(const Arguments& arguments) {
    const std::filesystem::path& file = arguments.init.workload;
    if (file.empty())
        return {};
    if (file.extension() != ".toml")
        return badInput({file}, "the name of a workload ends in .toml");
    if (std::error_code ignored; exists(symlink_status(file, ignored)) && !arguments.force)
        return badInput({file}, "the file exists", "replace it with --force, or name another with -o");
    return {};
}

void printDrafted(const draft::Drafted& drafted, const Task& task) {
    const std::filesystem::path& file = task.arguments.init.workload;
    if (task.arguments.json) {
        constexpr const char* verdicts[] = {"runs", "not_finite", "writes_nothing", "fails"};
        nlohmann::ordered_json body{{"kernel", drafted.kernel},
                                    {"verdict", verdicts[static_cast<int>(drafted.verdict)]},
                                    {"trials", drafted.trials},
                                    {"workload", drafted.text},
                                    {"kernels", kernelChoicesJson(drafted.kernels)}};
        if (drafted.failure)
            body["failure"] = toString(*drafted.failure);
        std::cout << commandJson(body, task.warnings);
        return;
    }
    std::cout << (file.empty() ? drafted.text : fmt::format("Wrote {} for '{}'.\n", file.string(), drafted.kernel))
              << std::flush;
    std::vector<std::string> notes{describe(drafted)};
    if (task.arguments.kernel.empty() && drafted.kernels.size() > 1)
        notes.push_back(fmt::format("The source has {} kernels. --list names them, and --kernel picks one.",
                                    drafted.kernels.size()));
    note(notes);
}

} // namespace

void addInitCommand(CLI::App& app, Arguments& arguments) {
    CLI::App& command = *app.add_subcommand("init", "Drafts a workload for a kernel, and tries it on the emulator");
    command.callback([&] { arguments.verb = Verb::Init; });
    InitArguments& init = arguments.init;
    command.add_option("SOURCE", arguments.input, "The CUDA source")->required()->type_name("X.cu");
    command.add_option("-o,--output", init.workload, "The workload to write; standard output by default")
        ->type_name("W.toml");
    command.add_option("--kernel", arguments.kernel, "The kernel, or a template's instance; by default the longest")
        ->type_name("NAME");
    command.add_flag("--list", init.lists, "Lists the kernels, and drafts nothing");
    command.add_flag("--force", arguments.force, "Replaces a file that exists");
    const auto addRepeatable = [&](const std::string& name, const std::string& prefix, const char* help) {
        const auto add = [&init, prefix](const std::vector<std::string>& values) {
            for (const std::string& value : values)
                init.options.push_back(prefix + value);
        };
        return command.add_option_function<std::vector<std::string>>(name, add, help)->allow_extra_args(false);
    };
    addRepeatable("-I", "-I", "A folder of headers; repeatable")->type_name("DIR");
    addRepeatable("-D", "-D", "A macro; repeatable")->type_name("NAME[=VALUE]");
    addRepeatable("--option", "", "Another item for the workload's options, as --option=-std=c++20")->type_name("FLAG");
    command.add_option("--device", arguments.environment.device, "The card to compile for")->type_name("CARD");
    command
        .add_option_function<double>(
            "--timeout", [&](double seconds) { arguments.environment.runOptions.timeout = Seconds(seconds); },
            "As for a run, 60 by default; each trial gets a sixth of it")
        ->check(CLI::Range(1e-3, 1e7).description(""))
        ->type_name("SECONDS");
    command.add_flag("--json", arguments.json, "Prints JSON");
    command.add_flag_callback(
        "--no-cache", [&] { arguments.environment.useCache = false; }, "Neither reads nor writes the cache");
}

Result<ExitStatus> initWorkload(Task& task) {
    const Arguments& arguments = task.arguments;
    const std::filesystem::path& file = arguments.init.workload;
    draft::DraftRequest request{arguments.input, file.empty() ? "draft.toml" : file, arguments.kernel,
                                arguments.init.options};
    // The user names folders from where they stand, and a workload from where it lies.
    for (std::string& option : request.options)
        if (option.starts_with("-I") && !option.starts_with("-I/"))
            option = "-I" + folderOf(std::filesystem::path(option.substr(2)) / "header")
                                .lexically_relative(folderOf(request.workload))
                                .string();
    EnvironmentRequest wanted = arguments.environment;
    wanted.backend = "emulator";
    const Environment environment = LEEWAY_TRY(makeEnvironment(wanted));

    if (arguments.init.lists) {
        const auto kernels = LEEWAY_TRY(draft::listKernels(request, environment, task.control));
        task.progress.clear();
        if (arguments.json)
            std::cout << commandJson({{"kernels", kernelChoicesJson(kernels)}}, task.warnings);
        else
            for (const draft::KernelChoice& kernel : kernels)
                std::cout << fmt::format("{}:{}: {}\n", kernel.where.file, kernel.where.line, kernel.name);
        return Done;
    }
    LEEWAY_TRY(checkFreeForDraft(arguments));
    const draft::Drafted drafted = LEEWAY_TRY(draft::draftWorkload(request, environment, task.control));
    LEEWAY_TRY(checkFreeForDraft(arguments));
    if (!file.empty())
        LEEWAY_TRY(writeFile(file, drafted.text));
    task.progress.clear();
    printDrafted(drafted, task);
    return drafted.verdict == draft::Verdict::Fails ? RunFailed : Done;
}

} // namespace leeway::cli
