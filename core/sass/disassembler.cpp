#include "core/sass/disassembler.h"

#include "core/support/files.h"
#include "core/support/process.h"

#include <cstdlib>

namespace leeway::sass {

namespace fs = std::filesystem;

std::optional<fs::path> findDisassembler() {
    if (const char* named = std::getenv("LEEWAY_NVDISASM"))
        return *named ? std::optional<fs::path>(named) : std::nullopt;
    const char* data = std::getenv("XDG_DATA_HOME");
    const char* home = std::getenv("HOME");
    const fs::path dataFolder = data && *data ? fs::path(data) : fs::path(home ? home : "/") / ".local/share";
    for (const fs::path& root : {fs::path(LEEWAY_CUDA_ROOT), dataFolder / "leeway/nvdisasm/nvidia/cu13"})
        if (std::error_code absent; fs::is_regular_file(root / "bin/nvdisasm", absent))
            return root / "bin/nvdisasm";
    return {};
}

Result<std::string> disassemble(const fs::path& disassembler, std::string_view cubin, const Control& control) {
    const ScratchFolder scratch = LEEWAY_TRY(ScratchFolder::create());
    const fs::path file = scratch.path() / "unit.cubin";
    LEEWAY_TRY(writeFile(file, cubin));
    // Its analysis of the data flow takes half as long again, and is needed only for the targets of a jump table.
    Command command{disassembler,   file, "--print-code", "--print-instruction-encoding", "--print-line-info-ptx",
                    "--no-dataflow"};
    ProcessResult run = LEEWAY_TRY(runProcess(command, {}, control));
    if (run.output.find(" BRX") != std::string::npos) {
        command.pop_back();
        run = LEEWAY_TRY(runProcess(command, {}, control));
    }
    if (run.status != 0)
        return failure(ErrorKind::BackendFailure,
                       "nvdisasm failed: " + run.errorOutput.substr(0, run.errorOutput.find('\n')));
    return std::move(run.output);
}

} // namespace leeway::sass
