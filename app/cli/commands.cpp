#include "app/cli/commands.h"

#include "app/cli/calibrate_command.h"
#include "app/cli/capture_command.h"
#include "app/cli/doctor/doctor_command.h"
#include "app/cli/lab_command.h"
#include "app/cli/report.h"
#include "app/cli/task.h"
#include "core/explore/errors/rescore.h"
#include "core/explore/keeping/embedded_data.h"
#include "core/explore/stray_costs.h"
#include "core/technique/patch.h"
#include "core/workload/npy.h"

#include <algorithm>
#include <iostream>

namespace leeway::cli {

namespace {

/// A list of sites should not wait for a long run.
constexpr Seconds rangesLimit{5};

Result<ExitStatus> inspect(Task& task) {
    Explorer explorer = LEEWAY_TRY(task.openExplorer());
    const std::vector<KernelFigures> kernels = LEEWAY_TRY(explorer.inspectKernels(task.plan, task.control));
    const auto depth = task.arguments.crossCheck ? Explorer::CrossCheck::Outputs : Explorer::CrossCheck::Registers;
    const auto remarks = LEEWAY_TRY(explorer.reviewLoading(depth, task.control));
    task.warnings.insert(task.warnings.end(), remarks.begin(), remarks.end());
    std::shared_ptr<const Ranges> ranges;
    if (task.arguments.findsRanges)
        ranges = LEEWAY_TRY(rangesOf(explorer.parts(), task.control, task.arguments.timeLimit.value_or(rangesLimit)));
    Inventory inventory = inventoryWithStrayTimes(explorer, task.control);
    const BufferStudy buffers =
        LEEWAY_TRY(studyBuffers(explorer, task.control, task.arguments.timeLimit.value_or(rangesLimit)));
    for (auto& [site, offers] : inventory.sites)
        if (site.kind == SiteKind::Buffer)
            offers = buffers.offers.at(site.id);
    const Inspection inspection{inventory,    kernels,
                                task.device,  task.saved ? task.saved->variants : std::span<const Variant>(),
                                ranges.get(), referenceOf(explorer.exploration()),
                                &buffers};
    task.progress.clear();
    std::cout << (task.arguments.json ? asJson(inspection, task.warnings) : asText(inspection)) << std::flush;
    if (!task.arguments.json)
        note(remarks);
    return Done;
}

Result<void> saveOutputs(const std::filesystem::path& folder, const Variant& variant) {
    for (const auto& [name, array] : variant.outputs)
        LEEWAY_TRY(writeNpy(folder / (name + ".npy"), array));
    return {};
}

void print(const Comparison& comparison, Task& task) {
    task.progress.clear();
    std::cout << (task.arguments.json ? asJson(comparison, task.warnings) : asText(comparison)) << std::flush;
    std::vector<std::string> remarks = comparison.baseline.remarks;
    for (const std::string& remark : comparison.variant ? comparison.variant->remarks : std::vector<std::string>())
        if (std::ranges::count(remarks, remark) == 0)
            remarks.push_back(remark);
    if (!task.arguments.json)
        note(remarks);
}

Result<ExitStatus> profile(Task& task) {
    Explorer explorer = LEEWAY_TRY(task.openExplorer());
    // In the order of `run`, for its reasons.
    const Variant variant = LEEWAY_TRY(explorer.profile(task.plan, task.control));
    const Variant baseline = task.plan.empty() ? variant : LEEWAY_TRY(explorer.profile({}, task.control));
    print({Comparison::Of::Performance, explorer.inventory(), baseline, task.plan.empty() ? nullptr : &variant}, task);
    return Done;
}

Result<ExitStatus> run(Task& task) {
    const Arguments& arguments = task.arguments;
    if (!arguments.savePath.empty() && !isExplorationPath(arguments.savePath))
        return badInput({arguments.savePath}, "the name of an exploration ends in .leeway");
    Explorer explorer = LEEWAY_TRY(task.openExplorer());
    // The variant goes first: a bad plan is then refused at once, and the baseline's time is the one taken beside it.
    Variant variant = LEEWAY_TRY(explorer.evaluate(task.plan, task.control));
    const Variant baseline = LEEWAY_TRY(explorer.evaluate({}, task.control));
    const Comparison comparison{Comparison::Of::Outputs, explorer.inventory(), baseline,
                                task.plan.empty() ? nullptr : &variant, referenceOf(explorer.exploration())};
    print(comparison, task);

    if (!arguments.outputsFolder.empty()) {
        LEEWAY_TRY(saveOutputs(arguments.outputsFolder / "baseline", baseline));
        if (comparison.variant)
            LEEWAY_TRY(saveOutputs(arguments.outputsFolder / "variant", variant));
        for (const auto& [name, quality] : baseline.figures.outputs)
            LEEWAY_TRY(writeNpy(arguments.outputsFolder / "reference" / (name + ".npy"), quality.yardstick->values));
    }
    if (!arguments.savePath.empty()) {
        Exploration exploration = explorer.exploration();
        exploration.variants = {baseline};
        variant.name = arguments.name;
        if (comparison.variant)
            exploration.variants.push_back(variant);
        LEEWAY_TRY(addToExploration(arguments.savePath, exploration));
    }
    const std::optional<double> error = variant.figures.error;
    if (!arguments.maxError || (error && *error <= *arguments.maxError))
        return Done;
    std::cerr << "the error (" << errorText(error) << ") is over the budget of " << errorText(arguments.maxError)
              << '\n';
    return OverBudget;
}

Result<ExitStatus> exportPatch(Task& task) {
    const Arguments& arguments = task.arguments;
    ExportedPatch patch;
    if (Result<Explorer> explorer = task.openExplorer()) {
        task.plan = LEEWAY_TRY(explorer->resolve(task.plan));
        patch = LEEWAY_TRY(explorer->exportPatch(task.plan, arguments.root, task.control));
    } else if (explorer.error().kind != ErrorKind::Cancelled && task.savedVariant && !task.plan.empty() &&
               arguments.choices.empty() && arguments.root.empty()) {
        patch = {task.savedVariant->patch,
                 {"This is the saved patch, unchecked, because of " + toString(explorer.error())}};
    } else {
        return Failure(explorer.error());
    }

    task.progress.clear();
    if (!arguments.patchPath.empty() && arguments.patchPath != "-")
        LEEWAY_TRY(writePatch(arguments.patchPath, patch.text));
    else if (!arguments.json)
        std::cout << patch.text;
    if (arguments.json)
        std::cout << asJson(task.plan, patch, task.warnings);
    else
        note(patch.findings);
    return Done;
}

/// It comes after the variants are saved, so that data which cannot be embedded costs none of them.
Result<ExitStatus> withEmbedding(Result<ExitStatus> status, const Arguments& arguments) {
    if (status && arguments.embedsData)
        LEEWAY_TRY(embedDataIn(arguments.savePath).map_error([&](Error error) {
            error.hint +=
                "\nonly the embedding failed: the variants had already been saved to " + arguments.savePath.string();
            return error;
        }));
    return status;
}

} // namespace

Result<ExitStatus> runCommand(const Arguments& arguments, const std::stop_token& stop) {
    ProgressLine progress;
    const Control control{stop, [&](const Progress& report) { progress.show(report); }};
    Task task{arguments, control, progress};
    LEEWAY_TRY(task.read());
    switch (arguments.verb) {
    case Verb::Doctor: return showCheckups(arguments, control, progress);
    case Verb::Init: return initWorkload(task);
    case Verb::Inspect: return inspect(task);
    case Verb::Profile: return profile(task);
    case Verb::Explore: return withEmbedding(explore(task), arguments);
    case Verb::Search: return withEmbedding(searchPlans(task), arguments);
    case Verb::Registers: return showRegisters(task);
    case Verb::Errors: return showErrors(task);
    case Verb::Faults: return showFaults(task);
    case Verb::Export: return exportPatch(task);
    case Verb::Lab: return checkLab(task);
    case Verb::Report: return writeReport(task);
    case Verb::Calibrate: return calibrateCard(arguments, control, progress);
    case Verb::Capture: return captureWorkload(arguments, control, progress);
    case Verb::Emulate: return emulateProgram(arguments, control, progress);
    case Verb::Run: break;
    }
    return withEmbedding(run(task), arguments);
}

} // namespace leeway::cli
