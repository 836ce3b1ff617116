// The members of cudaDeviceProp that CUDA 13 removed, for a program that still reads them.
#ifdef __cplusplus
#include <cuda_runtime.h>

struct LeewayDeviceProp : cudaDeviceProp {
    int clockRate, memoryClockRate, deviceOverlap, computeMode, kernelExecTimeoutEnabled;
    int singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch, maxTexture1DLinear;
};

inline cudaError_t cudaGetDeviceProperties(LeewayDeviceProp* all, int device) {
    *all = LeewayDeviceProp();
    cudaDeviceGetAttribute(&all->clockRate, cudaDevAttrClockRate, device);
    cudaDeviceGetAttribute(&all->memoryClockRate, cudaDevAttrMemoryClockRate, device);
    cudaDeviceGetAttribute(&all->deviceOverlap, cudaDevAttrGpuOverlap, device);
    cudaDeviceGetAttribute(&all->computeMode, cudaDevAttrComputeMode, device);
    cudaDeviceGetAttribute(&all->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, device);
    cudaDeviceGetAttribute(&all->singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
    cudaDeviceGetAttribute(&all->maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth, device);
    return cudaGetDeviceProperties(static_cast<cudaDeviceProp*>(all), device);
}

#define cudaDeviceProp LeewayDeviceProp
#endif
