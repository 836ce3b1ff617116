// C = alpha A B + beta C in double precision, for row-major matrices, with one thread for each element.
//
//   nvcc gemm.cu -o gemm && ./gemm

#include <cstdio>
#include <random>
#include <vector>

__global__ void gemm(double* c, const double* a, const double* b, int m, int n, int depth, double alpha, double beta)
{
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m || col >= n)
        return;

    double sum = 0.0;
    for (int k = 0; k < depth; k++)
        sum += a[row * depth + k] * b[k * n + col];
    c[row * n + col] = alpha * sum + beta * c[row * n + col];
}

int main()
{
    constexpr int n = 256;
    constexpr int size = n * n;

    std::mt19937 random(1);
    std::uniform_real_distribution<double> uniform(-1.0, 1.0);
    std::vector<double> hostA(size), hostB(size), hostC(size);
    for (int i = 0; i < size; i++) {
        hostA[i] = uniform(random);
        hostB[i] = uniform(random);
    }

    double* a;
    double* b;
    double* c;
    cudaMalloc(&a, size * sizeof(double));
    cudaMalloc(&b, size * sizeof(double));
    cudaMalloc(&c, size * sizeof(double));
    cudaMemcpy(a, hostA.data(), size * sizeof(double), cudaMemcpyHostToDevice);
    cudaMemcpy(b, hostB.data(), size * sizeof(double), cudaMemcpyHostToDevice);
    cudaMemcpy(c, hostC.data(), size * sizeof(double), cudaMemcpyHostToDevice);

    const dim3 block(16, 16);
    const dim3 grid((n + block.x - 1) / block.x, (n + block.y - 1) / block.y);
    gemm<<<grid, block>>>(c, a, b, n, n, n, 1.0, 0.0);
    cudaMemcpy(hostC.data(), c, size * sizeof(double), cudaMemcpyDeviceToHost);
    if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
        std::fprintf(stderr, "gemm: %s\n", cudaGetErrorString(status));
        return 1;
    }

    double expected = 0.0;
    for (int k = 0; k < n; k++)
        expected += hostA[k] * hostB[k * n];
    std::printf("c[0][0] = %f (on the CPU, %f)\n", hostC[0], expected);

    cudaFree(a);
    cudaFree(b);
    cudaFree(c);
    return 0;
}
