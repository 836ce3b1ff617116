#include "app/cli/arguments.h"

#include "app/cli/capture_command.h"
#include "app/cli/doctor/doctor_command.h"
#include "app/cli/lab_command.h"
#include "app/cli/manual/manual.h"
#include "app/cli/remote_flags.h"
#include "core/explore/errors/lowering.h"
#include "core/explore/faults/fault_campaign.h"
#include "core/workload/workload.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <charconv>

namespace leeway::cli {

namespace {

double parseBudget(const std::string& text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const std::string unit = CLI::detail::trim_copy(end);
    if (error != std::errc() || !std::isfinite(value) || value < 0 || !(unit.empty() || unit == "%"))
        throw CLI::ValidationError("--max-error", "'" + text + "' is not an error budget; write 5% or 0.05");
    if (unit.empty() && value > 1)
        std::cerr << "note: --max-error " << text << " is " << value * 100 << "%; for " << text << "%, add the sign\n";
    return unit.empty() ? value : value / 100;
}

void addBudget(CLI::App& command, Arguments& arguments, const char* help) {
    command
        .add_option_function<std::string>(
            "--max-error", [&](const std::string& text) { arguments.maxError = parseBudget(text); }, help)
        ->type_name("BUDGET");
}

void addTimeLimit(CLI::App& command, Arguments& arguments, const char* help) {
    command
        .add_option_function<double>(
            "--time-limit", [&](double seconds) { arguments.timeLimit = Seconds(seconds); }, help)
        ->check(CLI::Range(1e-3, 1e7).description(""))
        ->type_name("SECONDS");
}

CLI::Validator oneOf(std::span<const std::string_view> words) {
    return CLI::IsMember(std::vector<std::string>(words.begin(), words.end())).description("");
}

void addReference(CLI::App& command, Arguments& arguments) {
    const auto choose = [&](const std::string& name) {
        const auto* found = std::ranges::find(referenceNames, name);
        arguments.settings.push_back(settingFor(static_cast<Reference>(found - referenceNames.begin())));
    };
    command
        .add_option_function<std::string>("--reference", choose,
                                          "What errors are against: baseline, or f64 for a run in doubles")
        ->check(oneOf(referenceNames))
        ->type_name("RUN");
}

CLI::Option* addSave(CLI::App& command, Arguments& arguments, const char* help) {
    CLI::Option* save = command.add_option("--save", arguments.savePath, help)->type_name("X.leeway");
    command.add_flag("--embed", arguments.embedsData, "Puts the data files into it too, up to 256 MiB")->needs(save);
    return save;
}

void addReportOptions(CLI::App& command, Arguments& arguments) {
    for (const char* flag : {"--apply", "--set", "--variant"})
        command.remove_option(command.get_option(flag));
    command.get_option("W")->description("A saved exploration (.leeway)");
    command.add_option("-o,--output", arguments.reportPath, "The page to write")->required()->type_name("X.html");
    command
        .add_option("--pictures", arguments.mostPictured,
                    "The most variants to run again for pictures of their outputs; 12 by default")
        ->check(CLI::Range(0, 10'000).description(""))
        ->type_name("N");
}

void addInspectOptions(CLI::App& command, Arguments& arguments) {
    command.add_flag("--cross-check", arguments.crossCheck, "Also runs nvcc's baseline, and compares the outputs");
    command.add_flag_callback(
        "--no-ranges", [&] { arguments.findsRanges = false; }, "Leaves out the values' ranges and flags");
    addTimeLimit(command, arguments,
                 "The longest that each run for the ranges and the access patterns may take; 5 by default");
}

void addErrorsOptions(CLI::App& command, Arguments& arguments) {
    static constexpr std::array<std::string_view, 3> views{"histogram", "iterations", "variables"};
    const auto choose = [&](const std::vector<std::string>& names) {
        arguments.errorViews.clear();
        for (const std::string& name : names)
            arguments.errorViews.push_back(static_cast<ErrorView>(std::ranges::find(views, name) - views.begin()));
    };
    command
        .add_option_function<std::vector<std::string>>("--only", choose,
                                                       "histogram, iterations or variables; repeatable")
        ->allow_extra_args(false)
        ->delimiter(',')
        ->check(oneOf(views))
        ->type_name("PART");
    command
        .add_option("--to", arguments.loweredType,
                    "What to lower each variable to: f16, bf16 or f32; by default the next")
        ->check(oneOf(loweredTypes))
        ->type_name("TYPE");
    addReference(command, arguments);
}

void addExploreOptions(CLI::App& command, Arguments& arguments) {
    search::Goal& goal = arguments.search.goal;
    command
        .add_option_function<std::vector<std::string>>(
            "--max-error",
            [&](const std::vector<std::string>& texts) {
                std::ranges::transform(texts, std::back_inserter(goal.budgets), parseBudget);
            },
            "The most error to accept: 5% or 0.05; 1% by default; repeatable")
        ->allow_extra_args(false)
        ->type_name("BUDGET");
    addSave(command, arguments, "Keeps the variants in an exploration");
    addTimeLimit(command, arguments, "Starts no more plans after this long");
    addReference(command, arguments);
    CLI::Option* planner =
        command.add_option("--goal", "occupancy: plans only for the next occupancy step, by merging registers")
            ->check(CLI::IsMember({"occupancy"}).description(""))
            ->type_name("GOAL");
    command.add_option("--kernel", arguments.kernel, "The kernel; by default each that registers limit")
        ->needs(planner)
        ->type_name("NAME");
    const auto choose = [&](const std::string& name) {
        goal.objective = name == "energy" ? search::Objective::Energy : search::Objective::Time;
    };
    for (CLI::Option* option :
         {command.add_option_function<std::string>("--objective", choose, "What to save: time (the default) or energy")
              ->check(oneOf(search::objectiveNames))
              ->type_name("WHAT"),
          command.add_option("--techniques", goal.techniques, "Searches only these, such as storage,precision,tune")
              ->allow_extra_args(false)
              ->delimiter(',')
              ->type_name("NAMES"),
          command.add_option("--max-plans", goal.mostPlans, "The most plans to compile; 60 by default")
              ->check(CLI::Range(1, 2000).description(""))
              ->type_name("N"),
          command
              .add_option("--unseen-seeds", goal.seeds,
                          "Checks winners on so many new draws of random data; 2 by default")
              ->check(CLI::Range(0, 100).description(""))
              ->type_name("N"),
          command.add_flag_callback(
              "--fresh", [&] { goal.resumes = false; }, "Forgets what earlier searches found"),
          command.add_option("--csv", arguments.search.csvPath, "Writes every plan that was tried")->type_name("X.csv"),
          command.add_option("--t4", arguments.search.t4Path, "The same in the T4 results format")
              ->type_name("X.json")})
        option->excludes(planner);
    command.callback([&arguments, &goal, planner] {
        arguments.verb = planner->empty() ? Verb::Search : Verb::Explore;
        if (!planner->empty() && goal.budgets.size() > 1)
            throw CLI::ValidationError("--max-error", "--goal takes one budget");
        if (!goal.budgets.empty())
            arguments.maxError = goal.budgets.front();
    });
}

void addFaultsOptions(CLI::App& command, FaultArguments& faults) {
    CLI::Option* runs = command.add_option("--runs", faults.runs, "How many faults to inject; 1000 by default")
                            ->check(CLI::Range(std::uint64_t{1}, maxFaultRuns).description(""))
                            ->type_name("N");
    const auto choose = [&](const std::string& name) {
        faults.group = static_cast<FaultGroup>(std::ranges::find(faultGroupNames, name) - faultGroupNames.begin());
    };
    command.add_option_function<std::string>("--group", choose, "The instructions to strike: all, float or load")
        ->check(oneOf(faultGroupNames))
        ->type_name("GROUP");
    command.add_flag("--predict", faults.predictsOnly, "Injects nothing, and predicts the rates from one profile")
        ->excludes(runs);
}

void addCommonOptions(CLI::App& command, Arguments& arguments) {
    EnvironmentRequest& environment = arguments.environment;
    command.add_option("W", arguments.input, "A workload (.toml) or a saved exploration (.leeway)")
        ->required()
        ->type_name("FILE");
    command.add_option("--apply", arguments.choices, "A choice, such as precision:acc:to=bf16; repeatable")
        ->allow_extra_args(false)
        ->type_name("CHOICE");
    command.add_option("--set", arguments.settings, "Overrides a param; repeatable")
        ->allow_extra_args(false)
        ->type_name("NAME=VALUE");
    command.add_option("--variant", arguments.variant, "Takes the plan of a saved variant")->type_name("NAME");
    command.add_flag("--json", arguments.json, "Prints JSON");
    addBackendFlags(command, environment);
    command
        .add_option("--device", environment.device,
                    "The card to compile for and to model, or a card file; h100-sxm without a GPU")
        ->type_name("CARD");
    command
        .add_option("--threads", environment.runOptions.threads, "The emulator's threads; one for each core by default")
        ->check(CLI::Range(1, 1024).description(""));
    command.add_option("--seed", environment.runOptions.seed, "Governs schedules and sampling, not inputs");
    command
        .add_option_function<double>(
            "--timeout", [&](double seconds) { environment.runOptions.timeout = Seconds(seconds); },
            "The longest that one run may take; 60 by default")
        ->check(CLI::Range(1e-3, 1e7).description(""))
        ->type_name("SECONDS");
    command.add_flag_callback(
        "--no-cache", [&] { environment.useCache = false; }, "Neither reads nor writes the cache");
}

} // namespace

tl::expected<Arguments, ExitStatus> parseArguments(int count, const char* const* words) {
    Arguments arguments;
    CLI::App app("Explores approximations of CUDA kernels.", "leeway");
    app.set_version_flag("--version", "leeway " LEEWAY_VERSION);
    app.require_subcommand(1);
    app.footer("Exit status: 0 done; 1 over the error budget; 2 bad input; 3 the kernel or the backend failed.");
    const auto addVerb = [&](const char* name, Verb verb, const char* help) -> CLI::App& {
        CLI::App& command = *app.add_subcommand(name, help)->callback([&arguments, verb] { arguments.verb = verb; });
        addCommonOptions(command, arguments);
        return command;
    };

    addInitCommand(app, arguments);
    addInspectOptions(
        addVerb("inspect", Verb::Inspect, "Lists the sites, their techniques and ranges, and the kernels' resources"),
        arguments);

    CLI::App& run = addVerb("run", Verb::Run, "Runs the baseline and the variant, and compares them");
    run.add_option("--save-outputs", arguments.outputsFolder, "Writes baseline/NAME.npy and variant/NAME.npy")
        ->type_name("DIR");
    CLI::Option* save = addSave(run, arguments, "Keeps the variant in an exploration");
    run.add_option("--name", arguments.name, "Names the saved variant")->needs(save)->type_name("NAME");
    run.add_option("--schedules", arguments.environment.schedules,
                   "Checks every block for races under this many schedules; 6 if the plan drops a barrier")
        ->check(CLI::Range(3, 1000).description(""))
        ->type_name("N");
    addBudget(run, arguments, "Exits with 1 if the error is larger: 5% or 0.05");
    addReference(run, arguments);

    addVerb("profile", Verb::Profile, "Gives the time and the energy, and what limits each kernel; makes no outputs");

    addExploreOptions(addVerb("explore", Verb::Explore, "Searches for the plan that gains most within an error budget"),
                      arguments);

    addVerb("registers", Verb::Registers, "Lists the variables that hold each kernel's registers at its peak");
    addErrorsOptions(addVerb("errors", Verb::Errors, "Shows where a plan's error comes from, and how it grows"),
                     arguments);
    addFaultsOptions(addVerb("faults", Verb::Faults, "Flips single bits in the emulator, and counts what they do"),
                     arguments.faults);

    CLI::App& exporting = addVerb("export", Verb::Export, "Writes the plan as a patch for git apply or patch -p1");
    exporting.add_option("-o,--output", arguments.patchPath, "The patch to write; standard output by default")
        ->type_name("X.patch");
    exporting.add_option("--root", arguments.root, "The folder to apply it in; the workload's by default")
        ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
        ->type_name("DIR");

    addReportOptions(addVerb("report", Verb::Report, "Writes a saved exploration as one self-contained HTML page"),
                     arguments);

    addLabCommand(app, arguments);
    count = addProgramCommands(app, arguments, {words, words + count});

    CLI::App& calibrating =
        *app.add_subcommand("calibrate", "Measures this machine's GPU, and writes its card file")->callback([&] {
            arguments.verb = Verb::Calibrate;
        });
    calibrating.add_option("-o,--output", arguments.cardPath, "The file to write; by default one among your own cards")
        ->type_name("X.csv");
    calibrating.add_flag("--force", arguments.force, "Replaces a file that exists");
    calibrating.add_flag("--json", arguments.json, "Prints JSON");

    addDoctorCommand(app, arguments);
    addGenerateCommand(app);

    try {
        app.parse(count, words);
    } catch (const CLI::RequiredError& error) {
        if (!app.get_subcommands().empty())
            app.exit(error);
        else
            std::cerr << (count > 1 ? "there is no command '" + std::string(words[1]) + "'\n\n" : "") << app.help();
        return tl::unexpected(BadInput);
    } catch (const CLI::ParseError& error) {
        return tl::unexpected(app.exit(error) == 0 ? Done : BadInput);
    }
    return arguments;
}

} // namespace leeway::cli
