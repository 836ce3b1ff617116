#include "app/cli/errors_report.h"
#include "app/cli/task.h"
#include "core/explore/errors/rescore.h"

#include <algorithm>
#include <iostream>

namespace leeway::cli {

namespace {

Result<std::vector<Lowering>> lowerEach(Explorer& explorer, const Task& task) {
    const std::vector<Choice> choices = loweringChoicesOf(explorer.inventory(), task.arguments.loweredType);
    std::vector<Lowering> lowerings;
    for (const Choice& choice : choices) {
        task.control.report("lowering each variable",
                            static_cast<double>(lowerings.size()) / static_cast<double>(choices.size()));
        lowerings.push_back(LEEWAY_TRY(lowerAlone(explorer.parts(), choice, {task.control.stop})));
    }
    std::ranges::stable_sort(lowerings, isWorse);
    return lowerings;
}

Result<void> addViews(ErrorsReport& report, Explorer& explorer, const Task& task) {
    const auto shows = [&](ErrorView view) { return std::ranges::count(task.arguments.errorViews, view) > 0; };
    if (shows(ErrorView::Histogram)) {
        report.histograms.emplace();
        for (const auto& [name, quality] : report.variant.figures.outputs)
            report.histograms->emplace(name, histogramOf(*quality.yardstick, report.variant.outputs.at(name)));
    }
    if (shows(ErrorView::Iterations))
        report.growth = LEEWAY_TRY(errorGrowthOf(explorer.parts(), task.plan, task.control));
    if (shows(ErrorView::Variables))
        report.lowerings = LEEWAY_TRY(lowerEach(explorer, task));
    return {};
}

} // namespace

Result<ExitStatus> showErrors(Task& task) {
    Explorer explorer = LEEWAY_TRY(task.openExplorer());
    ErrorsReport report{.reference = referenceOf(explorer.exploration())};
    report.variant = LEEWAY_TRY(explorer.evaluate(task.plan, task.control));
    report.baseline = LEEWAY_TRY(explorer.evaluate({}, task.control));
    if (const Result<void> added = addViews(report, explorer, task); !added)
        return Failure(explorer.located(added.error()));
    task.progress.clear();
    std::cout << (task.arguments.json ? asJson(report, task.warnings) : asText(report)) << std::flush;
    if (!task.arguments.json)
        note(report.variant.remarks);
    return Done;
}

} // namespace leeway::cli
