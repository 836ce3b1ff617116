// The softmax of each row of a matrix. A block takes one row, and reduces it twice through shared memory.

constexpr int THREADS = 256;

// Gives every thread the sum, or the largest, of all the threads' values.
template <bool Sums>
__device__ float reduce(float* partial, float value)
{
    const int t = threadIdx.x;
    partial[t] = value;
    for (int stride = THREADS / 2; stride >= 32; stride /= 2) {
        __syncthreads();
        if (t < stride)
            partial[t] = Sums ? partial[t] + partial[t + stride] : fmaxf(partial[t], partial[t + stride]);
    }
    // From here on only the first warp works.
    for (int stride = 16; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride)
            partial[t] = Sums ? partial[t] + partial[t + stride] : fmaxf(partial[t], partial[t + stride]);
    }
    __syncthreads();
    return partial[0];
}

__global__ void softmax(float* __restrict__ out, const float* __restrict__ in, int columns)
{
    __shared__ float maxima[THREADS];
    __shared__ float sums[THREADS];
    const int row = blockIdx.x * columns;

    float largest = -INFINITY;
    for (int i = threadIdx.x; i < columns; i += THREADS)
        largest = fmaxf(largest, in[row + i]);
    largest = reduce<false>(maxima, largest);
    __syncthreads(); // It would be needed if both reductions used one array.

    float sum = 0.0f;
    for (int i = threadIdx.x; i < columns; i += THREADS)
        sum += expf(in[row + i] - largest);
    sum = reduce<true>(sums, sum);

    for (int i = threadIdx.x; i < columns; i += THREADS)
        out[row + i] = expf(in[row + i] - largest) / sum;
}
