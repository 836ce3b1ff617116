// A median filter of a grey picture of bytes: it removes specks and keeps edges.

#ifndef RADIUS
#define RADIUS 2
#endif

constexpr int SIZE = 2 * RADIUS + 1;
constexpr int COUNT = SIZE * SIZE;

__device__ void order(int& low, int& high)
{
    const int least = min(low, high);
    high = max(low, high);
    low = least;
}

__global__ void median(unsigned char* __restrict__ dst, const unsigned char* __restrict__ src, int width, int height)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    // Pixels past an edge repeat the one on it.
    int window[COUNT];
#pragma unroll
    for (int dy = 0; dy < SIZE; dy++) {
        const int sy = min(max(y + dy - RADIUS, 0), height - 1);
#pragma unroll
        for (int dx = 0; dx < SIZE; dx++)
            window[dy * SIZE + dx] = src[sy * width + min(max(x + dx - RADIUS, 0), width - 1)];
    }

    // Among just over half of the values, neither the least nor the greatest can be the median.
    // Both are dropped and the next value is taken in, until one is left.
    constexpr int LAST = COUNT / 2 + 1;
#pragma unroll
    for (int first = 0; first < LAST - 1; first++) {
        if (first > 0)
            window[LAST] = window[LAST + first];
#pragma unroll
        for (int i = 1; i <= LAST; i++)
            if (i > first)
                order(window[first], window[i]);
#pragma unroll
        for (int i = 1; i < LAST; i++)
            if (i > first)
                order(window[i], window[LAST]);
    }
    dst[y * width + x] = window[LAST - 1];
}
