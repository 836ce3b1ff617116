#include "core/capture/capture.h"

#include "core/capture/replay.h"
#include "core/capture/workload_files.h"
#include "core/explore/explorer.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway::capture {

namespace {

template <typename T>
std::vector<const T*> eventsOf(const Recording& recording) {
    std::vector<const T*> found;
    for (const Event& event : recording.events)
        if (const auto* each = std::get_if<T>(&event))
            found.push_back(each);
    return found;
}

std::string quantity(std::uint64_t count, std::string_view one, std::string_view ending = "s") {
    return fmt::format("{} {}{}", count, one, count == 1 ? "" : ending);
}

/// Without the arguments of templates, which can fill a page.
std::string namesOfLeftOut(const Recording& recording) {
    std::vector<std::string> names;
    for (const LeftOut* kernel : eventsOf<LeftOut>(recording))
        if (std::string name = kernel->kernel.substr(0, kernel->kernel.find('<')); std::ranges::count(names, name) == 0)
            names.push_back(std::move(name));
    return fmt::to_string(fmt::join(names, ", "));
}

Failure nothingRecorded(const ProgramRun& run, const Picks& picks) {
    if (const auto stops = eventsOf<Stopped>(run.recording); !stops.empty())
        return badInput({}, "nothing can be captured, since " + stops.front()->reason,
                        "run the program at a smaller size");
    const std::string others = namesOfLeftOut(run.recording);
    const std::string what = picks.firstLaunch > 1 ? fmt::format("before launch {}", picks.firstLaunch)
                             : !picks.kernels.empty()
                                 ? fmt::format("without launching '{}'", fmt::join(picks.kernels, "' or '"))
                                 : "without launching a kernel of its own";
    return failure(run.status == 0 ? ErrorKind::BadInput
                   : run.status    ? ErrorKind::BackendFailure
                                   : ErrorKind::Timeout,
                   fmt::format("the program {} {}", run.ending(), what),
                   others.empty() ? "see its output: it may need other arguments or files" : "it launched " + others);
}

/// Says how the run ended, unless it simply did. Gives whether the recording is only a part of the program's work.
Result<bool> reviewEnding(const ProgramRun& run, const Picks& picks, Report& report) {
    const std::vector<const Launched*> launches = eventsOf<Launched>(run.recording);
    const std::uint64_t last = launches.empty() ? 0 : launches.back()->number;
    std::optional<Error> failed = run.failure();
    if (failed && last != picks.lastLaunch) {
        if (last != 0)
            failed->hint += fmt::format("{}the launches up to number {} ran, and can be picked by themselves",
                                        failed->hint.empty() ? "" : "\n", last);
        return Failure(*failed);
    }
    if (launches.empty())
        return nothingRecorded(run, picks);

    const std::vector<const Stopped*> stops = eventsOf<Stopped>(run.recording);
    if (stops.empty() && !failed)
        report.programStatus = run.status;
    if (!stops.empty() && !stops.front()->reason.empty())
        report.warnings.push_back(fmt::format("The workload is cut, and the program was stopped, after launch {}: {}.",
                                              last, stops.front()->reason));
    else if (failed)
        report.warnings.push_back(fmt::format("After launch {}, {}.", last, failed->message));
    else if (run.status != 0)
        report.warnings.push_back(fmt::format(
            "The program {}. The workload ends with launch {}, the last that it made.", run.ending(), last));
    const std::string others = namesOfLeftOut(run.recording);
    if (picks.kernels.empty() && !others.empty())
        report.warnings.push_back(
            fmt::format("A workload cannot name these kernels, so they are left out: {}.", others));
    return report.programStatus != 0 || !others.empty();
}

/// Writes the workload and replays it. Where NVRTC's code gives other bytes than the program's, nvcc's may not.
Result<std::vector<Check>> writeAndCheck(const Request& request, Drafted& drafted, const Recording& recording,
                                         const Environment& environment, const Control& control) {
    const auto attempt = [&](const draft::Draft& draft) {
        return writeFile(request.workload, toToml(draft)).and_then([&] {
            return replay(request.workload, drafted, recording, environment, control);
        });
    };
    Result<std::vector<Check>> first = attempt(drafted.draft);
    if (!first && first.error().kind != ErrorKind::Cancelled)
        first.error().hint += fmt::format("{}{} was written, but this stops it from running",
                                          first.error().hint.empty() ? "" : "\n", request.workload.string());
    std::vector<Check> checks = LEEWAY_TRY(std::move(first));
    if (!std::ranges::all_of(checks, &Check::isSame)) {
        draft::Draft withNvcc = drafted.draft;
        withNvcc.options.emplace_back("--compiler=nvcc");
        withNvcc.optionsNote.comment = "NVRTC's code for these kernels gives other bytes than the program got.";
        const Result<std::vector<Check>> second = attempt(withNvcc);
        if (second && std::ranges::all_of(*second, &Check::isSame)) {
            drafted.draft = std::move(withNvcc);
            checks = *second;
        }
    }
    for (const Check& check : checks) {
        draft::Buffer& buffer = *std::ranges::find(drafted.draft.buffers, check.buffer, &draft::Buffer::name);
        buffer.matchNonFinite = buffer.output && !check.isFinite;
        if (!check.isSame)
            drafted.draft.heading += fmt::format("\nReplayed, '{}' differs from the program's run.", check.buffer);
    }
    LEEWAY_TRY(writeFile(request.workload, toToml(drafted.draft)));
    return control.stop.stop_requested() ? Result<std::vector<Check>>(cancelled()) : checks;
}

struct Material {
    const Request& request;
    const BuiltProgram& built;
    const Recording& recording;
    bool isPart = false;
    bool hasFallback = false; ///< If so, a workload that does not load leaves no data behind.
};

Result<Report> writeWorkload(const Material& material, Report report, const Environment& environment,
                             const Control& control) {
    const auto& [request, built, recording, isPart, hasFallback] = material;
    const WorkloadFiles files = LEEWAY_TRY(WorkloadFiles::open(request, built, recording, environment, control));
    control.report("writing the workload");
    Drafted drafted = LEEWAY_TRY(files.draft(isPart, report));
    LEEWAY_TRY(files.writeInputs(drafted));
    const Control checking{control.stop,
                           [&](const Progress& progress) { control.report("checking the replay", progress.fraction); }};
    Result<std::vector<Check>> checks = writeAndCheck(request, drafted, recording, environment, checking);
    if (!checks && checks.error().kind == ErrorKind::BadInput && hasFallback)
        files.removeInputs(drafted);
    report.checks = LEEWAY_TRY(std::move(checks));
    return report;
}

/// The recording up to its first launch of a kernel from a second source file, if it has one.
Result<std::optional<Recording>> partFromOneSource(const BuiltProgram& built, const Recording& recording) {
    const std::vector<std::string> kernels = kernelsIn(recording);
    for (std::size_t count = 2; count <= kernels.size(); ++count) {
        if (LEEWAY_TRY(sourcesOfKernels(built, std::span(kernels).first(count))).size() == 1)
            continue;
        const auto end = std::ranges::find_if(recording.events, [&](const Event& event) {
            const auto* launch = std::get_if<Launched>(&event);
            return launch && launch->shape.kernel == kernels[count - 1];
        });
        return Recording{recording.folder, {recording.events.begin(), end}};
    }
    return std::nullopt;
}

} // namespace

bool Report::replaysExactly() const {
    return !checks.empty() && std::ranges::all_of(checks, &Check::isSame);
}

std::vector<std::string> Report::summary() const {
    std::vector<std::string> sentences{fmt::format("Wrote {}: {} of {}, as {} on {}. The program ran on {}.",
                                                   workload.string(), quantity(launches, "launch", "es"),
                                                   quantity(kernels.size(), "kernel"), quantity(steps, "step"),
                                                   quantity(buffers, "buffer"), ranOnGpu ? "the GPU" : "the emulator")};
    for (const bool wasGotBack : {true, false}) {
        const char* bytes = wasGotBack ? "that the program got back" : "that the launches left on the device";
        std::vector<std::string> same;
        for (const Check& check : checks) {
            if (check.wasGotBack == wasGotBack && check.isSame)
                same.push_back(check.buffer);
            else if (check.wasGotBack == wasGotBack)
                sentences.push_back(fmt::format(
                    "Replayed, it does not give the bytes {} in '{}'{}.", bytes, check.buffer,
                    check.largestDifference ? fmt::format(": values differ by up to {:g}", *check.largestDifference)
                                            : ""));
        }
        if (!same.empty())
            sentences.push_back(
                fmt::format("Replayed, it gives the very bytes {} in '{}'.", bytes, fmt::join(same, "', '")));
    }
    if (checks.empty())
        sentences.emplace_back("No result holds numbers, so the replay could not be checked.");
    else if (!replaysExactly())
        sentences.emplace_back(
            "A race, the order of atomics, or memory that the workload does not hold can cause that.");
    return sentences;
}

Result<Report> captureProgram(Request request, const Environment& environment, const Listener& listener,
                              const Control& control) {
    const UserProgram& program = request.program;
    if (request.workload.empty())
        request.workload =
            (program.folder / LEEWAY_TRY(sortBuildWords(program.buildWords, program.folder)).sources.front())
                .replace_extension(".toml");
    if (request.workload.extension() != ".toml")
        return badInput({request.workload}, "the name of a workload ends in .toml");
    if (std::error_code ignored; !request.replaces && exists(request.workload, ignored))
        return badInput({request.workload}, "the file exists", "choose another name, or add --force to replace it");
    const std::filesystem::path data = dataFolderOf(request.workload);
    if (std::error_code ignored; !request.replaces && exists(data, ignored) && !is_empty(data, ignored))
        return badInput({data}, "the folder for the workload's data is in use", "give the workload another name");
    Report report{request.workload, environment.backend->name() == "cuda"};
    const Runtime runtime{environment.card, report.ranOnGpu, environment.runOptions.threads};
    const BuiltProgram built = LEEWAY_TRY(buildProgram(program, runtime, Records::Yes, listener, control));
    const Stopwatch clock;
    const ProgramRun run = LEEWAY_TRY(runProgram(built, program, runtime, request.picks, listener, control));
    const bool isPart = LEEWAY_TRY(reviewEnding(run, request.picks, report));

    // The replay takes about as long as the program did.
    Environment patient = environment;
    patient.runOptions.timeout = std::max(environment.runOptions.timeout, 10 * clock.elapsed());
    const std::optional<Recording> firstPart = LEEWAY_TRY(partFromOneSource(built, run.recording));
    Result<Report> whole =
        writeWorkload({request, built, run.recording, isPart, firstPart.has_value()}, report, patient, control);
    if (whole || whole.error().kind != ErrorKind::BadInput || !firstPart)
        return whole;
    report.warnings.push_back(fmt::format(
        "The workload is cut after launch {}: the next kernel is in another file, and the files do not compile as one "
        "({}). Pick the other kernels in a capture of their own.",
        eventsOf<Launched>(*firstPart).back()->number, whole.error().message));
    return writeWorkload({request, built, *firstPart, true}, report, patient, control);
}

Result<int> emulateProgram(const UserProgram& program, const Runtime& runtime, const Listener& listener,
                           const Control& control) {
    const BuiltProgram built = LEEWAY_TRY(buildProgram(program, runtime, Records::No, listener, control));
    const ProgramRun run = LEEWAY_TRY(runProgram(built, program, runtime, {}, listener, control));
    if (const std::optional<Error> failed = run.failure())
        return Failure(*failed);
    if (!run.status)
        return failure(ErrorKind::Timeout, "the program " + run.ending());
    if (run.wasKilled())
        listener(Stream::Build, "the program " + run.ending() + '\n');
    return *run.status;
}

} // namespace leeway::capture
