#include "core/capture/program/watched_run.h"

#include "core/capture/program/build.h"
#include "core/capture/recording/program_side.h"
#include "core/install/cuda_toolkit.h"
#include "core/job/job_folder.h"

#include <fmt/format.h>

#include <charconv>
#include <cstring>

namespace leeway::capture {

namespace {

constexpr int signalled = 128;

} // namespace

Result<void> Picks::setLaunches(std::string_view range) {
    const auto numberIn = [](std::string_view text) -> std::optional<std::uint64_t> {
        while (text.starts_with(' '))
            text.remove_prefix(1);
        text = text.substr(0, text.find_last_not_of(' ') + 1);
        if (text.empty())
            return std::nullopt;
        std::uint64_t number = 0;
        const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
        return error == std::errc() && end == text.end() ? number : 0;
    };
    const std::size_t dash = range.find('-');
    firstLaunch = numberIn(range.substr(0, dash)).value_or(1);
    lastLaunch = numberIn(dash == std::string_view::npos ? range : range.substr(dash + 1));
    if (firstLaunch == 0 || lastLaunch.value_or(firstLaunch) < firstLaunch)
        return badInput({}, fmt::format("'{}' is not a range of launches", range),
                        "they count from 1: write 5, 5-8, 5- or -8");
    return {};
}

std::optional<Error> ProgramRun::failure() const {
    for (const Event& event : recording.events)
        if (const auto* failed = std::get_if<Failed>(&event))
            return failed->error;
    return std::nullopt;
}

bool ProgramRun::wasKilled() const {
    return status > signalled && sigabbrev_np(*status - signalled);
}

std::string ProgramRun::ending() const {
    if (!status)
        return "met its time limit";
    return wasKilled() ? fmt::format("was killed by SIG{}", sigabbrev_np(*status - signalled))
                       : fmt::format("exited with status {}", *status);
}

Command withVariables(const std::map<std::string, std::string>& variables, const Command& command) {
    Command whole{"env"};
    for (const auto& [name, value] : variables)
        whole.push_back(fmt::format("{}={}", name, value));
    // `env` would take a path with an equals sign for one more variable.
    whole.insert(whole.end(), {"sh", "-c", R"(exec "$0" "$@")"});
    whole.insert(whole.end(), command.begin(), command.end());
    return whole;
}

Result<ProgramRun> runProgram(const BuiltProgram& built, const UserProgram& program, const Runtime& runtime,
                              const Picks& picks, const Listener& listener, const Control& control) {
    const std::filesystem::path folder = built.scratch.path() / "recording";
    LEEWAY_TRY(writeGpu(folder, runtime.card.gpu));
    // The second descriptor keeps the output open, and so Stop working, in a program that closes its own.
    Command command{"sh", "-c", R"(exec "$@" 9>&1 <"$0")", program.input.empty() ? "/dev/null" : program.input.string(),
                    built.executable()};
    command.insert(command.end(), program.arguments.begin(), program.arguments.end());
    // The stand-in tells the toolkit's headers from the user's files, and could find another toolkit by itself.
    const std::string toolkit = LEEWAY_TRY(findCudaToolkit()).root;
    command = withVariables({{folderVariable, folder},
                             {"LEEWAY_CUDA_ROOT", toolkit},
                             {threadsVariable, std::to_string(runtime.threads)},
                             {kernelsVariable, fmt::to_string(fmt::join(picks.kernels, "\n"))},
                             {firstLaunchVariable, std::to_string(picks.firstLaunch)},
                             {lastLaunchVariable, std::to_string(picks.lastLaunch.value_or(0))}},
                            command);

    control.report("running the program");
    ProgramRun run;
    {
        ChildProcess child = LEEWAY_TRY(ChildProcess::start(command, built.folder));
        std::size_t errorsHeard = 0;
        const auto passErrorsOn = [&] {
            const std::string_view fresh = std::string_view(child.errorOutput()).substr(errorsHeard);
            errorsHeard += fresh.size();
            if (!fresh.empty())
                listener(Stream::Errors, fresh);
        };
        const Stopwatch clock;
        while (!run.status && !(program.timeLimit && clock.elapsed() > *program.timeLimit)) {
            if (control.stop.stop_requested())
                return cancelled();
            std::string output;
            if (!child.receive(output))
                run.status = child.wait();
            if (!output.empty())
                listener(Stream::Output, output);
            passErrorsOn();
        }
    }
    run.recording = readRecording(folder);
    return run;
}

} // namespace leeway::capture
