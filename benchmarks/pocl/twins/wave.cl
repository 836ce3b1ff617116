// The twin of sample-kernels/wave/wave.cu.

enum { RADIUS = 8 };
enum { DEPTH = 2 * RADIUS + 1 };
enum { ROWS = 2 };
enum { BLOCK_X = 32 };
enum { BLOCK_Y = 8 };
enum { TILE_X = BLOCK_X + 2 * RADIUS };
enum { TILE_Y = BLOCK_Y * ROWS + 2 * RADIUS };
kernel void propagate(global float* restrict next, global const float* restrict now,
                          int width, int height, int depth, float courant, int source, float pulse,
                      constant float* weights)
{
    local float tile[TILE_Y][TILE_X];
    const int plane = width * height;
    const int x = RADIUS + (uint)get_local_id(0);
    const int y = RADIUS + (uint)get_local_id(1) * ROWS;
    const int corner = (uint)get_group_id(1) * BLOCK_Y * ROWS * width + (uint)get_group_id(0) * BLOCK_X;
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

        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
        for (int i = (uint)get_local_id(1) * BLOCK_X + (uint)get_local_id(0); i < TILE_X * TILE_Y; i += BLOCK_X * BLOCK_Y)
            tile[i / TILE_X][i % TILE_X] = now[corner + z * plane + i / TILE_X * width + i % TILE_X];
        barrier(CLK_LOCAL_MEM_FENCE);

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
