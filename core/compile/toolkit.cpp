#include "core/compile/toolkit.h"

#include "core/compile/tool_log.h"
#include "core/support/files.h"
#include "core/support/process.h"

#include <fmt/core.h>

namespace leeway {

namespace fs = std::filesystem;

namespace {

constexpr const char* nvcc = LEEWAY_CUDA_ROOT "/bin/nvcc";
constexpr const char* ptxas = LEEWAY_CUDA_ROOT "/bin/ptxas";

/// Runs a compiler that leaves `unit.ptx` and a cubin in `folder`.
Result<Compiled> runCompiler(const Command& command, const fs::path& folder, const std::string& cubinName,
                             const std::string& name, const Control& control) {
    const ProcessResult run = LEEWAY_TRY(runProcess(command, folder, control));
    const std::string log = run.errorOutput + run.output;
    if (run.status != 0)
        return Failure(readFirstError(log, name));
    Compiled compiled{.resources = readResources(log)};
    compiled.ptx = LEEWAY_TRY(readFile(folder / "unit.ptx"));
    compiled.cubin = LEEWAY_TRY(readFile(folder / cubinName));
    return compiled;
}

} // namespace

Result<Compiled> compileWithPtxas(const CompileRequest& request) {
    const ScratchFolder scratch = LEEWAY_TRY(ScratchFolder::create());
    LEEWAY_TRY(writeFile(scratch.path() / "unit.ptx", request.text));
    Command command{ptxas, "-v", fmt::format("-arch=sm_{}", request.architecture), "unit.ptx", "-o", "unit.cubin"};
    for (const std::string& flag : request.options.codeFlags)
        if (flag.starts_with("--maxrregcount") || flag.starts_with("--fmad"))
            command.push_back(flag);
    return runCompiler(command, scratch.path(), "unit.cubin", request.name, {}).map_error([&](Error error) {
        error.where.file = request.name;
        return error;
    });
}

bool hasNvcc() {
    return fs::exists(nvcc);
}

Result<Compiled> compileWithNvcc(const SourceModel& source, std::span<const FileChange> changes,
                                 const CompileRequest& request, const Control& control) {
    // The files are laid out again under `tree`, by their absolute paths, so that includes find each other.
    const ScratchFolder scratch = LEEWAY_TRY(ScratchFolder::create());
    const auto absolute = [&](const fs::path& path) { return (source.folder / path).lexically_normal(); };
    const auto mirror = [&](const fs::path& path) { return "tree" / absolute(path).relative_path(); };
    for (const SourceFile& file : source.files)
        LEEWAY_TRY(writeFile(scratch.path() / mirror(file.name), file.text));
    for (const FileChange& change : changes)
        LEEWAY_TRY(writeFile(scratch.path() / mirror(change.path), change.after));

    // The file need not launch the template instances that the workload does.
    std::string unit = fmt::format("#include \"{}\"\n", mirror(source.files.front().name).string());
    for (std::size_t i = 0; i < request.kernels.size(); ++i)
        unit += fmt::format("const void* leewayUse{}() {{ return (const void*)&{}; }}\n", i, request.kernels[i]);

    const std::string target = fmt::format("sm_{}", request.architecture);
    Command command{nvcc,        "-c",         "unit.cu",         "--keep",
                    "-lineinfo", "-Xptxas=-v", "-arch=" + target, "-std=" + request.options.standard};
    // nvcc passes its arguments through a shell and splits them at commas, so the user's text goes by file and link.
    std::string macros;
    for (std::string macro : request.options.macros) {
        const std::size_t equals = macro.find('=');
        if (equals != std::string::npos)
            macro[equals] = ' ';
        macros += macro.starts_with("-U")
                      ? fmt::format("#undef {}\n", macro.substr(2))
                      : fmt::format("#define {}{}\n", macro.substr(2), equals == std::string::npos ? " 1" : "");
    }
    LEEWAY_TRY(writeFile(scratch.path() / "unit.cu", macros + unit));
    std::vector<fs::path> folders;
    for (const fs::path& folder : request.options.includeFolders)
        folders.insert(folders.end(), {scratch.path() / mirror(folder), absolute(folder)});
    folders.push_back(absolute(source.files.front().name).parent_path());
    for (std::size_t i = 0; i < folders.size(); ++i) {
        std::error_code ignored;
        fs::create_directory_symlink(folders[i], scratch.path() / fmt::format("include{}", i), ignored);
        command.push_back(fmt::format("-Iinclude{}", i));
    }
    command.insert(command.end(), request.options.codeFlags.begin(), request.options.codeFlags.end());
    return runCompiler(command, scratch.path(), "unit." + target + ".cubin", request.name, control)
        .map_error([&](Error error) {
            error.where.file = fs::path(error.where.file).filename();
            return error;
        });
}

} // namespace leeway
