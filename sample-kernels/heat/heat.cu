// Heat spreading through a chip, by explicit steps of a five-point stencil.
// Temperatures are in kelvins above the heat sink's, and the edges are insulated.
//
//   nvcc heat.cu -o heat && ./heat

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

constexpr int PLAN = 16; // the floor plan has PLAN x PLAN units

// What each unit adds to the temperature of its cells in one step.
__constant__ float power[PLAN][PLAN];

__global__ void diffuse(float* __restrict__ next, const float* __restrict__ now,
                        int n, int cellsPerUnitLog2, float conduction, float cooling)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;

    const float centre = now[y * n + x];
    const float north = now[max(y - 1, 0) * n + x];
    const float south = now[min(y + 1, n - 1) * n + x];
    const float west = now[y * n + max(x - 1, 0)];
    const float east = now[y * n + min(x + 1, n - 1)];

    const float flow = conduction * (north + south + west + east - 4.0f * centre);
    const float gain = power[y >> cellsPerUnitLog2][x >> cellsPerUnitLog2] - cooling * centre;
    const float updated = centre + flow + gain;
    next[y * n + x] = updated;
}

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        std::fprintf(stderr, "heat: %s\n", cudaGetErrorString(status));
        std::exit(EXIT_FAILURE);
    }
}

int main()
{
    const int cellsPerUnitLog2 = 4;
    const int n = PLAN << cellsPerUnitLog2;
    const size_t bytes = sizeof(float) * n * n;

    float plan[PLAN][PLAN] = {};
    for (int y = 2; y < PLAN; y += 4)
        for (int x = 2; x < PLAN; x += 4)
            plan[y][x] = 0.9f;
    check(cudaMemcpyToSymbol(power, plan, sizeof plan));

    float* now;
    float* next;
    check(cudaMalloc(&now, bytes));
    check(cudaMalloc(&next, bytes));
    check(cudaMemset(now, 0, bytes));

    const dim3 block(32, 8);
    const dim3 grid((n + block.x - 1) / block.x, (n + block.y - 1) / block.y);
    for (int step = 0; step < 60; step++) {
        diffuse<<<grid, block>>>(next, now, n, cellsPerUnitLog2, 0.24f, 0.002f);
        std::swap(now, next);
    }
    check(cudaGetLastError());

    std::vector<float> field(n * n);
    check(cudaMemcpy(field.data(), now, bytes, cudaMemcpyDeviceToHost));
    std::printf("hottest cell: %.2f K above the sink\n", *std::max_element(field.begin(), field.end()));

    check(cudaFree(now));
    check(cudaFree(next));
    return 0;
}
