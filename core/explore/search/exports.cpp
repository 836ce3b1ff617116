#include "core/explore/search/exports.h"

#include "core/explore/bands.h"
#include "core/explore/figures_json.h"
#include "core/explore/races/race_check.h"
#include "core/explore/tuning/tune_choice.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace leeway::search {

namespace {

using Value = nlohmann::ordered_json;

Value numberOrNull(std::optional<double> number) {
    return number && std::isfinite(*number) ? Value(*number) : Value();
}

std::string cellOf(const Value& value) {
    if (!value.is_string() && !value.is_array())
        return value.is_null() ? "" : value.dump();
    std::string text = value.is_array() ? fmt::to_string(fmt::join(value.get<std::vector<std::string>>(), " "))
                                        : value.get<std::string>();
    text = Value::parse(toText(text));
    if (text.find_first_of("=+-@\t\r") == 0)
        text.insert(0, "'");
    if (text.find_first_of(",;\"\r\n") == std::string::npos)
        return text;
    std::string quoted = "\"";
    for (const char c : text)
        quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

/// One parameter for each technique and site, or tunable.
Value configurationOf(const Plan& plan) {
    Value configuration = Value::object();
    for (const Choice& choice : plan) {
        std::vector<std::string> options;
        options.reserve(choice.options.size());
        for (const Choice::Option& option : choice.options)
            options.push_back(option.key + "=" + option.value);
        for (const std::string& site : choice.sites) {
            if (!isTuning(choice)) {
                configuration[choice.technique + ":" + site] =
                    options.empty() ? "on" : fmt::to_string(fmt::join(options, ":"));
                continue;
            }
            const Value number = Value::parse(choice.options.front().value, nullptr, false);
            configuration[site] = number.is_number() ? number : Value(choice.options.front().value);
        }
    }
    return configuration;
}

const char* invalidityOf(const Findings& findings, const Entry& entry) {
    using enum Entry::Status;
    switch (entry.status) {
    case Timed: return "constraints";
    case Run:
    case Checked: return entry.isWithin(findings.budgets.back()) ? "correct" : "correctness";
    case Blind:
    case Raced: return "correctness";
    case Hung: return "timeout";
    case Refused: return "compile";
    case Faulted:
    case Lost: break;
    }
    return "runtime";
}

} // namespace

Value rowOf(const Findings& findings, const Entry& entry) {
    const Figures& exact = findings.baseline->figures;
    const std::optional<Cost>& cost = entry.cost();
    const auto hasIt = [&](const std::vector<const Entry*>& list) { return std::ranges::count(list, &entry) > 0; };
    std::optional<double> wins;
    for (const double budget : findings.budgets)
        if (!wins && findings.winner(budget) == &entry)
            wins = budget;
    return {{"plan", toStrings(entry.plan)},
            {"status", nameOf(entry.status)},
            {"on_front", hasIt(findings.front(Findings::Among::AllThatRan))},
            {"wins_from", numberOrNull(wins)},
            {"speedup", cost ? Value(cost->speedup) : Value()},
            {"speedup_band", numberOrNull(entry.variant ? speedupBandOf(entry.variant->figures) : std::nullopt)},
            {"time_ms", cost ? Value(cost->ms) : Value()},
            {"time_basis", nameOf(exact.time.basis)},
            {"energy_gain", numberOrNull(cost ? cost->energyGain : std::nullopt)},
            {"joules", numberOrNull(cost ? cost->joules : std::nullopt)},
            {"energy_basis", nameOf(energyOf(exact).value_or(EnergyFigure{}).basis)},
            {"error", numberOrNull(entry.error())},
            {"own_error", numberOrNull(entry.ownError)},
            {"not_finite", entry.error() == HUGE_VAL},
            {"error_basis", isErrorMeasured(entry.variant ? entry.variant->figures : exact) ? "measured" : "emulated"},
            {"unseen_inputs", entry.unseen.size()},
            {"device", exact.device},
            {"cause", entry.cause}};
}

std::string asCsv(const Findings& findings) {
    std::string text;
    for (const Entry& entry : findings.entries) {
        const Value row = rowOf(findings, entry);
        std::vector<std::string> keys;
        std::vector<std::string> cells;
        for (const auto& item : row.items()) {
            keys.push_back(item.key());
            cells.push_back(cellOf(item.value()));
        }
        if (text.empty())
            text = fmt::format("{}\r\n", fmt::join(keys, ","));
        text += fmt::format("{}\r\n", fmt::join(cells, ","));
    }
    return text;
}

std::string asT4(const Findings& findings) {
    // Every result names every parameter.
    Value untouched = Value::object();
    for (const Entry& entry : findings.entries) {
        const Value configuration = configurationOf(entry.plan);
        for (const auto& item : configuration.items())
            untouched[item.key()] = "off";
    }
    for (const TunedValue& value : findings.untuned)
        untouched.update(configurationOf({tuneChoiceOf(value)}));

    Value results = Value::array();
    for (const Entry& entry : findings.entries) {
        const Value row = rowOf(findings, entry);
        Value configuration = untouched;
        configuration.update(configurationOf(entry.plan));
        Value measurements = Value::array();
        for (const auto& [name, key, unit] : {std::tuple{"time", "time_ms", "ms"},
                                              {"energy", "joules", "J"},
                                              {"speedup", "speedup", ""},
                                              {"error", "error", ""},
                                              {"time_basis", "time_basis", ""},
                                              {"energy_basis", "energy_basis", ""},
                                              {"status", "status", ""},
                                              {"plan", "plan", ""}})
            if (!row[key].is_null())
                measurements.push_back({{"name", name}, {"value", row[key]}, {"unit", unit}});
        // Only a GPU has run times.
        Value runtimes = Value::array();
        for (const std::optional<Cost>& cost : {entry.screened, entry.checked})
            if (cost && findings.baseline->figures.time.basis == TimeBasis::Measured)
                runtimes.push_back(cost->ms);
        results.push_back(
            {{"timestamp", entry.timestamp},
             {"configuration", configuration},
             {"times", {{"compilation_time", entry.compileMs}, {"runtimes", runtimes}}},
             {"invalidity", invalidityOf(findings, entry)},
             {"correctness", entry.isWithin(findings.budgets.back()) ? 1 : 0},
             {"measurements", measurements},
             {"objectives", Value::array({objectiveNames[static_cast<std::size_t>(findings.objective)]})}});
    }
    return toText({{"schema_version", "1.0.0"}, {"results", results}}, 2) + "\n";
}

} // namespace leeway::search
