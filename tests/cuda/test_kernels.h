#pragma once

#include "tests/job/jobs.h"
#include "tests/testing.h"

#include <nvrtc.h>

namespace leeway::testing {

/// Compiles CUDA source whose kernels are `extern "C"`, for compute capability 9.0 unless told otherwise.
inline JobCode compileKernels(const std::filesystem::path& source, const std::vector<std::string>& kernels,
                              int capability = 90) {
    nvrtcProgram program = nullptr;
    nvrtcCreateProgram(&program, must(readFile(source)).c_str(), source.filename().c_str(), 0, nullptr, nullptr);
    const std::string architecture = "-arch=sm_" + std::to_string(capability);
    const char* option = architecture.c_str();
    const nvrtcResult status = nvrtcCompileProgram(program, 1, &option);
    const auto take = [&](auto getSize, auto get) {
        std::size_t size = 0;
        getSize(program, &size);
        std::string bytes(size, '\0');
        get(program, bytes.data());
        return bytes;
    };
    if (status != NVRTC_SUCCESS)
        throw std::runtime_error(take(nvrtcGetProgramLogSize, nvrtcGetProgramLog));
    std::string ptx = take(nvrtcGetPTXSize, nvrtcGetPTX);
    ptx.pop_back();
    JobCode code{.ptx = Blob(ptx), .cubin = Blob(take(nvrtcGetCUBINSize, nvrtcGetCUBIN))};
    nvrtcDestroyProgram(&program);
    for (const std::string& kernel : kernels)
        code.loweredNames[kernel] = kernel;
    return code;
}

} // namespace leeway::testing
