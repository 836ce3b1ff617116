#include "core/compile/toolkit.h"

#include "core/compile/tool_log.h"
#include "core/install/cuda_toolkit.h"
#include "core/support/process.h"
#include "core/support/scratch_file.h"
#include "core/support/user_files/text_file.h"

#include <fmt/core.h>

#include <cstdlib>

namespace leeway {

namespace fs = std::filesystem;

namespace {

/// Runs a compiler that leaves `unit.ptx` and a cubin in `folder`.
Result<Compiled> runCompiler(const Command& command, const fs::path& folder, const std::string& cubinName,
                             const std::string& name, const Control& control, Seconds timeLimit) {
    const ProcessResult run = LEEWAY_TRY(runProcess(command, folder, control, timeLimit));
    const std::string log = run.errorOutput + run.output;
    if (run.status != 0) {
        // The tools word a full disk in many ways, and not all say so. It must not pass for an error in the code.
        LEEWAY_TRY(writeScratchFile(folder / "room", std::string(1 << 20, '\0')));
        return Failure(readFirstError(log, name));
    }
    Compiled compiled{.resources = readResources(log)};
    compiled.ptx = LEEWAY_TRY(readFile(folder / "unit.ptx"));
    compiled.cubin = LEEWAY_TRY(readFile(folder / cubinName));
    return compiled;
}

std::string directivesFor(const std::vector<std::string>& macroOptions) {
    std::string directives;
    for (std::string macro : macroOptions) {
        const std::size_t equals = macro.find('=');
        if (equals != std::string::npos)
            macro[equals] = ' ';
        directives += fmt::format("#undef {}\n", macro.substr(2, macro.find_first_of(" (") - 2));
        if (macro.starts_with("-D"))
            directives += fmt::format("#define {}{}\n", macro.substr(2), equals == std::string::npos ? " 1" : "");
    }
    return directives;
}

/// nvcc puts its working folder before the names in `#line`. It escapes what is not ASCII, so only the folder's own
/// name is sure to be found.
void restoreFileNames(std::string& ptx, const fs::path& folder) {
    const std::string end = '/' + folder.filename().string() + '/';
    for (std::size_t at = ptx.find(end); at != std::string::npos; at = ptx.find(end, at)) {
        const std::size_t begin = std::min(ptx.find('"', ptx.rfind('\n', at) + 1), at) + 1;
        ptx.erase(begin, at + end.size() - begin);
        at = begin;
    }
}

} // namespace

Result<Compiled> compileWithPtxas(const CompileRequest& request) {
    const fs::path ptxas = workersCudaToolkit().program("ptxas");
    const ScratchFolder scratch = LEEWAY_TRY(ScratchFolder::create());
    LEEWAY_TRY(writeScratchFile(scratch.path() / "unit.ptx", withoutByteOrderMark(request.text)));
    // The model ties machine code to PTX by its line information.
    Command command{ptxas,      "-v", "-lineinfo", fmt::format("-arch=sm_{}", request.architecture),
                    "unit.ptx", "-o", "unit.cubin"};
    for (const std::string& flag : request.options.codeFlags)
        if (flag.starts_with("--maxrregcount") || flag.starts_with("--fmad"))
            command.push_back(flag);
    return runCompiler(command, scratch.path(), "unit.cubin", request.name, {}, limits::compileTime)
        .map_error([&](Error error) {
            error.where.file = request.name;
            return error;
        });
}

fs::path nvccPath() {
    const char* chosen = std::getenv("LEEWAY_NVCC");
    return chosen && *chosen ? fs::absolute(chosen) : findCudaToolkit().value_or(CudaToolkit{}).program("nvcc");
}

bool hasNvcc() {
    std::error_code ignored;
    const fs::path nvcc = nvccPath();
    return nvcc.is_absolute() && fs::exists(nvcc, ignored);
}

Result<Compiled> compileWithNvcc(const CompileRequest& request, HostPass host, const Control& control,
                                 Seconds timeLimit) {
    if (!hasNvcc())
        return badInput({request.name}, fmt::format("nvcc is not installed at {}", nvccPath().string()),
                        "install the CUDA toolkit's nvcc, or set LEEWAY_NVCC to its path");
    const ScratchFolder scratch = LEEWAY_TRY(ScratchFolder::create());
    const fs::path folder = folderOf(scratch.path() / "unit.cu");
    // nvcc's tools load libraries from their working folder, so nothing of the user's may lie directly in it.
    for (const SourceFile& file : request.files) {
        const fs::path name = fs::path(file.name.c_str()).lexically_normal();
        if (!name.native().starts_with("tree/"))
            return badInput({request.name}, fmt::format("'{}' cannot be the name of a source", name.string()));
        LEEWAY_TRY(writeScratchFile(folder / name, file.text));
    }
    LEEWAY_TRY(writeScratchFile(folder / "unit.cu", request.text));

    // nvcc passes its arguments through a shell and splits them at commas, so the user's text goes by file and link.
    // The macros must come before the runtime's header, which nvcc includes first of all.
    LEEWAY_TRY(writeScratchFile(folder / "macros.h", directivesFor(request.options.macros)));
    const std::string target = fmt::format("sm_{}", request.architecture);
    // Its temporary files go with the folder, also when it is stopped.
    Command command{"env",
                    "TMPDIR=" + folder.string(),
                    nvccPath(),
                    host == HostPass::Compile ? "-c" : "-cubin",
                    "unit.cu",
                    "--keep",
                    "-lineinfo",
                    "-Xptxas=-v",
                    "-Xcompiler=-imacros,macros.h",
                    "--expt-relaxed-constexpr",
                    "--extended-lambda",
                    "-arch=" + target,
                    "-std=" + request.options.standard};
    for (std::size_t i = 0; i < request.options.includeFolders.size(); ++i) {
        std::error_code ignored;
        fs::create_directory_symlink(request.options.includeFolders[i], folder / fmt::format("include{}", i), ignored);
        command.push_back(fmt::format("-Iinclude{}", i));
    }
    command.insert(command.end(), request.options.codeFlags.begin(), request.options.codeFlags.end());
    const std::string cubin = host == HostPass::Compile ? "unit." + target + ".cubin" : "unit.cubin";
    Compiled compiled = LEEWAY_TRY(runCompiler(command, folder, cubin, request.name, control, timeLimit));
    restoreFileNames(compiled.ptx, folder);
    return compiled;
}

} // namespace leeway
