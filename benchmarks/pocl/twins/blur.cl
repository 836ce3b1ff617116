// The twin of sample-kernels/blur/blur.cu.

#define CHANNELS 3

enum { RADIUS = 2 };
enum { SIZE = 2 * RADIUS + 1 };

kernel void blur(global float* restrict dst, global const float* restrict src,
                     global const float* restrict weights, int width, int height, int rows)
{
    const int pitch = width * CHANNELS;
    const int column = (uint)get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0);
    if (column >= pitch)
        return;
    const int x = column / CHANNELS;
    const int channel = column % CHANNELS;

    float w[SIZE * SIZE];
#pragma unroll
    for (int i = 0; i < SIZE * SIZE; i++)
        w[i] = weights[i];

    const int top = (uint)get_group_id(1) * rows;
    const int bottom = min(top + rows, height);
    for (int y = top; y < bottom; y++) {
        float acc = 0.0f;
        float norm = 0.0f;
#pragma unroll
        for (int ky = 0; ky < SIZE; ky++) {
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
