// Results that are easy to lose. The first argument picks one.
#include <cstdio>
#include <string>

__device__ int total;

__global__ void accumulate(const int* values) {
    atomicAdd(&total, values[threadIdx.x]);
}

__global__ void square(int* values, int* done) {
    values[threadIdx.x] *= values[threadIdx.x];
    *done = 1;
}

int main(int, char** argv) {
    const std::string mode = argv[1];
    int host[32];
    int* values;
    int* done;
    int result = 0;
    cudaMalloc(&values, sizeof host);
    cudaMalloc(&done, sizeof(int));
    for (int batch = 1; batch <= (mode == "totals" ? 3 : 1); ++batch) {
        for (int i = 0; i < 32; ++i)
            host[i] = batch * i;
        cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
        if (mode == "totals") {
            const int zero = 0;
            cudaMemcpyToSymbol(total, &zero, sizeof zero);
            accumulate<<<1, 32>>>(values);
            cudaMemcpyFromSymbol(&result, total, sizeof result);
        } else {
            square<<<1, 32>>>(values, done);
            cudaMemcpy(&result, done, sizeof result, cudaMemcpyDeviceToHost);
            cudaMemset(values + 2, 0, sizeof(int));
            cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
        }
        std::printf("%d\n", result);
    }
}
