extern "C" __global__ void chains(float* out, const float* __restrict__ as, const float* __restrict__ bs) {
    const size_t first = size_t{blockIdx.x} * 256 * ELEMENTS + threadIdx.x;
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i < ELEMENTS; i += 2) {
        const float a0 = as[first + 256 * i], b0 = bs[first + 256 * i];
        const float a1 = as[first + 256 * i + 256], b1 = bs[first + 256 * i + 256];
        float v0 = a0 - b0, v1 = a1 - b1;
        for (int k = 0; k < ITERS; ++k) {
            v0 = v0 * a0 - b0;
            v1 = v1 * a1 - b1;
        }
        sum += v0 + v1;
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}
