#include "app/cli/report.h"
#include "app/cli/task.h"
#include "app/cli/text_table.h"
#include "core/explore/front.h"
#include "core/explore/occupancy/planner.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>

namespace leeway::cli {

namespace {

using Json = nlohmann::ordered_json;

/// Each plan once, the baseline of the first search first.
std::vector<const Variant*> variantsOf(std::span<const KernelSearch> searches) {
    std::vector<const Variant*> all;
    for (const KernelSearch& search : searches)
        for (const Variant* variant : search.variants())
            if (std::ranges::count(all, variant->plan, &Variant::plan) == 0)
                all.push_back(variant);
    return all;
}

Json jsonOf(const KernelSearch& search) {
    Json json{{"name", search.kernel},
              {"advice", search.advice},
              {"evaluated", search.evaluated},
              {"compilations", search.compilations},
              {"pruned", Json::array()},
              {"rejected", search.rejected},
              {"merged", search.merged ? variantJson(*search.merged) : Json()},
              {"milder", search.milder ? variantJson(*search.milder) : Json()},
              {"rivals", Json::array()}};
    for (const Pruned& pruned : search.pruned)
        json["pruned"].push_back(
            {{"reason", pruned.reason}, {"count", pruned.points.size()}, {"points", pruned.points}});
    for (const Variant& rival : search.rivals)
        json["rivals"].push_back(variantJson(rival));
    return json;
}

Json jsonOf(std::span<const KernelSearch> searches, const Variant& baseline) {
    int evaluated = 0;
    int pruned = 0;
    Json kernels = Json::array();
    for (const KernelSearch& search : searches) {
        evaluated += search.evaluated;
        pruned += search.prunedCount();
        kernels.push_back(jsonOf(search));
    }
    Json front = Json::array();
    for (const Variant* variant : frontOf(variantsOf(searches)))
        front.push_back(variantJson(*variant));
    return {{"backend", baseline.figures.backend},
            {"device", baseline.figures.device},
            {"goal", "occupancy"},
            {"evaluated", evaluated},
            {"pruned", pruned},
            {"baseline", variantJson(baseline)},
            {"best", variantJson(searches.back().best)},
            {"recommended", variantJson(recommendedOf(searches))},
            {"front", front},
            {"kernels", kernels}};
}

std::string textOf(const KernelSearch& search) {
    const Figures& start = search.start.figures;
    std::string text = fmt::format("{} on {}\n", search.kernel, start.device);
    std::vector<Row> rows{{"registers", "spill", "occupancy", fmt::format("speed-up ({})", nameOf(start.time.basis)),
                           start.time.basis == TimeBasis::Measured ? "error (measured)" : "error (emulated)", "plan"}};
    for (const Variant* variant : search.variants()) {
        const KernelFigures& kernel = search.figuresIn(*variant);
        rows.push_back({std::to_string(kernel.resources.registers), search.spillText(*variant),
                        fmt::format("{:.3g} %", kernel.occupancy.fraction * 100),
                        fmt::format("{:.2f}×", variant->figures.speedup), errorText(variant->figures.error),
                        variant->plan.empty() ? "baseline" : choicesText(variant->plan)});
    }
    text += tabulate(rows) + "\n" + search.advice + "\n\n";
    for (const std::string& sentence : search.rejected)
        text += sentence + "\n";
    text += fmt::format("Plans compiled: {} (compilations, with their forms: {}). Pruned before compiling: {}\n",
                        search.evaluated, search.compilations, search.prunedCount());
    for (const Pruned& pruned : search.pruned)
        text += fmt::format("{:>5}  {}\n", pruned.points.size(), pruned.reason);
    return text;
}

} // namespace

Result<ExitStatus> explore(Task& task) {
    const Arguments& arguments = task.arguments;
    if (!arguments.savePath.empty() && !isExplorationPath(arguments.savePath))
        return badInput({arguments.savePath}, "the name of an exploration ends in .leeway");
    Explorer explorer = LEEWAY_TRY(task.openExplorer());
    OccupancyGoal goal{.kernel = arguments.kernel, .base = task.plan, .timeLimit = arguments.timeLimit};
    goal.maxError = arguments.maxError.value_or(goal.maxError);
    const std::vector<KernelSearch> searches = LEEWAY_TRY(reachNextStep(explorer, goal, task.control));
    const Variant baseline = LEEWAY_TRY(explorer.evaluate({}, task.control));

    task.progress.clear();
    if (arguments.json)
        std::cout << commandJson(jsonOf(searches, baseline), task.warnings);
    else
        for (const KernelSearch& search : searches)
            std::cout << (&search == &searches.front() ? "" : "\n") << textOf(search);
    std::cout << std::flush;

    if (!arguments.savePath.empty()) {
        Exploration exploration = explorer.exploration();
        exploration.variants = {baseline};
        for (const Variant* variant : variantsOf(searches))
            if (!variant->plan.empty())
                exploration.variants.push_back(*variant);
        LEEWAY_TRY(addToExploration(arguments.savePath, exploration));
    }
    const std::optional<double> error = searches.back().best.figures.error;
    if (error && *error <= goal.maxError)
        return Done;
    std::cerr << "the plan to start from has an error (" << errorText(error) << ") over the budget of "
              << errorText(goal.maxError) << '\n';
    return OverBudget;
}

} // namespace leeway::cli
