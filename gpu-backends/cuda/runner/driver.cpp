#include "gpu-backends/cuda/runner/driver.h"

#include <fmt/core.h>

#include <dlfcn.h>

namespace leeway::cuda {

namespace {

constexpr int leastCudaVersion = CUDA_VERSION / 1000 * 1000;

template <typename Function>
Result<void> find(void* library, const char* name, Function& function) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    if (!function)
        return failure(ErrorKind::BackendFailure, fmt::format("the NVIDIA driver has no function {}", name),
                       "update the driver");
    return {};
}

} // namespace

Result<Driver> Driver::load() {
    void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return failure(ErrorKind::BackendFailure, fmt::format("there is no NVIDIA driver: {}", dlerror()),
                       "use --backend emulator, which needs none");
    Driver driver;
    decltype(&cuDriverGetVersion) getVersion = nullptr;
    LEEWAY_TRY(find(library, "cuDriverGetVersion", getVersion));
    if (getVersion(&driver.cudaVersion) != CUDA_SUCCESS || driver.cudaVersion < leastCudaVersion)
        return failure(ErrorKind::BackendFailure,
                       fmt::format("the NVIDIA driver supports CUDA {}.{}, but Leeway compiles for CUDA {}",
                                   driver.cudaVersion / 1000, driver.cudaVersion % 1000 / 10, leastCudaVersion / 1000),
                       "update the driver, or use --backend emulator");

#define LEEWAY_QUOTE(name) #name
#define LEEWAY_FIND(name) LEEWAY_TRY(find(library, LEEWAY_QUOTE(name), driver.name));
    LEEWAY_DRIVER_FUNCTIONS(LEEWAY_FIND)
#undef LEEWAY_FIND
#undef LEEWAY_QUOTE

    if (const CUresult status = driver.cuInit(0); status != CUDA_SUCCESS)
        return failure(ErrorKind::BackendFailure,
                       fmt::format("there is no usable NVIDIA card: {}", driver.describe(status)),
                       "check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --backend emulator");
    return driver;
}

std::string Driver::describe(CUresult status) const {
    const char* name = nullptr;
    const char* text = nullptr;
    if (cuGetErrorName(status, &name) != CUDA_SUCCESS || cuGetErrorString(status, &text) != CUDA_SUCCESS)
        return fmt::format("CUDA error {}", static_cast<int>(status));
    return fmt::format("{} ({})", text, name);
}

Result<void> Driver::check(CUresult status, std::string_view action) const {
    if (status == CUDA_SUCCESS)
        return {};
    return failure(ErrorKind::BackendFailure, fmt::format("cannot {}: {}", action, describe(status)));
}

} // namespace leeway::cuda
