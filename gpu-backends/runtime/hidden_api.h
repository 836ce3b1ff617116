#pragma once

#include <cuda_runtime_api.h>

// What the host code that nvcc generates calls. The toolkit declares these only for that code.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** module);
void __cudaUnregisterFatBinary(void** module);
char __cudaInitModule(void** module);
void __cudaRegisterFunction(void** module, const char* function, char* deviceFunction, const char* name, int limit,
                            uint3* thread, uint3* block, dim3* blockSize, dim3* gridSize, int* warpSize);
void __cudaRegisterVar(void** module, char* shadow, char* deviceAddress, const char* name, int isExtern, size_t size,
                       int isConstant, int isGlobal);
void __cudaRegisterManagedVar(void** module, void** pointer, char* deviceAddress, const char* name, int isExtern,
                              size_t size, int isConstant, int isGlobal);
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream);
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* function);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                               cudaStream_t stream);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
