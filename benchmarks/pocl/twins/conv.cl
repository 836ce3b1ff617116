// The twin of sample-kernels/conv/conv.cu.

enum { SIZE = 7 };

kernel void depthwise(global float* restrict out, global const float* restrict in,
                          global const float* restrict weights, int width, int height, int channels)
{
    const int channel = (uint)get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0);
    if (channel >= channels)
        return;
    const int inWidth = width + SIZE - 1;
    const int inRow = (uint)get_group_id(2) * (height + SIZE - 1) + (uint)get_group_id(1);
    const int outRow = (uint)get_group_id(2) * height + (uint)get_group_id(1);

    float w[SIZE * SIZE];
#pragma unroll
    for (int i = 0; i < SIZE * SIZE; i++)
        w[i] = weights[i * channels + channel];
    float sums[SIZE];
#pragma unroll
    for (int i = 0; i < SIZE; i++)
        sums[i] = 0.0f;

    for (int x = 0; x < inWidth; x++) {
#pragma unroll
        for (int ky = 0; ky < SIZE; ky++) {
            const float value = in[((inRow + ky) * inWidth + x) * channels + channel];
#pragma unroll
            for (int i = 0; i < SIZE; i++)
                sums[i] += value * w[ky * SIZE + SIZE - 1 - i];
        }
        if (x >= SIZE - 1)
            out[(outRow * width + x - (SIZE - 1)) * channels + channel] = fmax(sums[0], 0.0f);
#pragma unroll
        for (int i = 0; i < SIZE - 1; i++)
            sums[i] = sums[i + 1];
        sums[SIZE - 1] = 0.0f;
    }
}
