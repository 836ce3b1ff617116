// y = Ax, with one thread for each row. The two strides say how A lies in memory:
// row after row (columns and 1), or column after column (1 and rows).

__global__ void matvec(float* __restrict__ y, const float* __restrict__ a, const float* __restrict__ x,
                       int rows, int columns, int rowStride, int columnStride)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;

    float sum = 0.0f;
    for (int j = 0; j < columns; j++)
        sum += a[row * rowStride + j * columnStride] * x[j];
    y[row] = sum;
}
