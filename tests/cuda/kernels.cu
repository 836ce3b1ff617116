// Kernels for the tests of the cuda backend.

__constant__ float coefficients[2];
__device__ int runs;

extern "C" __global__ void axpy(float* y, const float* x, float a, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] += a * x[i];
}

extern "C" __global__ void line(float* y) {
    y[threadIdx.x] = coefficients[0] + coefficients[1] * threadIdx.x;
}

extern "C" __global__ void throughShared(int* out, int words) {
    extern __shared__ int staged[];
    staged[words - 1 - threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = staged[words - blockDim.x + threadIdx.x];
}

extern "C" __global__ void greet(int n) {
    printf("hello %d\n", n);
}

extern "C" __global__ void trapUnlessFirst(int* count, int start) {
    if ((*count)++ != start || runs++ != 0)
        __trap();
}

extern "C" __global__ void store(int* to) {
    *to = 1;
}

extern "C" __global__ void spin(volatile unsigned long long* count) {
    while (*count != ~0ULL)
        *count = *count + 1;
}

extern "C" __global__ void __launch_bounds__(64) bounded() {}

extern "C" __global__ void addTexels(float* y, cudaTextureObject_t x, float most) {
    y[threadIdx.x] += tex1Dfetch<float>(x, threadIdx.x);
    if (y[threadIdx.x] > most)
        __trap();
}
