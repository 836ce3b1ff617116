// What a host does between launches, and the ways in which it can end. The first argument picks one.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>

extern "C" int cublasCreate_v2(void** handle);

__global__ void halve(float* values, int* busy) {
    if (values[threadIdx.x] > 1) {
        values[threadIdx.x] /= 2;
        *busy = 1;
    }
}

__global__ void shift(float* values, float by) {
    values[threadIdx.x] += by;
}

int main(int, char** argv) {
    const std::string mode = argv[1];
    float host[32];
    for (int i = 0; i < 32; ++i)
        host[i] = 3 * i;
    float* values;
    int* busy;
    cudaMalloc(&values, mode == "huge" ? (size_t{1} << 30) + 4 : sizeof host);
    cudaMalloc(&busy, sizeof(int));
    cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
    shift<<<1, 32>>>(values, 1);

    for (int again = mode == "flag"; again;) {
        cudaMemset(busy, 0, sizeof(int));
        halve<<<1, 32>>>(values, busy);
        cudaMemcpy(&again, busy, sizeof again, cudaMemcpyDeviceToHost);
    }
    if (mode == "feedback") {
        cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
        shift<<<1, 32>>>(values, host[31] / 4);
        cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
        host[0] = -host[31];
        cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
        shift<<<1, 32>>>(values, 1);
    }
    for (int i = 0; mode == "many" && i < 5000; ++i)
        shift<<<1, 32>>>(values, i % 5);
    for (int i = 0; mode == "irregular" && i < 5200; ++i)
        shift<<<1, 32>>>(values, 1.0f / (i + 2));
    if (mode == "crash")
        std::raise(SIGSEGV);
    if (mode == "fault")
        shift<<<1, 33>>>(values, 1);
#ifndef NO_LIBRARY
    if (mode == "library")
        cublasCreate_v2(nullptr);
#endif
    if (mode == "wait") {
        std::puts("waiting");
        pause();
    }
    cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
    std::printf("last %g\n", host[31]);
    return mode == "fail" ? 7 : 0;
}
