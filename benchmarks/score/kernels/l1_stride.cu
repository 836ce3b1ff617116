extern "C" __global__ void strided(TYPE* out, const TYPE* __restrict__ data, int stride, int trips, int zero) {
    const TYPE* p = data + threadIdx.x % 64 * stride;
    TYPE sum = 0;
#pragma unroll 1
    for (int trip = 0; trip < trips; ++trip) {
        p += zero;
        sum += p[0] * p[4];
        sum += p[8] * p[12];
        sum += p[20] * p[16];
        sum += p[24] * p[28];
    }
    out[threadIdx.x] = sum;
}
