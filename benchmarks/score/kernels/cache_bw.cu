constexpr int rounds = N / BLOCK;
constexpr int innerUnroll = rounds >= 64 ? 32 : rounds;
constexpr int outerUnroll = rounds > 32 ? 1 : 32 / rounds;

extern "C" __global__ void sum(float* out, const float* __restrict__ data, int zero) {
    const float* own = data + threadIdx.x;
    float sum = 0;
#pragma unroll outerUnroll
    for (int pass = 0; pass < ITERS; ++pass) {
        own += zero;
#pragma unroll innerUnroll
        for (int i = 0; i < N; i += BLOCK)
            sum += own[i] * own[i + N];
        sum *= 1.3f;
    }
    if (sum == 1233)
        out[threadIdx.x] = sum;
}
