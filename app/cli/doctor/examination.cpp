#include "app/cli/doctor/examination.h"

#include "app/wiring/wiring.h"
#include "core/compile/cache.h"
#include "core/compile/toolkit.h"
#include "core/install/cuda_toolkit.h"
#include "core/install/folders.h"
#include "core/sass/disassembler.h"
#include "core/support/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <unistd.h>

namespace leeway::cli {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view cudaWheels =
#include "cuda-wheels.txt.inc"
    ;
constexpr std::string_view nvdisasmWheel =
#include "nvdisasm-wheel.txt.inc"
    ;

using Remedies = std::vector<Checkup::Remedy>;

std::string asShellWord(const fs::path& path) {
    const auto isPlain = [](unsigned char c) {
        return std::isalnum(c) || c == '/' || c == '.' || c == '_' || c == '-';
    };
    if (std::ranges::all_of(path.native(), isPlain))
        return path;
    std::string word = "'";
    for (const char c : path.native())
        word += c == '\'' ? R"('\'')" : std::string(1, c);
    return word + "'";
}

bool isProgram(const fs::path& path) {
    return path.is_absolute() && access(path.c_str(), X_OK) == 0;
}

/// `wheels` has one on each line.
Remedies installing(std::string_view wheels, std::string_view below) {
    std::string list(wheels.substr(0, wheels.size() - 1));
    std::ranges::replace(list, '\n', ' ');
    const auto into = [&](const fs::path& folder) {
        return fmt::format("python3 -m pip install --upgrade --no-deps --target {} {}", asShellWord(folder / below),
                           list);
    };
    Remedies remedies;
    if (!findOnPath("pip3"))
        remedies.push_back({"First, unless you have pip", "sudo apt install python3-pip"});
    if (const std::optional<fs::path> own = userDataFolder())
        remedies.push_back({"For yourself", into(*own)});
    remedies.push_back({"Or for all of this machine's users", "sudo " + into(machineDataFolder)});
    return remedies;
}

Checkup checkPrograms() {
    Checkup checkup{"programs", "Leeway's programs", true, true, programFolder()};
    for (const char* name : {"leeway-compiler", "leeway-emulator"})
        if (!isProgram(checkup.path / name)) {
            checkup.isFound = false;
            checkup.detail = fmt::format("{} is not there: install Leeway again", name);
        }
    return checkup;
}

Checkup checkToolkit(const Result<CudaToolkit>& toolkit) {
    Checkup checkup{"toolkit", "CUDA toolkit", true, toolkit.has_value()};
    if (toolkit) {
        checkup.path = toolkit->root;
        checkup.detail = fmt::format("CUDA {}.{}", cudaMajorVersion, toolkit->minorVersion());
        return checkup;
    }
    checkup.detail = fmt::format("CUDA {} compiles the kernels, and needs no GPU or driver. It is in none of these:",
                                 cudaMajorVersion);
    for (const fs::path& place : cudaToolkitPlaces())
        if (const Result<CudaToolkit> there = cudaToolkitIn(place); !there)
            checkup.detail += "\n" + there.error().message;
    if (const char* chosen = std::getenv("LEEWAY_CUDA_ROOT"); chosen && *chosen)
        checkup.remedies.push_back({"To look in the usual places", "unset LEEWAY_CUDA_ROOT"});
    std::ranges::move(installing(cudaWheels, "cuda"), std::back_inserter(checkup.remedies));
    checkup.remedies.push_back({"Or if you have the toolkit elsewhere", "export LEEWAY_CUDA_ROOT=FOLDER"});
    return checkup;
}

Checkup checkNvcc(bool hasToolkit) {
    if (isProgram(nvccPath()))
        return {"nvcc", "nvcc", false, true, nvccPath()};
    Checkup checkup{.key = "nvcc", .title = "nvcc", .detail = "capture, emulate and the check of a patch need it"};
    if (!hasToolkit) {
        checkup.detail += "; it comes with the toolkit";
        return checkup;
    }
    checkup.path = nvccPath();
    checkup.remedies = installing(cudaWheels, "cuda");
    checkup.remedies.push_back(
        {"Then, with the folder that you chose", fmt::format("export LEEWAY_NVCC=FOLDER/{}/bin/nvcc", wheelsRoot)});
    return checkup;
}

Checkup checkHostCompiler() {
    if (const std::optional<fs::path> compiler = findOnPath("g++"))
        return {"host_compiler", "g++", false, true, *compiler};
    return {.key = "host_compiler",
            .title = "g++",
            .detail = "nvcc runs it, and sources are read with its headers",
            .remedies = {{"On Debian", "sudo apt install g++"}}};
}

Checkup checkDisassembler() {
    const std::optional<fs::path> found = sass::findDisassembler();
    std::error_code ignored;
    if (found && (isProgram(fs::absolute(*found, ignored)) || findOnPath(found->native())))
        return {"nvdisasm", "nvdisasm", false, true, *found};
    return {.key = "nvdisasm",
            .title = "nvdisasm",
            .path = found.value_or(""),
            .detail = "without it there is no machine code to show, and the model's bands are wider",
            .remedies = std::getenv("LEEWAY_NVDISASM")
                            ? Remedies{{"To look in the usual places", "unset LEEWAY_NVDISASM"}}
                            : installing(nvdisasmWheel, "nvdisasm")};
}

Checkup checkGpu(const Control& control) {
    const Result<Environment> environment = makeEnvironment({.backend = "cuda"}, control);
    if (!environment)
        return {.key = "driver",
                .title = "Driver and card",
                .detail = fmt::format("{}\nkernels run on the emulator, and time is modelled; to measure it, install "
                                      "NVIDIA's driver for CUDA {}, or use --backend ssh://HOST",
                                      environment.error().message, cudaMajorVersion)};
    const GpuDescription gpu = environment->backend->gpu().value();
    return {.key = "driver",
            .title = "Driver and card",
            .isFound = true,
            .detail = fmt::format("{}, sm_{}, with a driver for CUDA {}.{}", gpu.name, gpu.architecture(),
                                  gpu.driverCudaVersion / 1000, gpu.driverCudaVersion % 1000 / 10)};
}

Checkup checkCache() {
    Checkup checkup{.key = "cache", .title = "Cache", .path = defaultCacheFolder().value_or("")};
    std::error_code ignored;
    fs::path nearest = checkup.path.empty() ? "" : fs::absolute(checkup.path, ignored);
    while (nearest.has_relative_path() && !fs::exists(nearest, ignored))
        nearest = nearest.parent_path();
    checkup.isFound = fs::is_directory(nearest, ignored) && access(nearest.c_str(), W_OK) == 0;
    if (!checkup.isFound) {
        checkup.detail = "there is no folder for it that you can write to, so everything is compiled each time";
        checkup.remedies = {{"To name one", "export LEEWAY_CACHE_DIR=FOLDER"}};
    }
    return checkup;
}

Checkup checkShipped(std::string key, std::string title, std::string_view name) {
    std::error_code ignored;
    const bool isFound = fs::is_directory(shippedPath(name), ignored);
    return {std::move(key), std::move(title), false, isFound, shippedPath(name), isFound ? "" : "install Leeway again"};
}

Result<void> runTrial(const Control& control) {
    const ScratchFolder scratch = LEEWAY_TRY(ScratchFolder::create());
    LEEWAY_TRY(writeFile(scratch.path() / "trial.cu",
                         "__global__ void root(float* x) { float v = x[threadIdx.x]; x[threadIdx.x] = sqrtf(v); }\n"));
    LEEWAY_TRY(writeFile(scratch.path() / "trial.toml", R"(format = 1
source = "trial.cu"
buffers.x = {type = "f32", values = [4, 49], output = true}
steps = [{kernel = "root", grid = [1], block = [2], args = ["x"]}]
)"));
    Environment environment = LEEWAY_TRY(makeEnvironment({.backend = "emulator", .useCache = false}, control));
    Explorer explorer = LEEWAY_TRY(Explorer::open(scratch.path() / "trial.toml", {}, std::move(environment), control));
    const Variant variant = LEEWAY_TRY(explorer.evaluate({{"precision", {"root"}}}, control));
    if (const Array& roots = variant.outputs.at("x"); roots.at(0) != 2 || roots.at(1) != 7)
        return failure(ErrorKind::BackendFailure, "it gave a wrong result");
    return {};
}

} // namespace

Result<std::vector<Checkup>> examineMachine(const Control& control) {
    const Result<CudaToolkit> toolkit = findCudaToolkit();
    std::vector<Checkup> checkups{checkPrograms(),
                                  checkToolkit(toolkit),
                                  {"nvrtc", "NVRTC", true, toolkit.has_value(), toolkit ? toolkit->nvrtc : "",
                                   toolkit ? "" : "it comes with the toolkit"},
                                  checkNvcc(toolkit.has_value()),
                                  checkHostCompiler(),
                                  checkDisassembler(),
                                  checkGpu(control),
                                  checkCache(),
                                  checkShipped("samples", "Samples", "sample-kernels"),
                                  checkShipped("labs", "Labs", "labs"),
                                  checkShipped("manual", "Manual", "docs")};
    const bool isLacking =
        std::ranges::any_of(checkups, [](const Checkup& one) { return one.isNeeded && !one.isFound; });
    const Result<void> trial = isLacking ? badInput({}, "not tried, for want of the above") : runTrial(control);
    if (control.stop.stop_requested())
        return cancelled();
    checkups.push_back({"trial", "Trial run", true, trial.has_value(), "",
                        trial ? "a small kernel was approximated, compiled and emulated" : toString(trial.error())});
    return checkups;
}

} // namespace leeway::cli
