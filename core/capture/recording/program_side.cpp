#include "core/capture/recording/program_side.h"

#include "core/capture/recording/recording.h"
#include "core/ptx/names.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace leeway::capture {

std::string setting(const char* variable) {
    const char* value = std::getenv(variable);
    return value ? value : "";
}

std::uint64_t numberSetting(const char* variable) {
    return std::strtoull(setting(variable).c_str(), nullptr, 10);
}

void showOutputAtOnce() {
    if (!setting(folderVariable).empty())
        std::setvbuf(stdout, nullptr, _IOLBF, 0);
}

void endProgram(const Error& error) {
    std::fflush(nullptr);
    const std::string folder = setting(folderVariable);
    if (folder.empty() || !RecordingWriter(folder).add(Failed{error}))
        std::fprintf(stderr, "leeway: %s\n", toString(error).c_str());
    std::_Exit(3);
}

std::optional<std::string_view> libraryOf(std::string_view function) {
    static constexpr std::pair<std::string_view, std::string_view> libraries[] = {{"cublas", "cuBLAS"},
                                                                                  {"cudnn", "cuDNN"},
                                                                                  {"cufft", "cuFFT"},
                                                                                  {"curand", "cuRAND"},
                                                                                  {"cusolver", "cuSOLVER"},
                                                                                  {"cusparse", "cuSPARSE"},
                                                                                  {"nccl", "NCCL"},
                                                                                  {"nvml", "NVML"},
                                                                                  {"nvrtc", "NVRTC"},
                                                                                  {"nppi", "NPP"},
                                                                                  {"npps", "NPP"},
                                                                                  {"cuda", "the CUDA runtime"},
                                                                                  {"__cuda", "the CUDA runtime"},
                                                                                  {"cu", "the CUDA driver"}};
    for (const auto& [prefix, library] : libraries)
        if (function.starts_with(prefix) && function.size() > prefix.size() && std::isupper(function[prefix.size()]))
            return library;
    return std::nullopt;
}

Error unsupportedCall(const std::string& function) {
    return {ErrorKind::BackendFailure,
            {},
            "the program calls " + function + ", from " + std::string(libraryOf(function).value_or("CUDA")) +
                ", which the stand-in runtime does not have",
            "take the call out, or run the program on a machine with a GPU"};
}

std::optional<std::string> workloadNameOf(const std::string& lowered) {
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    std::string name = ptx::sourceName(lowered);
    for (std::size_t at = name.find(anonymous); at != std::string::npos; at = name.find(anonymous, at))
        name.erase(at, anonymous.size());
    // nvcc gives what is local to a file a namespace of its own making.
    if (name.starts_with("_INTERNAL_"))
        name.erase(0, name.find("::") + 2);
    const bool isLibrary = std::ranges::any_of(std::array{"cub::", "thrust::", "cuda::"},
                                               [&](auto* own) { return name.starts_with(own); });
    if (isLibrary || name.find_first_of("{[") != std::string::npos || name.find(")::") != std::string::npos ||
        name.find("__nv_dl_") != std::string::npos || name.find("__nv_hdl_") != std::string::npos)
        return std::nullopt;
    return name;
}

bool meansKernel(std::string typed, std::string name) {
    std::erase(typed, ' ');
    std::erase(name, ' ');
    if (typed.find('<') == std::string::npos)
        name = name.substr(0, name.find('<'));
    return name == typed || name.ends_with("::" + typed);
}

} // namespace leeway::capture
