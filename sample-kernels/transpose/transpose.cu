// Transposes a row-major matrix through a tile in shared memory, so that both the reads and the writes are coalesced.

constexpr int TILE = 32;

__global__ void transpose(float* __restrict__ out, const float* __restrict__ in, int rows, int columns)
{
    __shared__ float tile[TILE][TILE];

    const int left = blockIdx.x * TILE;
    const int top = blockIdx.y * TILE;
    const int x = threadIdx.x;

    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        if (top + y < rows && left + x < columns)
            tile[y][x] = in[(top + y) * columns + left + x];
    __syncthreads();

    // A warp reads a column of the tile, whose 32 elements all lie in one bank.
    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        if (left + y < columns && top + x < rows)
            out[(left + y) * rows + top + x] = tile[x][y];
}
