#include "app/cli/faults/faults_report.h"
#include "app/cli/task.h"
#include "core/explore/faults/fault_campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

namespace leeway::cli {

namespace {

/// The campaigns take turns, so that a stop leaves something of each.
void injectAll(std::span<FaultCampaign> campaigns, const Environment& environment, const Control& control) {
    std::vector<double> done(campaigns.size());
    while (!control.stop.stop_requested() && !std::ranges::all_of(campaigns, &FaultCampaign::isFinished)) {
        for (std::size_t index = 0; index < campaigns.size() && !control.stop.stop_requested(); ++index) {
            const auto report = [&](const Progress& progress) {
                done[index] = progress.fraction.value_or(0);
                control.report(progress.stage, (done.front() + done.back()) / 2);
            };
            campaigns[index].advance(environment, {control.stop, report});
        }
    }
}

} // namespace

Result<ExitStatus> showFaults(Task& task) {
    const FaultArguments& wanted = task.arguments.faults;
    Explorer explorer = LEEWAY_TRY(task.openExplorer());
    // The variant goes first, so that a bad plan is refused at once.
    std::vector<FaultCampaign> campaigns;
    campaigns.emplace_back(LEEWAY_TRY(prepareFaults(explorer, task.plan, wanted.group, task.control)));
    if (!task.plan.empty())
        campaigns.emplace(campaigns.begin(), LEEWAY_TRY(prepareFaults(explorer, {}, wanted.group, task.control)));
    for (FaultCampaign& campaign : campaigns)
        campaign.extendTo(wanted.predictsOnly ? 0 : wanted.runs.value_or(defaultFaultRuns));
    injectAll(campaigns, explorer.parts().environment, task.control);

    std::vector<FaultMap> maps;
    std::vector<std::string> remarks;
    for (const FaultCampaign& campaign : campaigns) {
        const FaultMap& map = maps.emplace_back(faultMapOf(campaign));
        const std::string whose = task.plan.empty() ? "" : map.plan.empty() ? " of the baseline" : " of the variant";
        if (map.trouble && map.lost == map.asked)
            return Failure(explorer.located(*map.trouble));
        if (map.trouble)
            remarks.push_back(fmt::format("{} of the {} runs{} were lost, the first because of this: {}", map.lost,
                                          map.asked, whose, toString(explorer.located(*map.trouble))));
        if (!campaign.isFinished())
            remarks.push_back(fmt::format("stopped after {} of the {} runs{}", map.whole.runs(), map.asked, whose));
    }
    task.warnings.insert(task.warnings.end(), remarks.begin(), remarks.end());
    task.progress.clear();
    const FaultsReport report{maps, task.device, task.arguments.environment.runOptions.seed};
    std::cout << (task.arguments.json ? asJson(report, task.warnings) : asText(report)) << std::flush;
    note(remarks);
    if (!std::ranges::all_of(campaigns, &FaultCampaign::isFinished))
        return Interrupted;
    return remarks.empty() ? Done : RunFailed;
}

} // namespace leeway::cli
