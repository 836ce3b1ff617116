#include "gpu-backends/remote/slurm/commands.h"

#include "core/support/process.h"
#include "gpu-backends/remote/common.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <unistd.h>

namespace leeway::remote {

namespace {

constexpr Seconds commandLimit{120};
constexpr std::string_view noAnswer = "did not answer";

bool tellsOfSilence(std::string_view said) {
    constexpr std::array signs{"Unable to contact slurm controller", "Socket timed out", "Zero Bytes were transmitted",
                               "Communication connection failure",   "in standby mode",  "temporarily"};
    return std::ranges::any_of(signs, [&](const char* sign) { return said.find(sign) != std::string_view::npos; });
}

/// Settings in the user's environment that would hide jobs, or make a command wait.
bool wouldInterfere(std::string_view variable) {
    return variable.starts_with("SQUEUE_") || variable.starts_with("SCANCEL_") || variable == "SBATCH_WAIT";
}

Result<std::string> callSlurm(const Command& words, const Control& control, const std::string& advice = {}) {
    Command command{"env"};
    for (char** entry = environ; *entry; ++entry)
        if (const std::string variable(*entry, std::string_view(*entry).find('=')); wouldInterfere(variable))
            command.insert(command.end(), {"-u", variable});
    command.insert(command.end(), words.begin(), words.end());
    const Result<ProcessResult> ran = runProcess(command, {}, control, commandLimit);
    if (!ran && ran.error().kind == ErrorKind::Timeout)
        return failure(ErrorKind::BackendFailure,
                       fmt::format("{} {} in {:g} s", words.front(), noAnswer, commandLimit.count()));
    if (!ran)
        return Failure(ran.error());
    constexpr int notFound = 127;
    if (ran->status == notFound)
        return failure(ErrorKind::BackendFailure, fmt::format("there is no {} on this machine", words.front()),
                       "run Leeway on the cluster's login node");
    if (ran->status != 0 && tellsOfSilence(ran->errorOutput))
        return failure(ErrorKind::BackendFailure, fmt::format("Slurm's controller {} {}", noAnswer, words.front()),
                       lastWordsOf(ran->errorOutput));
    if (ran->status != 0)
        return failure(ErrorKind::BackendFailure, fmt::format("{} failed", words.front()),
                       lastWordsOf(ran->errorOutput) + (advice.empty() ? "" : '\n' + advice));
    return ran->output;
}

TaskState::Stage stageOf(std::string_view state) {
    using enum TaskState::Stage;
    constexpr std::array ends{"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",      "NODE_FAIL",
                              "PREEMPTED", "OUT_OF_MEMORY", "REVOKED",   "TIMEOUT",  "SPECIAL_EXIT"};
    if (std::ranges::find(ends, state) != ends.end())
        return Ended;
    return state == "COMPLETING" ? Ending : state == "PENDING" ? Pending : Running;
}

std::string ownUser() {
    return fmt::format("--user={}", getuid());
}

} // namespace

std::string_view taskScript() {
    static const std::string script = fmt::format(R"(#!/bin/sh
exec "$1/bin/$2" {} "$1" >"$1/logs/${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID" 2>&1
)",
                                                  slurmTaskFlag);
    return script;
}

Result<void> submitArray(const SharedFolder& folder, const ArrayOrder& order, const Control& control) {
    // No path of the user's goes into an option, where Slurm would read % and \ as a pattern.
    Command words{"sbatch",
                  "--job-name=" + folder.name(),
                  fmt::format("--array=0-{}", order.tasks - 1),
                  "--nodes=1",
                  "--ntasks=1",
                  "--no-requeue",
                  "--chdir=/",
                  "--output=/dev/null",
                  "--error=/dev/null"};
    if (order.isTrial)
        words.emplace_back("--test-only");
    words.insert(words.end(), order.flags.begin(), order.flags.end());
    words.insert(words.end(), {folder.script(), folder.root, order.program});
    LEEWAY_TRY(callSlurm(words, control, "check the partition, the account and the other options"));
    return {};
}

Result<std::vector<TaskState>> listTasks(const SharedFolder& folder, const Control& control) {
    std::istringstream lines(LEEWAY_TRY(callSlurm({"squeue", "--name=" + folder.name(), ownUser(), "--all", "--array",
                                                   "--states=all", "--noheader", "--format=%i %T %r"},
                                                  control)));
    std::vector<TaskState> tasks;
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line);
        std::string name;
        std::string state;
        std::string reason;
        // Other lines are a cluster's name, where SLURM_CLUSTERS is set, or the words of a site's wrapper.
        if (!std::getline(words >> name >> state >> std::ws, reason) || name.find('_') == std::string::npos ||
            name.front() < '0' || name.front() > '9')
            continue;
        const TaskState::Stage stage = stageOf(state);
        std::string why = stage == TaskState::Stage::Pending ? "" : state;
        if (reason != "None")
            why.append(why.empty() ? "" : ", ").append(reason);
        tasks.push_back({name, stage, why});
    }
    return tasks;
}

Result<void> cancelTasks(const SharedFolder& folder) {
    LEEWAY_TRY(callSlurm({"scancel", "--name=" + folder.name(), ownUser()}, {}));
    return {};
}

bool wentUnanswered(const Error& error) {
    return error.message.find(noAnswer) != std::string::npos;
}

} // namespace leeway::remote
