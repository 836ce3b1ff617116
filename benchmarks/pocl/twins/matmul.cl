// The twin of sample-kernels/matmul/matmul.cu.

enum { TILE = 16 };

kernel void matmul(global float* restrict c, global const float* restrict a,
                       global const float* restrict b, int n)
{
    local float tileA[TILE][TILE];
    local float tileB[TILE][TILE];

    const int tx = (uint)get_local_id(0);
    const int ty = (uint)get_local_id(1);
    const int row = (uint)get_group_id(1) * TILE + ty;
    const int col = (uint)get_group_id(0) * TILE + tx;

    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        tileA[ty][tx] = row < n && start + tx < n ? a[row * n + start + tx] : 0.0f;
        tileB[ty][tx] = start + ty < n && col < n ? b[(start + ty) * n + col] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int k = 0; k < TILE; k++)
            sum += tileA[ty][k] * tileB[k][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && col < n)
        c[row * n + col] = sum;
}
