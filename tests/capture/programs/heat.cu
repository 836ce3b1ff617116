// A stencil between two buffers, in the style of an older program. It checks itself against the CPU.
#include "plate.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

__constant__ float weights[2];

__host__ __device__ float relaxed(const float* in, int x, int y, int width, const float* w) {
    if (x == 0 || y == 0 || x == width - 1 || y == HEIGHT - 1)
        return in[y * width + x];
    const float* at = in + y * width + x;
    return w[0] * at[0] + w[1] * (at[-1] + at[1] + at[-width] + at[width]);
}

__global__ void relax(float* out, const float* in, int width, int time) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < HEIGHT)
        out[y * width + x] = relaxed(in, x, y, width, weights) + 0.01f * time;
}

int main(int, char** argv) {
    const int width = std::atoi(argv[1]);
    const int steps = std::atoi(argv[2]);
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    std::printf("sm_%d%d, %s clock\n", properties.major, properties.minor, properties.clockRate > 0 ? "a" : "no");

    std::vector<float> plate(width * HEIGHT), next(plate.size()), result(plate.size());
    warm(plate.data(), width);
    const float w[2] = {0.6f, 0.1f};
    float* a;
    float* b;
    cudaMalloc((void**)&a, plate.size() * sizeof(float));
    cudaMalloc((void**)&b, plate.size() * sizeof(float));
    cudaMemcpy(a, plate.data(), plate.size() * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(weights, w, sizeof w);
    for (int time = 0; time < steps; ++time) {
        relax<<<dim3((width + 15) / 16, HEIGHT / 8), dim3(16, 8)>>>(b, a, width, 2 * time + 1);
        cudaThreadSynchronize();
        std::swap(a, b);
    }
    cudaMemcpy(result.data(), a, plate.size() * sizeof(float), cudaMemcpyDeviceToHost);

    for (int time = 0; time < steps; ++time, plate.swap(next))
        for (int i = 0; i < width * HEIGHT; ++i)
            next[i] = relaxed(plate.data(), i % width, i / width, width, w) + 0.01f * (2 * time + 1);
    double error = 0, size = 0;
    for (int i = 0; i < width * HEIGHT; ++i) {
        error += std::pow(result[i] - plate[i], 2);
        size += std::pow(plate[i], 2);
    }
    std::printf("nrmse %.9f\n", std::sqrt(error / size));
    std::exit(0);
}
