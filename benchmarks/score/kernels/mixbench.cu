#include <cuda_fp16.h>

template <typename T>
__device__ T fromInt(int value) {
    return value;
}
template <>
__device__ half2 fromInt(int value) {
    return __float2half2_rn(value);
}

template <typename T>
__device__ T multiplyAdd(T a, T b, T c) {
    return a * b + c;
}
__device__ half2 multiplyAdd(half2 a, half2 b, half2 c) {
    return __hfma2(a, b, c);
}

template <typename T, int Unroll>
__device__ void mix(T* data, T seed) {
    const int base = 2048 * blockIdx.x + threadIdx.x;
    for (int k = 0; k < 4; ++k) {
        T x[8];
#pragma unroll
        for (int j = 0; j < 8; ++j) {
            x[j] = data[base + 256 * j + (k << 23)];
#pragma unroll Unroll
            for (int i = 0; i < ITERS; ++i)
                x[j] = multiplyAdd(x[j], x[j], seed);
        }
        T sum = fromInt<T>(0);
#pragma unroll
        for (int j = 0; j < 8; j += 2)
            sum = multiplyAdd(x[j], x[j + 1], sum);
        if (sum == fromInt<T>(-1))
            data[base + (k << 23)] = sum;
    }
}

#define KERNEL(T, unroll) \
    extern "C" __global__ void mix_##T(T* data, int seed) { mix<T, unroll>(data, fromInt<T>(seed)); }

KERNEL(float, 128)
KERNEL(double, 128)
KERNEL(half2, 128)
KERNEL(int, 4)
