#pragma once

#include "core/support/error.h"

#include <filesystem>
#include <vector>

// NVIDIA's compilers and headers are not Leeway's to ship, so they are looked for when it runs.
namespace leeway {

inline constexpr int cudaMajorVersion = 13;

/// Where pip puts NVIDIA's wheels, below the folder that it is given.
inline constexpr std::string_view wheelsRoot = "nvidia/cu13";

/// A CUDA toolkit, or NVIDIA's wheels of its compiler parts. It has NVRTC, ptxas and the headers, and may have more.
struct CudaToolkit {
    std::filesystem::path root; ///< Absolute, and no link.
    int version = 0;            ///< 13020 is 13.2.
    std::filesystem::path nvrtc;

    [[nodiscard]] int minorVersion() const { return version % 1000 / 10; }
    [[nodiscard]] std::filesystem::path headers() const { return root / "include"; }
    [[nodiscard]] std::filesystem::path libraries() const { return nvrtc.parent_path(); }
    [[nodiscard]] std::filesystem::path program(std::string_view name) const { return root / "bin" / name; }
};

/// The toolkit in a folder, or what it lacks.
[[nodiscard]] Result<CudaToolkit> cudaToolkitIn(const std::filesystem::path& root);

/// Where a toolkit is looked for, in order. If `$LEEWAY_CUDA_ROOT` is set, that is the only place.
[[nodiscard]] std::vector<std::filesystem::path> cudaToolkitPlaces();

/// Looks anew each time, so one that is installed meanwhile is found.
[[nodiscard]] Result<CudaToolkit> findCudaToolkit();

/// What `findCudaToolkit` gave when this was first called. It is for workers, which are started only if there is one.
[[nodiscard]] const CudaToolkit& workersCudaToolkit();

} // namespace leeway
