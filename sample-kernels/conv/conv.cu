// A depthwise 7x7 convolution and a ReLU, on tensors laid out as [batch][y][x][channel].
// The input is padded already, so it is 6 wider and 6 higher than the output.
//
// A thread owns one channel of one output row. It keeps that channel's 49 weights in
// registers and slides along the row, adding each input column to the 7 sums that need it.

constexpr int SIZE = 7;

__global__ void depthwise(float* __restrict__ out, const float* __restrict__ in,
                          const float* __restrict__ weights, int width, int height, int channels)
{
    const int channel = blockIdx.x * blockDim.x + threadIdx.x;
    if (channel >= channels)
        return;
    const int inWidth = width + SIZE - 1;
    const int inRow = blockIdx.z * (height + SIZE - 1) + blockIdx.y;
    const int outRow = blockIdx.z * height + blockIdx.y;

    float w[SIZE * SIZE];
#pragma unroll
    for (int i = 0; i < SIZE * SIZE; i++)
        w[i] = weights[i * channels + channel];

    // sums[i] belongs to the output in column x - (SIZE - 1) + i.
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
            out[(outRow * width + x - (SIZE - 1)) * channels + channel] = fmaxf(sums[0], 0.0f);
#pragma unroll
        for (int i = 0; i < SIZE - 1; i++)
            sums[i] = sums[i + 1];
        sums[SIZE - 1] = 0.0f;
    }
}
