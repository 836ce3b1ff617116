#include "core/explore/tuning/retuning.h"

#include "core/explore/buffer_ranges.h"
#include "core/technique/job_steps.h"
#include "core/workload/compile_commands.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway {

namespace {

/// The numbers in steps, apart from the grids and the blocks.
void collectNumbers(std::span<const Step> steps, std::vector<double>& numbers) {
    const auto add = [&](const Expression& expression) {
        std::ranges::transform(expression.terms, std::back_inserter(numbers), &Expression::Term::number);
    };
    for (const Step& step : steps) {
        if (const auto* repeat = std::get_if<RepeatStep>(&step.action)) {
            add(repeat->count);
            collectNumbers(repeat->steps, numbers);
        } else if (const auto* fill = std::get_if<FillStep>(&step.action)) {
            add(fill->value);
        } else if (const auto* launch = std::get_if<LaunchStep>(&step.action)) {
            for (const Argument& argument : launch->arguments) {
                numbers.insert(numbers.end(), argument.bytes.begin(), argument.bytes.end());
                std::ranges::for_each(argument.numbers, add, &Argument::Number::value);
                std::ranges::for_each(argument.addresses, add, &Argument::Address::element);
            }
        }
    }
}

std::string launchInWords(const LaunchStep& launch) {
    // What varies while the job runs is given as the workload writes it.
    const auto textOf = [](const Expression& size) {
        return size.varies() ? size.text : fmt::format("{:.0f}", evaluate(size));
    };
    const auto sizesOf = [&](const std::array<Expression, 3>& sizes) {
        return fmt::format("({}, {}, {})", textOf(sizes[0]), textOf(sizes[1]), textOf(sizes[2]));
    };
    const std::string shared = textOf(launch.sharedBytes);
    return fmt::format("launches '{}' with blocks of {} in a grid of {}{}", launch.kernel, sizesOf(launch.block),
                       sizesOf(launch.grid), shared == "0" ? "" : " and " + shared + " shared bytes");
}

/// What a program must do differently to match `after`, in words.
std::vector<std::string> differencesOf(const Job& before, const Job& after) {
    std::vector<std::string> differences;
    const std::vector<const LaunchStep*> old = actionsOf<LaunchStep>(before.steps);
    for (std::size_t i = 0; const LaunchStep* launch : actionsOf<LaunchStep>(after.steps))
        if (std::string words = launchInWords(*launch);
            words != launchInWords(*old.at(i++)) && std::ranges::count(differences, words) == 0)
            differences.push_back(std::move(words));
    std::array<std::vector<double>, 2> numbers;
    collectNumbers(before.steps, numbers[0]);
    collectNumbers(after.steps, numbers[1]);
    if (numbers[0] != numbers[1])
        differences.emplace_back("has other arguments or repeats");
    for (std::size_t i = 0; i < after.buffers.size(); ++i) {
        const JobBuffer& buffer = after.buffers[i];
        if (buffer.shape != before.buffers[i].shape)
            differences.push_back(fmt::format("gives '{}' the shape [{}]", buffer.name, fmt::join(buffer.shape, ", ")));
        else if (buffer.initial != before.buffers[i].initial)
            differences.push_back(fmt::format("gives '{}' other data", buffer.name));
    }
    return differences;
}

} // namespace

void joinParts(Builder& builder, const Evaluator& evaluator) {
    builder.setLaunches(evaluator.kernelFacts(), evaluator.job(), evaluator.timingJob());
    builder.setRangeFinder([&builder, &evaluator](const Control& control) -> Result<BufferRanges> {
        const Environment& environment = builder.environment();
        Job job = LEEWAY_TRY(evaluator.jobFor(builder.baseline().program, Size::Quality, JobGoal::Outputs));
        return findBufferRanges(std::move(job), *environment.backend, environment.runOptions, control);
    });
}

const Builder& builderOf(const Build& build, const Builder& own) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a builder is never a temporary
    return build.program.retuning ? build.program.retuning->builder() : own;
}

std::vector<FileChange> changesOf(const Build& build, const Builder& own) {
    std::vector<FileChange> changes = fileChangesOf(builderOf(build, own).source(), build.patched);
    if (build.program.retuning && build.program.retuning->workloadChange())
        changes.push_back(*build.program.retuning->workloadChange());
    return changes;
}

Result<std::shared_ptr<Retuning>> Retuning::open(const Builder& builder, const Evaluator& evaluator,
                                                 std::vector<TunedValue> values, const Control& control) {
    const Workload workload = LEEWAY_TRY(withTunedValues(builder.workload(), values));
    auto self = std::make_shared<Retuning>();
    self->m_values = std::move(values);
    self->m_builder.emplace(LEEWAY_TRY(builder.reopened(workload, control)));
    self->m_evaluator.emplace(LEEWAY_TRY(Evaluator::open(workload, *self->m_builder, builder.environment())));
    joinParts(*self->m_builder, *self->m_evaluator);
    self->m_tuner.emplace(*self->m_builder, *self->m_evaluator);

    for (std::size_t i = 0; const JobBuffer& buffer : self->m_evaluator->job().buffers)
        if (const JobBuffer& old = evaluator.job().buffers[i++]; buffer.output && buffer.shape != old.shape)
            return badInput(buffer.where,
                            fmt::format("the tuned values change the shape of the output '{}', so it cannot be "
                                        "compared with the baseline's",
                                        buffer.name));
    LEEWAY_TRY(self->describeChanges(builder.workload(), evaluator.job()));
    return self;
}

Result<void> Retuning::describeChanges(const Workload& before, const Job& oldJob) {
    const Workload& after = m_builder->workload();
    const CompileOptions old = LEEWAY_TRY(compileOptionsOf(before, Size::Quality));
    const CompileOptions timing = LEEWAY_TRY(compileOptionsOf(after, Size::Timing));
    for (const std::string& macro : LEEWAY_TRY(compileOptionsOf(after, Size::Quality)).macros) {
        if (std::ranges::count(old.macros, macro) > 0)
            continue;
        if (std::ranges::count(timing.macros, macro) > 0) {
            m_definitions +=
                fmt::format("#undef {0}\n#define {0} {1}\n", macroNameOf(macro), macro.substr(macro.find('=') + 1));
            continue;
        }
        m_findings.push_back(fmt::format("Build with {}, or what [defines] gives at your size: the patch cannot fix a "
                                         "macro that depends on the size.",
                                         macro));
        m_isComplete = false;
    }

    std::vector<std::string> settings;
    settings.reserve(m_values.size());
    for (const TunedValue& value : m_values)
        settings.push_back(value.name + " = " + value.value);
    if (const auto differences = differencesOf(oldJob, m_evaluator->job()); !differences.empty()) {
        m_findings.push_back(fmt::format("With {}, the workload {}. The patch does not make your host code do so: "
                                         "change that by hand{}.",
                                         fmt::join(settings, ", "), fmt::join(differences, ", and "),
                                         m_definitions.empty() ? "" : ", unless it follows from the macros"));
        m_isComplete = false;
    }
    if (const std::optional<WorkloadEdit> edit = editForTunedValues(before, m_values); !edit)
        m_findings.push_back(fmt::format("Set {} in the workload too.", fmt::join(settings, ", ")));
    else if (edit->after != edit->before)
        m_workloadChange = FileChange{m_builder->source().folder / before.path.filename(), edit->before, edit->after};
    return {};
}

Build Retuning::adopt(Build build) {
    std::ranges::transform(m_values, std::back_inserter(build.plan), tuneChoiceOf);
    build.program.retuning = shared_from_this();
    PatchedSource& patched = build.patched;
    if (!patched.texts.empty()) {
        std::string& text = patched.texts.front();
        const std::size_t firstEnd = text.find('\n');
        const bool hasCrLf = firstEnd != std::string::npos && firstEnd > 0 && text[firstEnd - 1] == '\r';
        std::string lines;
        for (const char c : m_definitions)
            lines += c == '\n' && hasCrLf ? "\r\n" : std::string(1, c);
        text.insert(text.starts_with("\xEF\xBB\xBF") ? 3 : 0, lines);
    }
    patched.findings.insert(patched.findings.end(), m_findings.begin(), m_findings.end());
    patched.isComplete &= m_isComplete;
    return build;
}

} // namespace leeway
