// The Euclidean length of each row of a matrix. A warp streams through one row, so every number is read once.

__global__ void norms(float* __restrict__ out, const float* __restrict__ in, int rows, int columns)
{
    const int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= rows)
        return;

    float sum = 0.0f;
    for (int column = threadIdx.x; column < columns; column += 32) {
        const float value = in[row * columns + column];
        sum += value * value;
    }
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x == 0)
        out[row] = sqrtf(sum);
}
