// The strength of the edges in a grey picture, by Sobel's two 3x3 gradients.
// The outermost pixels have no full neighbourhood, and are left as they are.

__global__ void sobel(float* __restrict__ dst, const float* __restrict__ src, int width, int height)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;

    const float* above = src + (y - 1) * width + x;
    const float* level = src + y * width + x;
    const float* below = src + (y + 1) * width + x;
    const float across = (above[1] - above[-1]) + 2.0f * (level[1] - level[-1]) + (below[1] - below[-1]);
    const float down = (below[-1] - above[-1]) + 2.0f * (below[0] - above[0]) + (below[1] - above[1]);
    dst[y * width + x] = sqrtf(across * across + down * down);
}
