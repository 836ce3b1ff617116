// C = A B for square row-major matrices, through tiles in shared memory.
//
//   nvcc matmul.cu -o matmul && ./matmul

#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

template <int TILE>
__global__ void matmul(float* __restrict__ c, const float* __restrict__ a,
                       const float* __restrict__ b, int n)
{
    __shared__ float tileA[TILE][TILE];
    __shared__ float tileB[TILE][TILE];

    const int tx = threadIdx.x;
    const int ty = threadIdx.y;
    const int row = blockIdx.y * TILE + ty;
    const int col = blockIdx.x * TILE + tx;

    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        tileA[ty][tx] = row < n && start + tx < n ? a[row * n + start + tx] : 0.0f;
        tileB[ty][tx] = start + ty < n && col < n ? b[(start + ty) * n + col] : 0.0f;
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; k++)
            sum += tileA[ty][k] * tileB[k][tx];
        __syncthreads();
    }
    if (row < n && col < n)
        c[row * n + col] = sum;
}

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        std::fprintf(stderr, "matmul: %s\n", cudaGetErrorString(status));
        std::exit(EXIT_FAILURE);
    }
}

static float* upload(const std::vector<float>& values)
{
    float* device;
    check(cudaMalloc(&device, values.size() * sizeof(float)));
    check(cudaMemcpy(device, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
    return device;
}

int main()
{
    constexpr int n = 256;
    constexpr int tile = 16;

    std::mt19937 random(1);
    std::uniform_real_distribution<float> uniform(-1.0f, 1.0f);
    std::vector<float> a(n * n), b(n * n), c(n * n);
    for (int i = 0; i < n * n; i++) {
        a[i] = uniform(random);
        b[i] = uniform(random);
    }

    float* deviceA = upload(a);
    float* deviceB = upload(b);
    float* deviceC = upload(c);
    const int blocks = (n + tile - 1) / tile;
    matmul<tile><<<dim3(blocks, blocks), dim3(tile, tile)>>>(deviceC, deviceA, deviceB, n);
    check(cudaGetLastError());
    check(cudaMemcpy(c.data(), deviceC, c.size() * sizeof(float), cudaMemcpyDeviceToHost));

    double expected = 0.0;
    for (int k = 0; k < n; k++)
        expected += double(a[k]) * b[k * n];
    std::printf("c[0][0] = %f (on the CPU, %f)\n", c[0], expected);

    check(cudaFree(deviceA));
    check(cudaFree(deviceB));
    check(cudaFree(deviceC));
    return 0;
}
