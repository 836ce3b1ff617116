__device__ void accumulate(float2& a, float2 b, float2 c) {
    a.x += b.x * c.x;
    a.y += b.x * c.y;
    a.x -= b.y * c.y;
    a.y += b.y * c.x;
}

// b and c come as arguments, or the compiler would work their products out and leave only additions.
extern "C" __global__ void accumulateAll(float* out, int one) {
    float2 a = make_float2(threadIdx.x, threadIdx.x + 1);
    const float2 b = make_float2(one, one + 1), c = make_float2(one + 2, one + 3);
#pragma unroll 1
    for (int outer = 0; outer < 64; ++outer) {
#pragma unroll
        for (int inner = 0; inner < 1024; ++inner)
            accumulate(a, b, c);
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = a.x + a.y;
}
