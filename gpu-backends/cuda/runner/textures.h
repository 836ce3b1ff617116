#pragma once

#include "core/job/job.h"
#include "gpu-backends/cuda/runner/gpu.h"

namespace leeway::cuda {

/// A job's texture objects. One of linear memory reads its buffer in place. Any other reads a CUDA array, into which
/// the buffer must be copied whenever it may have changed.
class Textures {
public:
    explicit Textures(Gpu& gpu) : m_gpu(gpu) {}

    struct Object {
        CUtexObject handle = 0;
        CUarray array = nullptr;
        CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_DEVICE, .dstMemoryType = CU_MEMORYTYPE_ARRAY};
        bool isStale = true;
    };

    /// Makes the object the first time. The pointer lasts until `destroyAll`.
    [[nodiscard]] Result<Object*> find(DeviceRange buffer, ScalarType type, const Texture& texture);
    /// Queues the copy of an object's buffer to its array.
    Result<void> refresh(const Object& object);
    void markStale(DeviceRange buffer);
    /// Call it before the buffers are freed.
    void destroyAll();

private:
    Result<void> makeArray(Object& object, CUdeviceptr buffer, ScalarType type, const Texture& texture);

    Gpu& m_gpu;
    std::map<std::pair<CUdeviceptr, Texture>, Object> m_objects;
};

} // namespace leeway::cuda
