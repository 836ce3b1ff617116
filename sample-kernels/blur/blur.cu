// A 5x5 Gaussian blur of a picture with interleaved channels.
//
// A thread owns one channel of one column and walks down `rows` rows of it,
// so it fetches the 25 weights once and keeps them in registers.

#ifndef CHANNELS
#define CHANNELS 3
#endif

constexpr int RADIUS = 2;
constexpr int SIZE = 2 * RADIUS + 1;

__global__ void blur(float* __restrict__ dst, const float* __restrict__ src,
                     const float* __restrict__ weights, int width, int height, int rows)
{
    const int pitch = width * CHANNELS;
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= pitch)
        return;
    const int x = column / CHANNELS;
    const int channel = column % CHANNELS;

    float w[SIZE * SIZE];
#pragma unroll
    for (int i = 0; i < SIZE * SIZE; i++)
        w[i] = weights[i];

    const int top = blockIdx.y * rows;
    const int bottom = min(top + rows, height);
    for (int y = top; y < bottom; y++) {
        float acc = 0.0f;
        float norm = 0.0f;
#pragma unroll
        for (int ky = 0; ky < SIZE; ky++) {
            // Pixels past an edge repeat the one on it.
            const int sy = min(max(y + ky - RADIUS, 0), height - 1);
#pragma unroll
            for (int kx = 0; kx < SIZE; kx++) {
                const int sx = min(max(x + kx - RADIUS, 0), width - 1);
                const float pixel = src[sy * pitch + sx * CHANNELS + channel];
                acc += w[ky * SIZE + kx] * pixel;
                norm += w[ky * SIZE + kx];
            }
        }
        dst[y * pitch + column] = acc / norm;
    }
}
