#include "app/cli/report.h"
#include "app/cli/task.h"
#include "app/cli/text_table.h"
#include "core/explore/bands.h"
#include "core/explore/races/race_check.h"
#include "core/explore/search/exports.h"
#include "core/support/files.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>

namespace leeway::cli {

namespace {

using Json = nlohmann::ordered_json;
using search::Entry;
using search::Findings;

Json jsonOf(const Entry* entry) {
    if (!entry)
        return {};
    Json json = variantJson(*entry->variant);
    json["energy_gain"] = entry->checked->energyGain ? Json(*entry->checked->energyGain) : Json();
    json["own_error"] = *entry->ownError;
    json["unseen"] = Json::array();
    for (const Entry::UnseenError& unseen : entry->unseen)
        json["unseen"].push_back({{"input", unseen.input}, {"error", unseen.error}});
    return json;
}

Json jsonOf(const Findings& findings) {
    constexpr std::array endings{"stopped", "nothing_promising", "plan_limit", "time_limit"};
    Json json{{"backend", findings.baseline->figures.backend},
              {"device", findings.baseline->figures.device},
              {"objective", search::objectiveNames[static_cast<std::size_t>(findings.objective)]},
              {"evaluated", findings.entries.size()},
              {"pruned", findings.prunedCount()},
              {"resumed", findings.resumed},
              {"combinations", findings.combinations},
              {"ended", endings[static_cast<std::size_t>(findings.ending)]},
              {"baseline", variantJson(*findings.baseline)},
              {"best", jsonOf(findings.winner(findings.budgets.back()))},
              {"unseen_inputs", findings.unseenInputs},
              {"remarks", findings.remarks}};
    for (const char* list : {"front", "winners", "results", "pruning"})
        json[list] = Json::array();
    for (const Entry* entry : findings.front(Findings::Among::Checked))
        json["front"].push_back(jsonOf(entry));
    for (const double budget : findings.budgets)
        json["winners"].push_back({{"max_error", budget},
                                   {"advice", adviceFor(findings, budget)},
                                   {"variant", jsonOf(findings.winner(budget))}});
    for (const Entry& entry : findings.entries)
        json["results"].push_back(rowOf(findings, entry));
    for (const Pruned& pruned : findings.pruned)
        json["pruning"].push_back(
            {{"reason", pruned.reason}, {"count", pruned.points.size()}, {"points", pruned.points}});
    return json;
}

std::string planText(const Plan& plan) {
    return plan.empty() ? "baseline" : choicesText(plan);
}

/// Quoted for a shell where that is needed.
std::string flagsOf(const Plan& plan) {
    std::string flags;
    for (const std::string& choice : toStrings(plan)) {
        const auto isSafe = [](unsigned char c) {
            return std::isalnum(c) != 0 || std::string_view("_-.,:=@/").find(c) != std::string_view::npos;
        };
        std::string quoted = "'";
        for (const char c : choice)
            quoted += c == '\'' ? "'\\''" : std::string(1, c);
        flags += " --apply " + (std::ranges::all_of(choice, isSafe) ? choice : quoted + "'");
    }
    return flags;
}

std::string textOf(const Findings& findings) {
    const Figures& exact = findings.baseline->figures;
    const bool isTime = findings.objective == search::Objective::Time;
    std::vector<Row> rows{{isTime ? fmt::format("speed-up ({})", nameOf(exact.time.basis))
                                  : fmt::format("energy saved ({})", nameOf(energyOf(exact)->basis)),
                           isErrorMeasured(exact) ? "error (measured)" : "error (emulated)", "plan"}};
    // A search that was stopped may have checked nothing yet.
    const bool isFinished = findings.ending != Findings::Ending::Unfinished;
    for (const Entry* entry : isFinished ? findings.keepers() : findings.front(Findings::Among::AllThatRan)) {
        const double band = entry->variant ? speedupBandOf(entry->variant->figures).value_or(1) : 1;
        rows.push_back({fmt::format("{:.2f}×{}", findings.gainOf(*entry),
                                    !entry->variant                    ? " unchecked"
                                    : band > 1 && !entry->plan.empty() ? fmt::format(" ±{:.0f} %", (band - 1) * 100)
                                                                       : ""),
                        search::errorInWords(entry->error()), planText(entry->plan)});
    }
    std::string text = fmt::format("The front on {}\n{}\n", exact.device, tabulate(rows));
    for (const double budget : findings.budgets) {
        text += adviceFor(findings, budget) + "\n";
        if (const Entry* best = findings.winner(budget); best && !best->moves.empty())
            text += " " + flagsOf(best->plan) + "\n";
    }
    text += "\n" + summaryOf(findings) + "\n";
    for (const Entry& entry : findings.entries)
        if (entry.status == Entry::Status::Faulted || entry.status == Entry::Status::Hung ||
            entry.status == Entry::Status::Lost)
            text += fmt::format("  {} {}: {}\n", planText(entry.plan), nameOf(entry.status), entry.cause);
    return text;
}

void noteRemarks(const Findings& findings) {
    std::vector<std::string> remarks = findings.remarks;
    for (const double budget : findings.budgets)
        if (const Entry* best = findings.winner(budget))
            for (const std::string& remark : best->variant->remarks)
                if (std::ranges::count(remarks, remark) == 0)
                    remarks.push_back(remark);
    note(remarks);
}

} // namespace

Result<ExitStatus> searchPlans(Task& task) {
    const Arguments& arguments = task.arguments;
    search::Goal goal = arguments.search.goal;
    if (goal.budgets.empty())
        goal.budgets = search::Goal().budgets;
    goal.base = task.plan;
    goal.timeLimit = arguments.timeLimit;
    goal.savePath = arguments.savePath;
    goal.savedPath = task.saved ? arguments.input : std::filesystem::path();
    for (const auto& [path, ending] : {std::pair{arguments.search.csvPath, ".csv"}, {arguments.search.t4Path, ".json"}})
        if (std::error_code ignored; !path.empty() && path.extension() != ending && exists(path, ignored))
            return badInput({path}, "this file exists, and has not been replaced",
                            fmt::format("name a new file, or one that ends in {}", ending));

    Explorer explorer = LEEWAY_TRY(task.openExplorer());
    search::Search search(explorer, goal);
    const Result<void> finished = search.finish(task.control);
    const Findings& findings = search.findings();
    if (!finished && findings.entries.empty())
        return Failure(finished.error());

    task.progress.clear();
    std::cout << (arguments.json ? commandJson(jsonOf(findings), task.warnings) : textOf(findings)) << std::flush;
    if (!arguments.json)
        noteRemarks(findings);
    if (!arguments.search.csvPath.empty())
        LEEWAY_TRY(writeFile(arguments.search.csvPath, asCsv(findings)));
    if (!arguments.search.t4Path.empty())
        LEEWAY_TRY(writeFile(arguments.search.t4Path, asT4(findings)));
    if (!finished) {
        if (finished.error().kind == ErrorKind::Cancelled && (arguments.environment.useCache || !goal.savePath.empty()))
            std::cerr << "note: The search was stopped. The same command" << (goal.resumes ? "" : " without --fresh")
                      << " goes on from here.\n";
        std::ignore = search.save();
        return Failure(finished.error());
    }
    if (findings.winner(findings.budgets.back()))
        return Done;
    const Entry& start =
        *std::ranges::min_element(findings.entries, {}, [](const Entry& one) { return one.moves.size(); });
    if (start.status == Entry::Status::Lost)
        return failure(ErrorKind::BackendFailure, start.cause, "search again to go on");
    std::cerr << "no plan is within the budget of " << errorText(findings.budgets.back()) << ": the one to start from "
              << (start.hasFailed() ? "fails: " + start.cause
                                    : "has an error of " + search::errorInWords(start.error()))
              << '\n';
    return OverBudget;
}

} // namespace leeway::cli
