// Counts the grey levels of a picture. Each block counts in shared memory, and then adds its counts to the total.

constexpr int LEVELS = 256;

__global__ void histogram(unsigned* counts, const unsigned char* __restrict__ pixels, int size)
{
    __shared__ unsigned bins[LEVELS];

    for (int level = threadIdx.x; level < LEVELS; level += blockDim.x)
        bins[level] = 0;
    __syncthreads();

    // Neighbouring pixels are often alike, and then the lanes of a warp vote for one bin.
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[pixels[i]], 1);
    __syncthreads();

    for (int level = threadIdx.x; level < LEVELS; level += blockDim.x)
        atomicAdd(&counts[level], bins[level]);
}
