// Enough of CUDA's runtime to run a program on the CPU, once its launches are spelled as calls of `fake_launch`.
// Threads run one after another, so kernels may have no barriers.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <map>

#define __CUDACC__
#define CUDART_VERSION 13000
#define __host__
#define __device__
#define __global__
#define __forceinline__ inline

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
struct uint2 { unsigned x, y; };
struct uint4 { unsigned x, y, z, w; };
inline dim3 threadIdx, blockIdx, blockDim, gridDim;
void __ldg(...), __ldca(...), __ldcg(...), __ldcs(...), __ldlu(...), __ldcv(...);
void __stwb(...), __stcg(...), __stcs(...), __stwt(...);

typedef void* cudaStream_t;
enum cudaError_t { cudaSuccess, cudaErrorInvalidValue };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
enum { cudaMemAttachGlobal, cudaEnableDefault };

inline std::map<char*, size_t> allocations;

inline int address_range(unsigned long long* start, size_t* bytes, unsigned long long inside) {
    for (const auto& [begin, size] : allocations)
        if (inside - (unsigned long long)begin < size)
            return *start = (unsigned long long)begin, *bytes = size, 0;
    return 1;
}
inline bool is_allocated(const void* at, size_t count) {
    unsigned long long start;
    size_t bytes;
    return address_range(&start, &bytes, (unsigned long long)at) == 0 && (unsigned long long)at + count <= start + bytes;
}

// New memory holds a pattern, as do some bytes after it, which must still be there when it is freed.
template <class T> cudaError_t cudaMalloc(T** to, size_t bytes) {
    *to = (T*)memset(malloc(bytes + 8), 0x55, bytes + 8);
    allocations[(char*)*to] = bytes;
    return cudaSuccess;
}
template <class T> cudaError_t cudaMallocManaged(T** to, size_t bytes, unsigned = 0) { return ::cudaMalloc((void**)to, bytes); }
inline cudaError_t cudaFree(void* start) {
    if (start && memcmp((char*)start + allocations.at((char*)start), "UUUUUUUU", 8) != 0)
        abort();
    allocations.erase((char*)start);
    free(start);
    return cudaSuccess;
}
inline cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    if ((kind % 2 == 0 && !is_allocated(to, bytes)) || (kind % 3 != 0 && !is_allocated(from, bytes)))
        abort();
    memcpy(to, from, bytes);
    return cudaSuccess;
}
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline const char* cudaGetErrorString(cudaError_t) { return "an error"; }
inline void cudaGetDriverEntryPointByVersion(const char*, void** found, int, int, void*) { *found = (void*)address_range; }

template <class Kernel> auto fake_launch(Kernel kernel, dim3 grid, dim3 block, size_t = 0, cudaStream_t = 0) {
    return [=](auto&&... arguments) {
        gridDim = grid;
        blockDim = block;
        for (blockIdx.y = 0; blockIdx.y < grid.y; ++blockIdx.y)
            for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x)
                for (threadIdx.y = 0; threadIdx.y < block.y; ++threadIdx.y)
                    for (threadIdx.x = 0; threadIdx.x < block.x; ++threadIdx.x)
                        kernel(arguments...);
    };
}
