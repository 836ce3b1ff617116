// The twin of sample-kernels/transpose/transpose.cu.

enum { TILE = 32 };

kernel void transpose(global float* restrict out, global const float* restrict in, int rows, int columns)
{
    local float tile[TILE][TILE];

    const int left = (uint)get_group_id(0) * TILE;
    const int top = (uint)get_group_id(1) * TILE;
    const int x = (uint)get_local_id(0);

    for (int y = (uint)get_local_id(1); y < TILE; y += (uint)get_local_size(1))
        if (top + y < rows && left + x < columns)
            tile[y][x] = in[(top + y) * columns + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = (uint)get_local_id(1); y < TILE; y += (uint)get_local_size(1))
        if (left + y < columns && top + x < rows)
            out[(left + y) * rows + top + x] = tile[x][y];
}
