#include "core/labs/record.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway::labs {

namespace {

constexpr std::string_view recordEnd = "\nEnd of the lab's record.\n";

std::string headingOf(const Lab& lab) {
    return fmt::format("Lab: {}\n", lab.title);
}

/// Every line is indented, so that nothing that a student writes can pass for the record's end.
std::string indented(std::string_view text, std::size_t depth) {
    std::string lines(depth, ' ');
    for (const char c : text)
        lines += c == '\n' ? '\n' + std::string(depth, ' ') : std::string(1, c);
    return lines + '\n';
}

std::string remarkOn(const Question& question, const Answer& answer, Mark::Kind mark) {
    if (question.kind == Question::Kind::Written)
        return "not marked";
    if (question.isPrediction)
        return mark == Mark::Kind::Right   ? "predicted, and so it was"
               : mark == Mark::Kind::Wrong ? "predicted, but it was not so"
                                           : "predicted";
    return fmt::format("{}, at try {}", answer.isAccepted ? "right" : "wrong", answer.tries);
}

} // namespace

std::string stepRecordOf(const Attempt& attempt, std::size_t index) {
    const Step& step = attempt.lab().steps[index];
    const StepProgress& progress = attempt.progressOf(index);
    std::string text = fmt::format("{}. {}: {}", index + 1, step.title, attempt.isDone(index) ? "done" : "not done");
    if (progress.hintsShown > 0)
        text += fmt::format(", with {} of {} hints", progress.hintsShown, step.hints.size());
    text += '\n';
    if (progress.result && !step.goals.empty()) {
        const Plan& plan = progress.result->plan;
        text += indented(fmt::format("Plan for {} on {}: {}", step.setup.workload.stem().string(), step.setup.card,
                                     plan.empty() ? "none" : fmt::to_string(fmt::join(toStrings(plan), " "))),
                         3);
        std::vector<std::string> figures;
        for (const FigureName& figure : figureNames())
            if (const auto found = progress.result->variant.find(figure.name); found != progress.result->variant.end())
                figures.push_back(readingText(figure.name, found->second));
        if (!figures.empty())
            text += indented(fmt::format("Figures: {}", fmt::join(figures, ", ")), 3);
    }
    for (const Question& question : step.questions) {
        const Answer& answer = attempt.answerTo(index, question);
        if (answer.text.empty())
            continue;
        text += indented(attempt.filled(index, question.ask), 3);
        text += indented(
            fmt::format("{} ({})", answer.text, remarkOn(question, answer, attempt.markOf(index, question).kind)), 6);
    }
    return text;
}

std::string recordOf(const Attempt& attempt) {
    const Lab& lab = attempt.lab();
    std::string text =
        headingOf(lab) + fmt::format("{} of {} steps are done.\n", attempt.doneCount(), lab.steps.size());
    for (std::size_t index = 0; index < lab.steps.size(); ++index)
        text += '\n' + stepRecordOf(attempt, index);
    return text.append(recordEnd);
}

std::string withRecord(const std::string& notes, const Attempt& attempt) {
    const std::size_t start = ('\n' + notes).rfind('\n' + headingOf(attempt.lab()));
    const std::size_t end = notes.find(recordEnd, start);
    if (end == std::string::npos)
        return notes + (notes.empty() ? "" : "\n\n") + recordOf(attempt);
    return notes.substr(0, start) + recordOf(attempt) + notes.substr(end + recordEnd.size());
}

} // namespace leeway::labs
