// One time step of the acoustic wave equation in three dimensions, to 16th order in space.
//
// The grids have a border of RADIUS cells, which stays as it is. A thread marches along z
// through two neighbouring rows, and keeps the cells before and behind it in registers.

constexpr int RADIUS = 8;
constexpr int DEPTH = 2 * RADIUS + 1;
constexpr int ROWS = 2;
constexpr int BLOCK_X = 32;
constexpr int BLOCK_Y = 8;
constexpr int TILE_X = BLOCK_X + 2 * RADIUS;
constexpr int TILE_Y = BLOCK_Y * ROWS + 2 * RADIUS;

// The second derivative's weights, from the centre outwards.
__constant__ float weights[RADIUS + 1];

// `next` holds the step before on entry. The inner width and height are whole numbers of tiles.
// `pulse` is added to the cell `source`.
__global__ void propagate(float* __restrict__ next, const float* __restrict__ now,
                          int width, int height, int depth, float courant, int source, float pulse)
{
    __shared__ float tile[TILE_Y][TILE_X];
    const int plane = width * height;
    const int x = RADIUS + threadIdx.x;
    const int y = RADIUS + threadIdx.y * ROWS;
    const int corner = blockIdx.y * BLOCK_Y * ROWS * width + blockIdx.x * BLOCK_X;
    const int own = corner + y * width + x;

    float queue[DEPTH][ROWS];
#pragma unroll
    for (int i = 1; i < DEPTH; i++)
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            queue[i][row] = now[own + (i - 1) * plane + row * width];

    for (int z = RADIUS; z < depth - RADIUS; z++) {
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
#pragma unroll
            for (int i = 0; i < DEPTH - 1; i++)
                queue[i][row] = queue[i + 1][row];
            queue[DEPTH - 1][row] = now[own + (z + RADIUS) * plane + row * width];
        }

        __syncthreads();
#pragma unroll 1
        for (int i = threadIdx.y * BLOCK_X + threadIdx.x; i < TILE_X * TILE_Y; i += BLOCK_X * BLOCK_Y)
            tile[i / TILE_X][i % TILE_X] = now[corner + z * plane + i / TILE_X * width + i % TILE_X];
        __syncthreads();

#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            const float centre = tile[y + row][x];
            float laplacian = 3.0f * weights[0] * centre;
#pragma unroll
            for (int i = 1; i <= RADIUS; i++)
                laplacian += weights[i] * (queue[RADIUS - i][row] + queue[RADIUS + i][row] +
                                           tile[y + row - i][x] + tile[y + row + i][x] +
                                           tile[y + row][x - i] + tile[y + row][x + i]);
            const int cell = own + z * plane + row * width;
            next[cell] = 2.0f * centre - next[cell] + courant * courant * laplacian + (cell == source ? pulse : 0.0f);
        }
    }
}
