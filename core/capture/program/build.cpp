#include "core/capture/program/build.h"

#include "core/capture/program/watched_run.h"
#include "core/capture/recording/program_side.h"
#include "core/compile/tool_log.h"
#include "core/compile/toolkit.h"
#include "core/install/cuda_toolkit.h"

#include <fmt/format.h>

#include <set>
#include <sstream>

namespace leeway::capture {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view removedApi =
#include "removed_api.cuh.inc"
    ;

/// Calls that CUDA 13 removed, under the names that replaced them.
constexpr std::array renamedCalls{"-DcudaThreadSynchronize=cudaDeviceSynchronize",
                                  "-DcudaThreadExit=cudaDeviceReset",
                                  "-DcudaThreadSetLimit=cudaDeviceSetLimit",
                                  "-DcudaThreadGetLimit=cudaDeviceGetLimit",
                                  "-DcudaThreadSetCacheConfig=cudaDeviceSetCacheConfig",
                                  "-DcudaThreadGetCacheConfig=cudaDeviceGetCacheConfig"};

fs::path realRuntimePath() {
    const std::string chosen = setting("LEEWAY_CUDART");
    if (!chosen.empty())
        return fs::absolute(chosen);
    return findCudaToolkit().value_or(CudaToolkit{}).libraries() / fmt::format("libcudart.so.{}", cudaMajorVersion);
}

Error linkError(const std::string& log) {
    constexpr std::string_view mark = "undefined reference to `";
    const std::size_t at = log.find(mark);
    if (at == std::string::npos)
        return {.message = "the program does not link", .hint = log.substr(0, log.find('\n'))};
    const std::size_t begin = at + mark.size();
    const std::string name = log.substr(begin, log.find('\'', begin) - begin);
    if (name == "main")
        return {.message = "the program has no main()",
                .hint = "add the file that has it; for a kernel by itself, leeway init drafts a workload"};
    return {.message = "the program does not link: nothing defines " + name,
            .hint = "add the source file that has it, or its library with -l"};
}

class ProgramBuilder {
public:
    ProgramBuilder(const BuiltProgram& built, const Runtime& runtime, const Listener& listener, const Control& control)
        : m_built(built), m_runtime(runtime), m_listener(listener), m_control(control) {}

    Result<void> compile(std::size_t index) {
        const std::string& source = m_built.words.sources[index];
        m_control.report("compiling " + fs::path(source).filename().string());
        const std::string target = fmt::format("{}_{}", m_runtime.isReal ? "sm" : "compute", architecture());
        // The stand-in reads the PTX, and names a fault by its line information.
        Command command{nvccPath(),        "-c",        source,         "-o", m_built.objectOf(index),
                        "-arch=" + target, "-lineinfo", "--no-compress"};
        command.insert(command.end(), renamedCalls.begin(), renamedCalls.end());
        addFlags(command, false);
        ProcessResult run = LEEWAY_TRY(runTool(command));
        if (run.status != 0 && run.output.find("cudaDeviceProp") != std::string::npos) {
            LEEWAY_TRY(writeFile(scratch() / "removed_api.cuh", removedApi));
            command.insert(command.end(), {"-include", scratch() / "removed_api.cuh"});
            run = LEEWAY_TRY(runTool(command));
        }
        m_listener(Stream::Build, run.output);
        if (run.status == 0)
            return {};
        Error error = readFirstError(run.output, source);
        if (error.message.find("texture") != std::string::npos)
            error.hint = "CUDA 12 removed texture references: use texture objects";
        else if (error.message.find("No such file") != std::string::npos)
            error.hint = "give the header's folder with -I";
        return Failure(error);
    }

    Result<void> link(Records records) {
        m_control.report("linking");
        Command command{nvccPath(),   "-o",   m_built.executable(), "-cudart",  "none",
                        "-cudadevrt", "none", "--no-device-link",   "-Xlinker", "--no-as-needed"};
        for (std::size_t index = 0; index < m_built.words.sources.size(); ++index)
            command.push_back(m_built.objectOf(index));
        command.insert(command.end(), m_built.words.binaries.begin(), m_built.words.binaries.end());
        // A call goes to the first of these that has it.
        if (records == Records::Yes)
            LEEWAY_TRY(addLibrary(command, programFolder() / "libleeway-recorder.so"));
        LEEWAY_TRY(addLibrary(command, m_runtime.isReal ? realRuntimePath() : programFolder() / "libleeway-cudart.so"));
        if (!m_runtime.isReal)
            command.push_back(LEEWAY_TRY(buildRefusals()));
        addFlags(command, true);
        const ProcessResult run = LEEWAY_TRY(runTool(command));
        m_listener(Stream::Build, run.output);
        return run.status == 0 ? Result<void>() : Failure(linkError(run.output));
    }

private:
    [[nodiscard]] const fs::path& scratch() const { return m_built.scratch.path(); }
    [[nodiscard]] int architecture() const { return m_runtime.card.gpu.architecture(); }

    /// Both of its streams come as its output.
    [[nodiscard]] Result<ProcessResult> runTool(const Command& command) const {
        // A compiler that is stopped leaves its files behind.
        const Command inScratch = withVariables({{"TMPDIR", scratch()}, {"LC_ALL", "C"}}, command);
        ProcessResult run = LEEWAY_TRY(runProcess(inScratch, m_built.folder, m_control, leeway::limits::compileTime));
        run.output += run.errorOutput;
        return run;
    }

    void addFlags(Command& command, bool links) const {
        for (const BuildWords::Flag& flag : m_built.words.flags) {
            const bool namesLanguage = flag.name.starts_with("-x") || flag.name.starts_with("--x");
            if ((links && namesLanguage) || (linksCudaLibrary(flag) && !m_runtime.isReal))
                continue;
            command.push_back(flag.name);
            if (!flag.value.empty())
                command.push_back(flag.value);
        }
    }

    /// It goes by links in the scratch folder, since nvcc takes only some names, and splits paths at commas.
    Result<void> addLibrary(Command& command, const fs::path& library) {
        std::error_code error;
        if (!exists(library, error))
            return failure(ErrorKind::BackendFailure, "cannot find " + library.string());
        const fs::path folder = scratch() / fmt::format("library{}", m_libraries++);
        const fs::path file = folder.string() + ".so";
        create_directory_symlink(library.parent_path(), folder, error);
        create_symlink(library, file, error);
        // nvcc hands this to a shell unquoted, so it must not spell the scratch folder, which may have spaces.
        command.insert(command.end(), {file, "-Xlinker", "-rpath=$ORIGIN/../" + folder.filename().string()});
        return {};
    }

    /// A library with every function of CUDA's that the program names, each of which ends it with that name. So a
    /// program that only mentions cuBLAS still runs.
    [[nodiscard]] Result<fs::path> buildRefusals() const {
        Command list{"nm", "--undefined-only", "--format=just-symbols"};
        for (std::size_t index = 0; index < m_built.words.sources.size(); ++index)
            list.push_back(m_built.objectOf(index));
        list.insert(list.end(), m_built.words.binaries.begin(), m_built.words.binaries.end());
        std::istringstream lines(LEEWAY_TRY(runTool(list)).output);
        std::set<std::string> names;
        for (std::string name; lines >> name;)
            if (libraryOf(name) && std::ranges::all_of(name, [](char c) { return c == '_' || std::isalnum(c); }))
                names.insert(name);
        std::string text = "void leewayUnsupported(const char*);\n";
        for (const std::string& name : names)
            text += fmt::format("void {0}(void) {{ leewayUnsupported(\"{0}\"); }}\n", name);
        LEEWAY_TRY(writeFile(scratch() / "refusals.c", text));
        fs::path library = scratch() / "refusals.so";
        const ProcessResult run =
            LEEWAY_TRY(runTool({"gcc", "-shared", "-fPIC", scratch() / "refusals.c", "-o", library}));
        if (run.status != 0)
            return failure(ErrorKind::BackendFailure, "gcc cannot make a shared library", run.output);
        return library;
    }

    const BuiltProgram& m_built;
    const Runtime& m_runtime;
    const Listener& m_listener;
    const Control& m_control;
    int m_libraries = 0;
};

} // namespace

fs::path BuiltProgram::executable() const {
    return scratch.path() / "bin" / fs::path(words.sources.front()).stem();
}

fs::path BuiltProgram::objectOf(std::size_t source) const {
    return scratch.path() / fmt::format("source{}.o", source);
}

Result<BuiltProgram> buildProgram(const UserProgram& program, const Runtime& runtime, Records records,
                                  const Listener& listener, const Control& control) {
    const fs::path folder = folderOf(program.folder / "file");
    std::error_code ignored;
    if (!is_directory(folder, ignored))
        return badInput({program.folder}, "there is no such folder");
    if (!program.input.empty() && !exists(folder / program.input, ignored))
        return badInput({program.input}, "there is no such file");
    BuildWords words = LEEWAY_TRY(sortBuildWords(program.buildWords, folder));
    LEEWAY_TRY(findCudaToolkit());
    if (!hasNvcc())
        return badInput({}, fmt::format("building a program needs nvcc, which is not at {}", nvccPath().string()),
                        "'leeway doctor' says how to install it; or set LEEWAY_NVCC to its path");
    BuiltProgram built{LEEWAY_TRY(ScratchFolder::create()), std::move(words), folder};
    create_directory(built.executable().parent_path(), ignored);
    ProgramBuilder builder(built, runtime, listener, control);
    for (std::size_t index = 0; index < built.words.sources.size(); ++index)
        LEEWAY_TRY(builder.compile(index));
    LEEWAY_TRY(builder.link(records));
    return built;
}

Result<std::vector<fs::path>> sourcesOfKernels(const BuiltProgram& built, std::span<const std::string> loweredNames) {
    std::vector<fs::path> sources;
    std::vector<std::string> missing(loweredNames.begin(), loweredNames.end());
    for (std::size_t index = 0; index < built.words.sources.size(); ++index) {
        const std::string object = LEEWAY_TRY(readFile(built.objectOf(index)));
        const auto isHere = [&](const std::string& name) { return object.find(".entry " + name + "(") != object.npos; };
        if (std::erase_if(missing, isHere) > 0)
            sources.push_back((built.folder / built.words.sources[index]).lexically_normal());
    }
    if (!missing.empty())
        return badInput({},
                        fmt::format("the kernel '{}' is in none of the source files", *workloadNameOf(missing.front())),
                        "give its source in place of its object or library, or pick other kernels");
    return sources;
}

} // namespace leeway::capture
