// The twin of sample-kernels/jacobi/jacobi.cu.

kernel void relax(global double* restrict next, global const double* restrict now, int n)
{
    const int x = (uint)get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0);
    const int y = (uint)get_group_id(1) * (uint)get_local_size(1) + (uint)get_local_id(1);
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1)
        return;

    const int cell = y * n + x;
    const double around = (now[cell - 1] + now[cell + 1]) + (now[cell - n] + now[cell + n]);
    next[cell] = 0.5 * now[cell] + 0.125 * around;
}
