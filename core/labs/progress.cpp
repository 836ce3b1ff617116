#include "core/labs/progress.h"

#include "core/support/files.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace leeway::labs {

namespace {

using Json = nlohmann::json;

constexpr int progressFormat = 1;
constexpr std::uintmax_t maxProgressBytes = 16U << 20;

/// JSON writes an error that is not finite as null.
Readings readingsFrom(const Json& json) {
    Readings readings;
    for (const auto& [name, value] : json.items())
        readings[name] = value.is_null() ? HUGE_VAL : value.get<double>();
    return readings;
}

Result<StepProgress> stepFrom(const Json& json) {
    StepProgress step{.hintsShown = json.at("hints")};
    for (const auto& [question, answer] : json.at("answers").items())
        step.answers[question] = {answer.at("text"), answer.at("tries"), answer.at("accepted")};
    if (json.contains("plan"))
        step.result = {LEEWAY_TRY(parsePlan(json.at("plan").get<std::vector<std::string>>())),
                       readingsFrom(json.at("variant")), readingsFrom(json.at("exact"))};
    return step;
}

Json jsonOf(const StepProgress& step) {
    Json json{{"hints", step.hintsShown}, {"answers", Json::object()}};
    for (const auto& [question, answer] : step.answers)
        json["answers"][question] = {{"text", answer.text}, {"tries", answer.tries}, {"accepted", answer.isAccepted}};
    if (step.result)
        json.update(
            {{"plan", toStrings(step.result->plan)}, {"variant", step.result->variant}, {"exact", step.result->exact}});
    return json;
}

} // namespace

Result<LabProgress> loadProgress(const std::filesystem::path& file) {
    if (std::error_code ignored; !exists(file, ignored))
        return {};
    const std::string text = LEEWAY_TRY(readFile(file, maxProgressBytes));
    const std::string hint = "delete it to start the lab again";
    try {
        const Json json = Json::parse(text);
        if (json.at("format") != progressFormat)
            return badInput({file.string()}, "this progress was saved by a newer Leeway", hint);
        LabProgress progress{.current = json.at("current")};
        for (const auto& [title, step] : json.at("steps").items())
            progress.steps[title] = LEEWAY_TRY(stepFrom(step));
        return progress;
    } catch (const Json::exception&) {
        return badInput({file.string()}, "the saved progress is damaged", hint);
    }
}

Result<void> saveProgress(const std::filesystem::path& file, const LabProgress& progress) {
    Json json{{"format", progressFormat}, {"current", progress.current}, {"steps", Json::object()}};
    for (const auto& [title, step] : progress.steps)
        json["steps"][title] = jsonOf(step);
    return writeFile(file, json.dump(1, ' ', false, Json::error_handler_t::replace));
}

} // namespace leeway::labs
