#include "app/cli/doctor/doctor_command.h"

#include "app/cli/doctor/examination.h"
#include "app/cli/text_table.h"
#include "app/wiring/techniques.h"
#include "core/plugin/include/leeway/plugin.h"

#include <CLI/App.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <iostream>
#include <sstream>

namespace leeway::cli {

namespace {

void addRows(const std::string& title, const std::string& state, const std::string& lines, std::vector<Row>& rows) {
    std::istringstream stream(lines);
    std::string line;
    std::getline(stream, line);
    rows.push_back({title, state, line});
    while (std::getline(stream, line))
        rows.push_back({"", "", line});
}

void addPluginRows(const Plugins& plugins, std::vector<Row>& rows) {
    for (const Plugins::Loaded& plugin : plugins.loaded) {
        std::string lines = plugin.file;
        for (const std::string& name : plugin.techniques)
            lines += "\nthe technique " + name;
        for (const std::string& name : plugin.metrics)
            lines += "\nthe metric " + name;
        addRows("Plugin", "ok", lines, rows);
    }
    for (const Error& refusal : plugins.refused)
        addRows("Plugin", "refused", fmt::format("{}\n{}\n{}", refusal.where.file, refusal.message, refusal.hint),
                rows);
    std::string folders;
    for (const std::filesystem::path& folder : pluginFolders())
        folders += folder.string() + '\n';
    addRows("Plugin folders", "", folders.empty() ? "none, since LEEWAY_PLUGIN_PATH is empty" : folders, rows);
}

std::string checkupsText(const std::vector<Checkup>& checkups, bool canRun) {
    std::vector<Row> rows;
    std::string remedies;
    for (const Checkup& checkup : checkups) {
        const char* state = checkup.isFound          ? "ok"
                            : !checkup.isNeeded      ? "absent"
                            : checkup.key == "trial" ? "FAILED"
                                                     : "MISSING";
        const char* between = checkup.path.empty() || checkup.detail.empty() ? "" : ": ";
        addRows(checkup.title, state, checkup.path.string() + between + checkup.detail, rows);
        if (!checkup.remedies.empty())
            remedies += fmt::format("\n{}{}\n", checkup.title, checkup.isNeeded ? "" : " (optional)");
        for (const Checkup::Remedy& remedy : checkup.remedies)
            remedies += fmt::format("  {}:\n    {}\n", remedy.when, remedy.command);
    }
    addPluginRows(outsidePlugins(), rows);
    return "Leeway " LEEWAY_VERSION "\n\n" + tabulate(rows) + remedies +
           (canRun ? "\nLeeway can run workloads here.\n" : "\nLeeway cannot run workloads here yet.\n");
}

std::string checkupsJson(const std::vector<Checkup>& checkups, bool canRun) {
    using Json = nlohmann::ordered_json;
    Json json{{"format", 1}, {"version", LEEWAY_VERSION}, {"can_run", canRun}};
    for (const Checkup& checkup : checkups) {
        Json& entry = json["checks"][checkup.key] = {{"ok", checkup.isFound},
                                                     {"needed", checkup.isNeeded},
                                                     {"path", checkup.path.empty() ? Json() : Json(checkup.path)},
                                                     {"detail", checkup.detail},
                                                     {"remedies", Json::array()}};
        for (const Checkup::Remedy& remedy : checkup.remedies)
            entry["remedies"].push_back({{"when", remedy.when}, {"command", remedy.command}});
    }
    Json& plugins = json["plugins"] = {{"interface", std::stoi(LEEWAY_PLUGIN_INTERFACE)},
                                       {"folders", pluginFolders()},
                                       {"loaded", Json::array()},
                                       {"refused", Json::array()}};
    for (const Plugins::Loaded& plugin : outsidePlugins().loaded)
        plugins["loaded"].push_back(
            {{"file", plugin.file}, {"techniques", plugin.techniques}, {"metrics", plugin.metrics}});
    for (const Error& refusal : outsidePlugins().refused)
        plugins["refused"].push_back(
            {{"file", refusal.where.file}, {"reason", refusal.message}, {"hint", refusal.hint}});
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace

void addDoctorCommand(CLI::App& app, Arguments& arguments) {
    app.add_subcommand("doctor", "Says what Leeway finds on this machine, and how to get what is missing")
        ->callback([&arguments] { arguments.verb = Verb::Doctor; })
        ->footer("It exits with 0 if workloads can run here, and with 3 if not.")
        ->add_flag("--json", arguments.json, "Prints JSON");
}

Result<ExitStatus> showCheckups(const Arguments& arguments, const Control& control, ProgressLine& progress) {
    const std::vector<Checkup> checkups = LEEWAY_TRY(examineMachine(control));
    const bool canRun = std::ranges::all_of(checkups, [](const Checkup& one) { return one.isFound || !one.isNeeded; });
    progress.clear();
    std::cout << (arguments.json ? checkupsJson(checkups, canRun) : checkupsText(checkups, canRun));
    return canRun ? Done : RunFailed;
}

} // namespace leeway::cli
