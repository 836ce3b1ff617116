#include "app/cli/capture_command.h"

#include "app/cli/report.h"
#include "app/cli/task.h"
#include "core/capture/capture.h"

#include <CLI/App.hpp>
#include <nlohmann/json.hpp>

#include <iostream>

namespace leeway::cli {

namespace {

CLI::App& addProgramCommand(CLI::App& app, Arguments& arguments, const char* name, Verb verb, const char* help) {
    capture::UserProgram& program = arguments.capture->program;
    CLI::App& command = *app.add_subcommand(name, help)->allow_extras();
    command.callback([&arguments, &program, &command, verb] {
        arguments.verb = verb;
        program.buildWords = command.remaining();
    });
    command.footer(std::string("All else is as for nvcc, and what follows -- goes to the program:\n  leeway ") + name +
                   " main.cu util.c -Iinc -DN=64 -O2" + (verb == Verb::Capture ? " -o main.toml" : "") +
                   " -- input.txt 10");
    command.add_option("--stdin", program.input, "The program's standard input; empty by default")->type_name("FILE");
    command
        .add_option_function<double>(
            "--timeout", [&program](double seconds) { program.timeLimit = Seconds(seconds); },
            "Ends the program after this long")
        ->check(CLI::Range(1e-3, 1e7).description(""))
        ->type_name("SECONDS");
    command
        .add_option("--device", arguments.environment.device,
                    "The card to emulate, or a card file; h100-sxm by default")
        ->type_name("CARD");
    command
        .add_option("--threads", arguments.environment.runOptions.threads,
                    "The emulator's threads; one for each core by default")
        ->check(CLI::Range(1, 1024).description(""));
    return command;
}

/// With JSON on standard output, the program's own goes with its errors.
capture::Listener printerOf(ProgressLine& progress, bool keepsOutputFree, bool& isMidLine) {
    return [&progress, &isMidLine, keepsOutputFree](capture::Stream stream, std::string_view text) {
        progress.clear();
        const bool isOutput = stream == capture::Stream::Output && !keepsOutputFree;
        (isOutput ? std::cout : std::cerr) << text << std::flush;
        if (isOutput)
            isMidLine = !text.ends_with('\n');
    };
}

std::string captureJson(const capture::Report& report) {
    using Json = nlohmann::ordered_json;
    Json checks = Json::array();
    for (const capture::Check& check : report.checks) {
        checks.push_back({{"buffer", check.buffer}, {"got_back", check.wasGotBack}, {"same", check.isSame}});
        if (check.largestDifference)
            checks.back()["max_abs"] = *check.largestDifference;
    }
    const Json json{{"workload", report.workload},
                    {"backend", report.ranOnGpu ? "cuda" : "emulator"},
                    {"program_status", report.programStatus ? Json(*report.programStatus) : Json()},
                    {"kernels", report.kernels},
                    {"launches", report.launches},
                    {"steps", report.steps},
                    {"buffers", report.buffers},
                    {"replay_same", report.replaysExactly()},
                    {"replay", checks}};
    return commandJson(json, report.warnings);
}

} // namespace

int addProgramCommands(CLI::App& app, Arguments& arguments, std::span<const char* const> words) {
    capture::Request& request = *(arguments.capture = std::make_shared<capture::Request>());
    CLI::App& capturing =
        addProgramCommand(app, arguments, "capture", Verb::Capture,
                          "Builds and runs your program, and writes its launches and data as a workload");
    capturing.add_option("-o,--output", request.workload, "The workload to write; by default, beside the first source")
        ->type_name("X.toml");
    capturing.add_flag("--force", request.replaces, "Replaces a workload that exists");
    capturing.add_option("--kernel", request.picks.kernels, "Takes only this kernel's launches; repeatable")
        ->allow_extra_args(false)
        ->type_name("NAME");
    const auto pickLaunches = [&request](const std::string& range) {
        if (const Result<void> picked = request.picks.setLaunches(range); !picked)
            throw CLI::ValidationError("--launches", picked.error().message + "; " + picked.error().hint);
    };
    capturing
        .add_option_function<std::string>("--launches", pickLaunches,
                                          "Takes only these, counted from 1, and then stops the program: 5, 5-8 or 5-")
        ->type_name("RANGE");
    capturing.add_option("--backend", arguments.environment.backend, "auto (the default), cuda or emulator")
        ->check(CLI::IsMember({"auto", "cuda", "emulator"}).description(""))
        ->type_name("NAME");
    capturing.add_flag("--json", arguments.json, "Prints JSON");
    capturing.add_flag_callback(
        "--no-cache", [&] { arguments.environment.useCache = false; }, "Neither reads nor writes the cache");
    addProgramCommand(app, arguments, "emulate", Verb::Emulate, "Builds your program, and runs it on the emulator");

    const std::string_view verb = words.size() > 1 ? words[1] : "";
    auto end = words.end();
    if (verb == "capture" || verb == "emulate")
        end = std::ranges::find(words, std::string_view("--"));
    if (end != words.end())
        request.program.arguments.assign(end + 1, words.end());
    return static_cast<int>(end - words.begin());
}

Result<ExitStatus> captureWorkload(const Arguments& arguments, const Control& control, ProgressLine& progress) {
    const Environment environment = LEEWAY_TRY(makeEnvironment(arguments.environment, control));
    bool isMidLine = false;
    const capture::Report report = LEEWAY_TRY(
        captureProgram(*arguments.capture, environment, printerOf(progress, arguments.json, isMidLine), control));
    progress.clear();
    if (arguments.json) {
        std::cout << captureJson(report);
        return Done;
    }
    std::cout << (isMidLine ? "\n" : "");
    for (const std::string& sentence : report.summary())
        std::cout << sentence << '\n';
    std::cout.flush();
    for (const std::string& warning : report.warnings)
        std::cerr << "warning: " << warning << '\n';
    return Done;
}

Result<ExitStatus> emulateProgram(const Arguments& arguments, const Control& control, ProgressLine& progress) {
    const EnvironmentRequest& request = arguments.environment;
    const capture::Runtime runtime{.card =
                                       LEEWAY_TRY(findCard(request.device.empty() ? defaultCardName : request.device)),
                                   .threads = request.runOptions.threads};
    bool isMidLine = false;
    return static_cast<ExitStatus>(LEEWAY_TRY(
        emulateProgram(arguments.capture->program, runtime, printerOf(progress, false, isMidLine), control)));
}

} // namespace leeway::cli
