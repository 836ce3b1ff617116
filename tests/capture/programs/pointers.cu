// The host reads back only a struct of pointers, which the kernel has swapped.
struct Pair {
    float* from;
    float* to;
};

__global__ void step(Pair* pair) {
    *pair->to = *pair->from + 1;
    *pair = {pair->to, pair->from};
}

int main() {
    const float start = 3;
    Pair pair, *onDevice;
    cudaMalloc(&pair.from, sizeof start);
    cudaMalloc(&pair.to, sizeof start);
    cudaMalloc(&onDevice, sizeof pair);
    cudaMemcpy(pair.from, &start, sizeof start, cudaMemcpyHostToDevice);
    cudaMemcpy(onDevice, &pair, sizeof pair, cudaMemcpyHostToDevice);
    step<<<1, 1>>>(onDevice);
    cudaMemcpy(&pair, onDevice, sizeof pair, cudaMemcpyDeviceToHost);
}
