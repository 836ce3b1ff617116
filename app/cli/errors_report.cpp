#include "app/cli/errors_report.h"

#include "app/cli/report.h"
#include "app/cli/text_table.h"
#include "core/explore/errors/rescore.h"
#include "core/explore/figures_json.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace leeway::cli {

namespace {

using Json = nlohmann::ordered_json;

constexpr double barLength = 30;
constexpr std::size_t mostGrowthRows = 12;

/// Whatever is above nothing shows.
std::string bar(double value, double largest) {
    return std::string(value > 0 ? static_cast<std::size_t>(std::ceil(barLength * (value / largest))) : 0, '#');
}

const char* errorBasisOf(const Figures& figures) {
    return figures.time.basis == TimeBasis::Measured ? "measured" : "emulated";
}

std::string histogramText(const std::string& name, const ErrorHistogram& histogram) {
    std::uint64_t tallest = 0;
    for (const ErrorHistogram::Bin& bin : histogram.bins)
        tallest = std::max(tallest, bin.tooLow + bin.tooHigh);
    std::vector<Row> rows{{"|ERROR| FROM", "TO", "TOO LOW", "TOO HIGH", ""}};
    for (const ErrorHistogram::Bin& bin : histogram.bins)
        rows.push_back({fmt::format("{:.2g}", bin.from), fmt::format("{:.2g}", bin.to), std::to_string(bin.tooLow),
                        std::to_string(bin.tooHigh), bar(bin.tooLow + bin.tooHigh, tallest)});
    return fmt::format("\noutput {}: of {} elements, {} are exact and {} not finite\n{}", name, histogram.total(),
                       histogram.exact, histogram.nonFinite, histogram.bins.empty() ? "" : tabulate(rows));
}

std::string growthText(const ErrorGrowth& growth) {
    if (growth.after.empty())
        return "\nno error against iteration: no step is repeated a known number of times\n";
    std::vector<Row> rows{{"ITERATION"}};
    std::vector<const ErrorGrowth::Errors*> columns;
    for (const auto& [name, curve] : growth.curves) {
        for (const ErrorGrowth::Errors* errors : {&curve.baseline, &curve.variant}) {
            if (errors->empty())
                continue;
            columns.push_back(errors);
            rows.front().push_back(
                fmt::format("{} ({}{})", name, nameOf(curve.metric), errors == &curve.baseline ? ", baseline" : ""));
        }
    }
    const std::size_t shown = std::min(growth.after.size(), mostGrowthRows);
    for (std::size_t row = 0; row < shown; ++row) {
        const std::size_t point = row * (growth.after.size() - 1) / (shown - 1);
        rows.push_back({std::to_string(growth.after[point])});
        for (const ErrorGrowth::Errors* errors : columns)
            rows.back().push_back(errorText((*errors)[point]));
    }
    return columns.empty() ? "" : '\n' + tabulate(rows);
}

std::string loweringsText(const std::vector<Lowering>& lowerings) {
    if (lowerings.empty())
        return "\nno variable or buffer can be lowered\n";
    double largest = 0;
    for (const Lowering& lowering : lowerings)
        largest = std::max(largest, lowering.error.value_or(0));
    std::vector<Row> rows{{"LOWERED ALONE", "ERROR", ""}};
    for (const Lowering& lowering : lowerings) {
        if (const std::optional<Error>& failure = lowering.failure)
            rows.push_back({toString(lowering.choice), "fails", inOneLine(*failure)});
        else
            rows.push_back(
                {toString(lowering.choice), errorText(lowering.error), bar(lowering.error.value_or(0), largest)});
    }
    return '\n' + tabulate(rows);
}

Json toJson(const ErrorHistogram& histogram) {
    Json json{{"elements", histogram.total()},
              {"exact", histogram.exact},
              {"non_finite", histogram.nonFinite},
              {"bins", Json::array()}};
    for (const ErrorHistogram::Bin& bin : histogram.bins)
        json["bins"].push_back(
            {{"from", bin.from}, {"to", bin.to}, {"too_low", bin.tooLow}, {"too_high", bin.tooHigh}});
    return json;
}

Json toJson(const ErrorGrowth& growth) {
    Json json{{"count", growth.iterations}, {"after", growth.after}, {"buffers", Json::object()}};
    for (const auto& [name, curve] : growth.curves) {
        Json& entry = json["buffers"][name] = {{"metric", nameOf(curve.metric)}};
        for (const std::optional<double> error : curve.baseline)
            entry["baseline"].push_back(orNull(error));
        for (const std::optional<double> error : curve.variant)
            entry["variant"].push_back(orNull(error));
    }
    return json;
}

Json toJson(const Lowering& lowering) {
    Json json{{"site", lowering.site()},
              {"to", lowering.type()},
              {"choice", toString(lowering.choice)},
              {"error", orNull(lowering.error)}};
    if (lowering.failure)
        json["failure"] = toString(*lowering.failure);
    return json;
}

} // namespace

std::string asText(const ErrorsReport& report) {
    const Figures& figures = report.variant.figures;
    std::string text = fmt::format("errors are {} ({})\n", againstText(report.reference), errorBasisOf(figures));
    if (report.reference != Reference::Baseline)
        text += fmt::format("the baseline's is {}\n", errorText(report.baseline.figures.error));
    for (const std::string& choice : toStrings(report.variant.plan))
        text += fmt::format("  --apply {}\n", choice);
    if (!report.variant.plan.empty())
        text += fmt::format("the variant's is {}\n", errorText(figures.error));
    else if (report.reference == Reference::Baseline && (report.histograms || report.growth))
        text += "add --apply or --reference f64 for a histogram, and for error against iteration\n";
    if (report.histograms)
        for (const auto& [name, histogram] : *report.histograms)
            text += histogramText(name, histogram);
    if (report.growth && !figures.outputs.empty())
        text += growthText(*report.growth);
    return report.lowerings ? text + loweringsText(*report.lowerings) : text;
}

std::string asJson(const ErrorsReport& report, std::span<const std::string> warnings) {
    const Figures& figures = report.variant.figures;
    Json json{{"backend", figures.backend},
              {"basis", errorBasisOf(figures)},
              {"reference", nameOf(report.reference)},
              {"plan", toStrings(report.variant.plan)},
              {"error", orNull(figures.error)},
              {"baseline_error", orNull(report.baseline.figures.error)},
              {"remarks", report.variant.remarks}};
    if (report.histograms) {
        json["histograms"] = Json::object();
        for (const auto& [name, histogram] : *report.histograms)
            json["histograms"][name] = toJson(histogram);
    }
    if (report.growth)
        json["iterations"] = toJson(*report.growth);
    if (report.lowerings) {
        json["variables"] = Json::array();
        for (const Lowering& lowering : *report.lowerings)
            json["variables"].push_back(toJson(lowering));
    }
    return commandJson(json, warnings);
}

} // namespace leeway::cli
