#include "app/gpu_check/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leeway::gpu_check {

namespace {

using Row = std::vector<std::string>;

std::string tableOf(std::vector<Row> rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (Row& row : rows) {
        row.resize(widths.size());
        for (std::size_t column = 0; column < widths.size(); ++column)
            widths[column] = std::max(widths[column], row[column].size());
    }
    Row& rule = *rows.emplace(rows.begin() + 1);
    for (const std::size_t width : widths)
        rule.emplace_back(width, '-');
    std::string text;
    for (const Row& row : rows) {
        for (std::size_t column = 0; column < widths.size(); ++column)
            text += fmt::format("| {:{}} ", row[column], widths[column]);
        text += "|\n";
    }
    return text;
}

/// `ratios` are of modelled to measured.
std::string summaryOf(std::string_view what, std::vector<double> ratios) {
    if (ratios.empty())
        return {};
    for (double& ratio : ratios)
        ratio = 100 * std::abs(ratio - 1);
    std::ranges::sort(ratios);
    const double median = (ratios[ratios.size() / 2] + ratios[(ratios.size() - 1) / 2]) / 2;
    return fmt::format("The model's error on {} {}: median {:.0f}%, worst {:.0f}%.\n", ratios.size(), what, median,
                       ratios.back());
}

} // namespace

std::string reportOf(const Comparison& comparison) {
    std::vector<Row> rows{{"Workload", "Plan", "Error", "Emulator off by", "Registers", "Blocks", "Measured us",
                           "Spread us", "Modelled us", "Model off by", "Speed-up", "Modelled speed-up"}};
    std::map<std::string, const Finding*> baselines;
    std::vector<double> timeRatios;
    std::vector<double> speedupRatios;
    std::string problems;
    for (const Finding& finding : comparison.findings) {
        const Finding& baseline = *baselines.try_emplace(finding.subject.workload, &finding).first->second;
        const std::string plan = finding.subject.plan.empty() ? "baseline" : finding.subject.plan;
        for (const std::string& problem : finding.problems)
            problems += fmt::format("FAILED {} {}: {}\n", finding.subject.workload, plan, problem);
        Row& row =
            rows.emplace_back(Row{finding.subject.workload, plan, fmt::format("{:.2g}", finding.error),
                                  fmt::format("{:.2g}", finding.difference), std::to_string(finding.driver.registers),
                                  std::to_string(finding.driver.blocksPerSm)});
        if (!finding.measured)
            continue;
        const double ratio = timeRatios.emplace_back(finding.modelled.ms / finding.measured->medianMs);
        for (const double ms : {finding.measured->medianMs, finding.measured->spreadMs, finding.modelled.ms})
            row.push_back(fmt::format("{:.1f}", ms * 1e3));
        row.push_back(fmt::format("{:+.0f}%", 100 * (ratio - 1)));
        if (&finding == &baseline || !baseline.measured)
            continue;
        const double measured = baseline.measured->medianMs / finding.measured->medianMs;
        const double modelled = baseline.modelled.ms / finding.modelled.ms;
        speedupRatios.push_back(modelled / measured);
        row.insert(row.end(), {fmt::format("{:.2f}", measured), fmt::format("{:.2f}", modelled)});
    }
    const GpuDescription& gpu = comparison.gpu;
    return fmt::format("{}, driver {} (CUDA {}.{})\n\n{}\n{}{}{}", gpu.name,
                       comparison.driverVersion.empty() ? "unknown" : comparison.driverVersion,
                       gpu.driverCudaVersion / 1000, gpu.driverCudaVersion % 1000 / 10, tableOf(rows),
                       summaryOf("times", timeRatios), summaryOf("speed-ups", speedupRatios),
                       problems.empty() ? "Outputs, registers and occupancy agree in every case.\n" : problems);
}

} // namespace leeway::gpu_check
