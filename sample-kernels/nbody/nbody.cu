// Gravitational accelerations by direct summation, with G = 1.
//
// The first `massive` of the `count` bodies attract; the rest are tracers. A thread
// keeps BODIES bodies in registers, so each read of shared memory serves them all.

constexpr int BLOCK = 64;
constexpr int BODIES = 8;

__global__ void accelerate(float3* __restrict__ acceleration, const float3* __restrict__ position,
                           const float* __restrict__ mass, int count, int massive, float softening)
{
    __shared__ float4 tile[BLOCK];
    const int first = blockIdx.x * BLOCK * BODIES + threadIdx.x;

    float pos[3 * BODIES];
    float acc[3 * BODIES];
#pragma unroll
    for (int b = 0; b < BODIES; b++) {
        const float3 p = position[min(first + b * BLOCK, count - 1)];
        pos[3 * b] = p.x;
        pos[3 * b + 1] = p.y;
        pos[3 * b + 2] = p.z;
        acc[3 * b] = 0.0f;
        acc[3 * b + 1] = 0.0f;
        acc[3 * b + 2] = 0.0f;
    }

    for (int start = 0; start < massive; start += BLOCK) {
        // The last tile is padded with bodies that have no mass.
        const int source = min(start + int(threadIdx.x), massive - 1);
        const float3 q = position[source];
        tile[threadIdx.x] = make_float4(q.x, q.y, q.z, start + threadIdx.x < massive ? mass[source] : 0.0f);
        __syncthreads();

        for (int j = 0; j < BLOCK; j++) {
            const float4 other = tile[j];
#pragma unroll
            for (int b = 0; b < BODIES; b++) {
                const float dx = other.x - pos[3 * b];
                const float dy = other.y - pos[3 * b + 1];
                const float dz = other.z - pos[3 * b + 2];
                const float inverse = rsqrtf(softening * softening + dx * dx + dy * dy + dz * dz);
                const float pull = other.w * inverse * inverse * inverse;
                acc[3 * b] += dx * pull;
                acc[3 * b + 1] += dy * pull;
                acc[3 * b + 2] += dz * pull;
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int b = 0; b < BODIES; b++) {
        if (first + b * BLOCK < count)
            acceleration[first + b * BLOCK] = make_float3(acc[3 * b], acc[3 * b + 1], acc[3 * b + 2]);
    }
}
