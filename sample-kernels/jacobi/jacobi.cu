// One Jacobi iteration for Laplace's equation, in double precision: each inner cell moves toward the mean of its four
// neighbours. The cells on the edge keep their values.

__global__ void relax(double* __restrict__ next, const double* __restrict__ now, int n)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1)
        return;

    const int cell = y * n + x;
    const double around = (now[cell - 1] + now[cell + 1]) + (now[cell - n] + now[cell + n]);
    next[cell] = 0.5 * now[cell] + 0.125 * around;
}
