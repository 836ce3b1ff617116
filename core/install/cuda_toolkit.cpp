#include "core/install/cuda_toolkit.h"

#include "core/install/folders.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <fstream>

namespace leeway {

namespace fs = std::filesystem;

namespace {

std::optional<int> versionIn(const fs::path& header) {
    constexpr std::string_view mark = "#define CUDA_VERSION ";
    std::ifstream lines(header);
    for (std::string line; std::getline(lines, line);)
        if (int version = 0; line.starts_with(mark)) {
            std::from_chars(line.data() + mark.size(), line.data() + line.size(), version);
            return version;
        }
    return std::nullopt;
}

std::optional<fs::path> folderIn(const char* variable) {
    const char* value = std::getenv(variable);
    std::error_code ignored;
    return value && *value ? std::optional(fs::absolute(value, ignored)) : std::nullopt;
}

} // namespace

Result<CudaToolkit> cudaToolkitIn(const fs::path& root) {
    const auto refuse = [&](const std::string& why) { return failure(ErrorKind::BackendFailure, root.string() + why); };
    std::error_code error;
    CudaToolkit toolkit{.root = fs::canonical(root, error)};
    if (error)
        return refuse(": " + error.message());
    const std::optional<int> version = versionIn(toolkit.headers() / "cuda.h");
    if (!version)
        return refuse(" has no include/cuda.h");
    toolkit.version = *version;
    if (toolkit.version / 1000 != cudaMajorVersion)
        return refuse(fmt::format(" is CUDA {}.{}", toolkit.version / 1000, toolkit.minorVersion()));
    const std::string nvrtc = fmt::format("libnvrtc.so.{}", cudaMajorVersion);
    const std::string folder = fs::exists(toolkit.root / "lib64" / nvrtc, error) ? "lib64/" : "lib/";
    toolkit.nvrtc = toolkit.root / (folder + nvrtc);
    for (const std::string& part :
         std::vector<std::string>{folder + nvrtc, "bin/ptxas", "include/crt/host_defines.h", "include/cccl"})
        if (!fs::exists(toolkit.root / part, error))
            return refuse(" has no " + part);
    return toolkit;
}

std::vector<fs::path> cudaToolkitPlaces() {
    if (const std::optional<fs::path> chosen = folderIn("LEEWAY_CUDA_ROOT"))
        return {*chosen};
    std::vector<fs::path> places;
    const auto add = [&](const fs::path& place) {
        if (!place.empty() && std::ranges::count(places, place) == 0)
            places.push_back(place);
    };
    // A build links the toolkit that it was made with here, and an administrator may.
    add(shippedPath("toolkit"));
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
        add(folderIn(variable).value_or(""));
    std::error_code ignored;
    if (const std::optional<fs::path> nvcc = findOnPath("nvcc"))
        add(fs::canonical(*nvcc, ignored).parent_path().parent_path());
    add("/usr/local/cuda");
    add(fmt::format("/usr/local/cuda-{}", cudaMajorVersion));
    for (const fs::path& folder : dataFolders())
        add(folder / "cuda" / wheelsRoot);
    return places;
}

Result<CudaToolkit> findCudaToolkit() {
    const bool isChosen = folderIn("LEEWAY_CUDA_ROOT").has_value();
    std::string hint;
    for (const fs::path& place : cudaToolkitPlaces()) {
        Result<CudaToolkit> toolkit = cudaToolkitIn(place);
        if (toolkit)
            return toolkit;
        if (std::error_code ignored; isChosen || fs::exists(place, ignored))
            hint += (isChosen ? "LEEWAY_CUDA_ROOT is set, and " : "") + toolkit.error().message + "\n";
    }
    return failure(ErrorKind::BackendFailure,
                   fmt::format("kernels are compiled with NVIDIA's CUDA {}, which was not found", cudaMajorVersion),
                   hint + "'leeway doctor' gives the commands that install it; it needs no GPU and no driver");
}

const CudaToolkit& workersCudaToolkit() {
    static const CudaToolkit toolkit = findCudaToolkit().value_or(CudaToolkit{});
    return toolkit;
}

} // namespace leeway
