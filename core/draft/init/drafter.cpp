#include "core/draft/init/drafter.h"

#include "core/compile/surveyor.h"
#include "core/draft/init/trials.h"
#include "core/support/files.h"
#include "core/support/suggest.h"
#include "core/workload/compile_commands.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::draft {

namespace fs = std::filesystem;

namespace {

/// A source, with the options under which its kernels were found.
struct Surveyed {
    Draft frame; ///< Its source and options.
    SourceFile file;
    std::vector<SurveyedKernel> kernels;
};

/// The least workload that names a kernel and its symbols. Its errors are not about any file that the user has.
Result<Workload> skeletonOf(Draft frame, const SurveyedKernel& kernel, const fs::path& path) {
    for (const SurveyedSymbol& symbol : kernel.symbols)
        frame.buffers.push_back(
            {.name = fmt::format("symbol{}", frame.buffers.size()), .shape = {1}, .symbol = symbol.pointer.name});
    frame.steps.push_back({Launch{kernel.name, {1}, {1}}});
    return parseWorkload(toToml(frame), path).map_error([](Error error) {
        error.where = {};
        return error;
    });
}

Result<Surveyed> survey(const DraftRequest& request, const Environment& environment, const Control& control) {
    if (request.source.extension() == ".ptx")
        return badInput({request.source}, "a draft needs CUDA source, and PTX does not say what its parameters are");
    const fs::path folder = folderOf(request.workload);
    const std::string name = (folderOf(request.source) / request.source.filename()).lexically_relative(folder);
    Surveyed result{{.source = name, .options = request.options},
                    {name, LEEWAY_TRY(readFile(request.source, limits::sourceFileBytes))}};
    std::vector<std::string> ignored;
    const std::optional<SourceFile> project = findProjectOptions(folder, name, ignored);
    // A header that is found may include more that are missing.
    constexpr int mostRounds = 4;
    for (int round = 0; round < mostRounds; ++round) {
        const Workload workload = LEEWAY_TRY(skeletonOf(result.frame, {"kernel"}, request.workload));
        const CompileOptions options =
            laidOver(LEEWAY_TRY(compileOptionsOf(workload, Size::Quality)),
                     project ? readProjectOptions(project->text, ignored) : CompileOptions{});
        Survey found = LEEWAY_TRY(
            surveyInWorker({{folder, {result.file}, options, environment.card.gpu.architecture()}}, control));
        result.kernels = std::move(found.kernels);
        const std::size_t before = result.frame.options.size();
        for (const std::string& each : found.foundFolders)
            if (std::ranges::count(result.frame.options, "-I" + each) == 0)
                result.frame.options.push_back("-I" + each);
        if (result.frame.options.size() == before)
            break;
        result.frame.optionsNote.guess = "folders nearby that hold the headers";
    }
    if (result.kernels.empty())
        return badInput({request.source}, "no __global__ function is defined here, or in what the file includes",
                        "name the file that holds the kernel; if a macro hides it, define that with -D");
    return result;
}

std::vector<KernelChoice> choicesOf(const std::vector<SurveyedKernel>& kernels) {
    std::vector<KernelChoice> choices;
    choices.reserve(kernels.size());
    for (const SurveyedKernel& kernel : kernels)
        choices.push_back({kernel.name, kernel.where, kernel.launch.has_value()});
    return choices;
}

Result<SurveyedKernel> choose(const std::vector<SurveyedKernel>& kernels, const DraftRequest& request) {
    const auto merit = [](const SurveyedKernel& kernel) {
        return std::pair(kernel.launch.has_value(), kernel.lineCount);
    };
    if (request.kernel.empty())
        return std::ranges::max(kernels, {}, merit);
    const auto tight = [](std::string name) {
        std::erase(name, ' ');
        return name;
    };
    const auto stemOf = [&](const std::string& name) { return "::" + tight(name.substr(0, name.find('<'))); };
    std::vector<SurveyedKernel> relatives;
    std::vector<std::string> names;
    for (const SurveyedKernel& kernel : kernels) {
        if (tight(kernel.name) == tight(request.kernel))
            return kernel;
        if (stemOf(kernel.name).ends_with(stemOf(request.kernel)))
            relatives.push_back(kernel);
        names.push_back(kernel.name);
    }
    if (relatives.empty())
        return badInput({request.source}, fmt::format("there is no kernel '{}'", request.kernel),
                        suggestName(request.kernel, names));
    SurveyedKernel kernel = std::ranges::max(relatives, {}, merit);
    if (const std::size_t arguments = request.kernel.find('<'); arguments != std::string::npos) {
        // The launch of another instance may not suit this one.
        kernel.name = kernel.name.substr(0, kernel.name.find('<')) + request.kernel.substr(arguments);
        kernel.argumentsAreGuessed = false;
        kernel.launch.reset();
        kernel.mostThreads = 0;
    }
    return kernel;
}

} // namespace

Result<std::vector<KernelChoice>> listKernels(const DraftRequest& request, const Environment& environment,
                                              const Control& control) {
    return choicesOf(LEEWAY_TRY(survey(request, environment, control)).kernels);
}

Result<Drafted> draftWorkload(const DraftRequest& request, const Environment& environment, const Control& control) {
    const Surveyed surveyed = LEEWAY_TRY(survey(request, environment, control));
    const SurveyedKernel kernel = LEEWAY_TRY(choose(surveyed.kernels, request));
    const Workload skeleton = LEEWAY_TRY(skeletonOf(surveyed.frame, kernel, request.workload));
    const Builder builder =
        LEEWAY_TRY(Builder::open(skeleton, {surveyed.file}, environment, control).map_error([&](Error error) {
            if (error.where.file == request.workload)
                error.where = {request.source};
            else if (!error.where.file.empty() && !error.where.file.starts_with('<'))
                error.where.file = (request.workload.parent_path() / error.where.file).lexically_normal();
            return error;
        }));

    Draft frame = surveyed.frame;
    frame.heading =
        fmt::format("Drafted from {}. Check each line that is marked as a guess.", request.source.filename().string());
    Drafted drafted = LEEWAY_TRY(findDraft(
        {{builder.source(), kernel}, frame, request.workload, builder.baseline().program}, environment, control));
    drafted.kernel = kernel.name;
    drafted.kernels = choicesOf(surveyed.kernels);
    return drafted;
}

std::string describe(const Drafted& drafted) {
    switch (drafted.verdict) {
    case Verdict::Runs: break;
    case Verdict::NotFinite:
        return "The draft runs on the emulator, but its output holds NaN or infinity: give it data that suits the "
               "kernel.";
    case Verdict::WritesNothing:
        return "The draft runs on the emulator, but the kernel changes no buffer: check its params and its data.";
    case Verdict::Fails: return "The draft does not run yet: " + inOneLine(*drafted.failure) + '.';
    }
    return "The draft runs on the emulator.";
}

fs::path unusedWorkloadPath(const fs::path& source) {
    fs::path path = fs::path(source).replace_extension(".toml");
    std::error_code ignored;
    for (int count = 1; fs::exists(fs::symlink_status(path, ignored)); ++count)
        path.replace_filename(
            fmt::format("{}-draft{}.toml", source.stem().string(), count == 1 ? "" : std::to_string(count)));
    return path;
}

} // namespace leeway::draft
