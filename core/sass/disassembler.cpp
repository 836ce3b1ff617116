#include "core/sass/disassembler.h"

#include "core/install/cuda_toolkit.h"
#include "core/install/folders.h"
#include "core/support/process.h"
#include "core/support/scratch_file.h"

#include <cstdlib>

namespace leeway::sass {

namespace fs = std::filesystem;

std::optional<fs::path> findDisassembler() {
    if (const char* named = std::getenv("LEEWAY_NVDISASM"))
        return *named ? std::optional<fs::path>(named) : std::nullopt;
    std::vector<fs::path> places;
    if (const Result<CudaToolkit> toolkit = findCudaToolkit())
        places.push_back(toolkit->program("nvdisasm"));
    for (const fs::path& folder : dataFolders())
        places.push_back(folder / "nvdisasm" / wheelsRoot / "bin/nvdisasm");
    for (const fs::path& place : places)
        if (std::error_code absent; fs::is_regular_file(place, absent))
            return place;
    return {};
}

Result<std::string> disassemble(const fs::path& disassembler, std::string_view cubin, const Control& control) {
    const ScratchFolder scratch = LEEWAY_TRY(ScratchFolder::create());
    const fs::path file = scratch.path() / "unit.cubin";
    LEEWAY_TRY(writeScratchFile(file, cubin));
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
