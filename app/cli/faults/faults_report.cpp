#include "app/cli/faults/faults_report.h"

#include "app/cli/report.h"
#include "app/cli/text_table.h"
#include "core/advice/units.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace leeway::cli {

namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t mostFaultSites = 12;

std::string sideOf(const FaultMap& map) {
    return map.plan.empty() ? "baseline" : "variant";
}

std::string wholeRunText(const FaultMap& map) {
    const FaultFigures& whole = map.whole;
    std::string text = sideOf(map);
    for (const Choice& choice : map.plan)
        text += ' ' + toString(choice);
    text += fmt::format(": {} over {} thread instructions (group {})\n",
                        whole.runs() > 0 ? fmt::format("{} emulated faults", whole.runs()) : "predicted",
                        quantityText(static_cast<double>(map.instructions)),
                        faultGroupNames[static_cast<std::size_t>(map.group)]);
    std::vector<Row> rows{whole.runs() > 0 ? Row{"OUTCOME", "RUNS", "RATE", "95% INTERVAL", "PREDICTED"}
                                           : Row{"OUTCOME", "PREDICTED"}};
    for (const FaultOutcome outcome : faultOutcomes) {
        Row& row = rows.emplace_back(Row{std::string(nameOf(outcome))});
        if (whole.runs() > 0)
            row.insert(row.end(), {std::to_string(whole.count(outcome)), rateText(whole.rate(outcome).value),
                                   intervalText(whole.rate(outcome))});
        row.push_back(rateText(whole.prediction(outcome)));
    }
    return text + tabulate(rows) + (whole.sizes ? corruptionsSentence(map) + '\n' : "") + '\n';
}

void addFaultCells(Row& row, const FaultFigures& figures, const FaultMap& map, bool isInjected) {
    row.push_back(shareText(figures.share));
    if (isInjected)
        row.push_back(std::to_string(figures.runs()));
    for (const FaultOutcome outcome : faultOutcomes)
        row.push_back(siteRateText(figures, outcome, map));
    if (isInjected)
        row.push_back(figures.sizes ? corruptionText(figures.sizes->median) : "-");
}

std::string faultSitesText(std::span<const FaultMap> maps, FaultSite::Kind kind) {
    const bool isInjected = maps.front().whole.runs() > 0;
    const std::vector<const FaultSite*> sites = sitesOfBoth(maps.front(), maps.back(), kind);
    if (sites.empty())
        return {};
    const bool areLines = kind == FaultSite::Kind::Line;
    std::vector<Row> rows{{areLines ? "LINE" : "VARIABLE", "SHARE", "RUNS", "MASKED %", "CORRUPTED %", "CRASHED %",
                           "HUNG %", "MEDIAN ERROR"}};
    if (!isInjected)
        std::erase_if(rows.front(),
                      [](const std::string& title) { return title == "RUNS" || title == "MEDIAN ERROR"; });
    if (maps.size() > 1)
        rows.front().insert(rows.front().begin() + 1, "");
    for (const FaultSite* site : std::span(sites).first(std::min(sites.size(), mostFaultSites))) {
        std::string label = areLines ? site->label() : fmt::format("{} (line {})", site->label(), site->where.line);
        for (const FaultMap& map : maps) {
            Row& row = rows.emplace_back(Row{std::exchange(label, "")});
            if (maps.size() > 1)
                row.push_back(sideOf(map));
            if (const FaultSite* own = map.find(*site))
                addFaultCells(row, own->figures, map, isInjected);
            else
                row.emplace_back("-");
        }
    }
    return tabulate(rows) + (sites.size() > mostFaultSites
                                 ? fmt::format("and {} more, which --json lists\n\n", sites.size() - mostFaultSites)
                                 : "\n");
}

Json outcomesJson(const OutcomeRates& rates) {
    Json json;
    for (std::size_t outcome = 0; outcome < rates.size(); ++outcome)
        json[faultOutcomeNames[outcome]] = rates[outcome];
    return json;
}

Json faultFiguresJson(const FaultFigures& figures) {
    Json json{{"runs", figures.runs()}};
    Json intervals;
    for (const FaultOutcome outcome : faultOutcomes) {
        json[nameOf(outcome)] = figures.count(outcome);
        intervals[nameOf(outcome)] = {figures.rate(outcome).low, figures.rate(outcome).high};
    }
    json["intervals"] = intervals;
    json["predicted"] = outcomesJson(figures.predicted);
    // An infinite error is written as null.
    json["errors"] = figures.sizes ? Json{{"median", figures.sizes->median},
                                          {"p90", figures.sizes->ninetieth},
                                          {"non_finite", figures.sizes->nonFinite}}
                                   : Json();
    return json;
}

Json faultMapJson(const FaultMap& map) {
    Json json{{"plan", Json::array()}, {"instructions", map.instructions}, {"lost", map.lost}};
    for (const Choice& choice : map.plan)
        json["plan"].push_back(toString(choice));
    json.update(faultFiguresJson(map.whole));
    Json& sites = json["sites"] = Json::array();
    for (const FaultSite& site : map.sites) {
        sites.push_back({{"id", site.label()},
                         {"kind", site.kind == FaultSite::Kind::Line ? "line" : "variable"},
                         {"file", site.where.file},
                         {"line", site.where.line},
                         {"share", site.figures.share}});
        sites.back().update(faultFiguresJson(site.figures));
    }
    return json;
}

} // namespace

std::string asText(const FaultsReport& report) {
    std::string text;
    for (const FaultMap& map : report.maps)
        text += wholeRunText(map);
    text += fmt::format("Where faults do the most harm first, {}:\n",
                        report.maps.front().whole.runs() > 0 ? "with 95% intervals" : "as predicted");
    return text + faultSitesText(report.maps, FaultSite::Kind::Variable) +
           faultSitesText(report.maps, FaultSite::Kind::Line) + predictorSentence() + '\n';
}

std::string asJson(const FaultsReport& report, std::span<const std::string> warnings) {
    const FaultMap& map = report.maps.back();
    const FaultPredictor& predictor = trainedFaultPredictor();
    Json json{{"device", report.device},
              {"group", faultGroupNames[static_cast<std::size_t>(map.group)]},
              {"seed", report.seed},
              {"metric", map.metric ? Json(nameOf(*map.metric)) : Json()}};
    json.update(faultMapJson(map));
    if (report.maps.size() > 1)
        json["baseline"] = faultMapJson(report.maps.front());
    json["predictor"] = {{"workloads", predictor.workloads},
                         {"error", outcomesJson(predictor.error)},
                         {"error_of_guess", outcomesJson(predictor.errorOfGuess)}};
    return commandJson(json, warnings);
}

} // namespace leeway::cli
