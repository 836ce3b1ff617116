// The twin of sample-kernels/gemm/gemm.cu.

kernel void gemm(global double* c, global const double* a, global const double* b, int m, int n, int depth, double alpha, double beta)
{
    const int row = (uint)get_group_id(1) * (uint)get_local_size(1) + (uint)get_local_id(1);
    const int col = (uint)get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0);
    if (row >= m || col >= n)
        return;

    double sum = 0.0;
    for (int k = 0; k < depth; k++)
        sum += a[row * depth + k] * b[k * n + col];
    c[row * n + col] = alpha * sum + beta * c[row * n + col];
}
