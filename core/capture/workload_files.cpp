#include "core/capture/workload_files.h"

#include "core/capture/recording/program_side.h"
#include "core/compile/compiler.h"
#include "core/explore/explorer.h"
#include "core/workload/limits.h"
#include "core/workload/read_options.h"

#include <fmt/format.h>

namespace leeway::capture {

namespace {

/// More could not be read by anyone, and would take long to open.
constexpr std::size_t mostSteps = 5000;
constexpr std::size_t headingWidth = 110;
/// Folding adds swaps, which count toward the steps that a job may run too.
constexpr std::size_t mostActions = 500'000;

constexpr const char* joinedMark = "// Made by leeway capture";

std::vector<NameUse> nameUsesOf(std::span<const std::string> loweredNames) {
    std::vector<NameUse> uses;
    for (const std::string& lowered : loweredNames)
        uses.push_back({*workloadNameOf(lowered)});
    return uses;
}

std::string inLines(std::string text) {
    for (std::size_t start = 0; text.size() - start > headingWidth;) {
        const std::size_t gap = text.rfind(' ', start + headingWidth);
        if (gap == std::string::npos || gap < start)
            break;
        text[gap] = '\n';
        start = gap + 1;
    }
    return text;
}

} // namespace

std::filesystem::path dataFolderOf(const std::filesystem::path& workload) {
    return workload.parent_path() / (workload.stem().string() + "-data");
}

WorkloadFiles::WorkloadFiles(const Request& request, const Recording& recording)
    : m_request(request), m_recording(recording), m_folder(folderOf(request.workload)),
      m_dataFolder(dataFolderOf(request.workload).filename()) {}

Result<WorkloadFiles> WorkloadFiles::open(const Request& request, const BuiltProgram& built, const Recording& recording,
                                          const Environment& environment, const Control& control) {
    WorkloadFiles files(request, recording);
    const std::vector<std::string> kernels = kernelsIn(recording);
    for (const std::filesystem::path& source : LEEWAY_TRY(sourcesOfKernels(built, kernels)))
        files.m_sources.push_back(source.lexically_relative(files.m_folder));
    files.m_options = workloadOptionsOf(built.words, built.folder, files.m_folder);

    // Paths that go up from the workload's folder lead nowhere until it exists.
    std::error_code ignored;
    create_directories(files.m_folder, ignored);
    ParseRequest parse{.folder = files.m_folder,
                       .architecture = environment.card.gpu.architecture(),
                       .kernels = nameUsesOf(kernels),
                       .symbols = nameUsesOf(symbolsIn(recording))};
    for (const std::string& option : files.m_options)
        LEEWAY_TRY(addOption(option, parse.options));
    if (files.m_sources.size() == 1)
        parse.files = {{files.m_sources.front(), LEEWAY_TRY(readFile(files.m_folder / files.m_sources.front()))}};
    else
        parse.files = {{files.joinedName(), files.joinedSource(false)}};
    Result<SourceModel> model = Compiler(environment.cacheFolder).parse(parse, control);
    if (!model && model.error().kind == ErrorKind::BadInput)
        model.error().hint +=
            fmt::format("{}the program ran, but its kernels do not load; picking fewer of them may help",
                        model.error().hint.empty() ? "" : "\n");
    files.m_model = LEEWAY_TRY(std::move(model));
    return files;
}

std::string WorkloadFiles::joinedName() const {
    // A file of the user's is never replaced.
    for (std::string stem = m_request.workload.stem().string() + "-kernels";; stem += "-joined")
        if (readFile(m_folder / (stem + ".cu")).value_or(joinedMark).starts_with(joinedMark))
            return stem + ".cu";
}

std::string WorkloadFiles::joinedSource(bool setsPointers) const {
    std::string text = fmt::format("{}, since a workload has one source. It is no part of the program.\n", joinedMark);
    for (const std::string& source : m_sources)
        text += fmt::format("#include \"{}\"\n", source);
    if (setsPointers)
        text += fmt::format("\n// Does what the host did when it copied a pointer into the device's memory.\n"
                            "__global__ void {}(void* holder, size_t offsetBytes, void* pointer) {{\n"
                            "    *reinterpret_cast<void**>(static_cast<char*>(holder) + offsetBytes) = pointer;\n}}\n",
                            pointerSetter);
    return text;
}

std::string WorkloadFiles::headingOf(const History& history, std::span<const std::string> warnings) const {
    const UserProgram& program = m_request.program;
    std::string heading = inLines(fmt::format(
        "Captured from {}{}{}: {} of {}.", fmt::join(program.buildWords, " "), program.arguments.empty() ? "" : " -- ",
        fmt::join(program.arguments, " "),
        history.launches == 1
            ? fmt::format("launch {}", history.firstLaunch)
            : fmt::format("launches {} to {}", history.firstLaunch, history.firstLaunch + history.launches - 1),
        m_request.picks.kernels.empty() ? "the run" : fmt::to_string(fmt::join(m_request.picks.kernels, ", "))));
    for (const std::string& warning : warnings)
        heading += '\n' + inLines(warning);
    return heading;
}

Result<Drafted> WorkloadFiles::draft(bool isPart, Report& report) const {
    for (std::uint64_t limit = UINT64_MAX;;) {
        const bool isCut = limit != UINT64_MAX;
        History history = LEEWAY_TRY(historyOf(m_recording, m_model, limit, isPart || isCut));
        std::vector<std::string> warnings = report.warnings;
        if (isCut)
            warnings.push_back(
                fmt::format("The workload is cut after launch {}: the steps do not fold into repeats, and "
                            "more would not fit in a workload.",
                            history.firstLaunch + limit - 1));
        warnings.insert(warnings.end(), history.warnings.begin(), history.warnings.end());
        const std::string heading = headingOf(history, warnings);
        const std::uint64_t launches = history.launches;
        const std::size_t actions = history.actions.size();

        Drafted drafted = LEEWAY_TRY(draftOf(std::move(history), m_recording, m_model, m_dataFolder));
        drafted.draft.heading = heading;
        drafted.draft.source = needsJoining(drafted) ? joinedName() : m_sources.front();
        drafted.draft.options = m_options;
        const double excess =
            std::max({static_cast<double>(drafted.stepCount) / mostSteps, static_cast<double>(actions) / mostActions,
                      static_cast<double>(toToml(drafted.draft).size()) / (0.9 * leeway::limits::workloadBytes)});
        if (excess > 1 && launches > 1) {
            limit =
                std::max<std::uint64_t>(1, static_cast<std::uint64_t>(0.98 * static_cast<double>(launches) / excess));
            continue;
        }
        report.warnings = std::move(warnings);
        report.launches = launches;
        report.steps = drafted.stepCount;
        report.buffers = drafted.draft.buffers.size();
        for (const KernelSignature& kernel : m_model.kernels)
            report.kernels.push_back(kernel.name);
        return drafted;
    }
}

Result<void> WorkloadFiles::writeInputs(const Drafted& drafted) const {
    if (needsJoining(drafted))
        LEEWAY_TRY(writeFile(m_folder / joinedName(), joinedSource(drafted.setsPointers)));
    return writeDataFiles(drafted, m_recording, m_folder);
}

void WorkloadFiles::removeInputs(const Drafted& drafted) const {
    std::error_code ignored;
    if (needsJoining(drafted))
        remove(m_folder / joinedName(), ignored);
    for (const Drafted::DataFile& file : drafted.files)
        remove(m_folder / file.path, ignored);
}

} // namespace leeway::capture
