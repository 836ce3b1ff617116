// The optical depth along rays through a cloud of soft spheres, as in an X-ray picture.
//
// A sphere's density falls off as a Gaussian, so its integral along a line depends only on
// how near the line comes. A thread keeps a packet of rays in registers, as vectors.

constexpr int BLOCK = 128;
constexpr int PACKET = 6;

// The rays leave a tilted square, and fan out a little.
__device__ float3 originAt(float u, float v)
{
    return make_float3(0.9f * u + 0.2f * v, 0.9f * v - 0.2f * u, 0.1f * (u + v) - 2.0f);
}

__device__ float3 directionAt(float u, float v)
{
    const float scale = rsqrtf(u * u + v * v + 16.0f);
    return make_float3(u * scale, v * scale, 4.0f * scale);
}

// A sphere is its centre and its radius.
__global__ void trace(float* __restrict__ depths, const float4* __restrict__ spheres, int size, int sphereCount)
{
    const int first = blockIdx.x * BLOCK * PACKET + threadIdx.x;

    float3 origin[PACKET];
    float3 direction[PACKET];
    float depth[PACKET];
#pragma unroll
    for (int r = 0; r < PACKET; r++) {
        const int ray = first + r * BLOCK;
        const float u = 2.0f * (ray % size) / size - 1.0f;
        const float v = 2.0f * (ray / size) / size - 1.0f;
        origin[r] = originAt(u, v);
        direction[r] = directionAt(u, v);
        depth[r] = 0.0f;
    }

    for (int s = 0; s < sphereCount; s++) {
        const float4 sphere = spheres[s];
        const float falloff = __fdividef(-1.0f, sphere.w * sphere.w);
#pragma unroll
        for (int r = 0; r < PACKET; r++) {
            const float x = sphere.x - origin[r].x;
            const float y = sphere.y - origin[r].y;
            const float z = sphere.z - origin[r].z;
            const float nx = y * direction[r].z - z * direction[r].y;
            const float ny = z * direction[r].x - x * direction[r].z;
            const float nz = x * direction[r].y - y * direction[r].x;
            depth[r] += sphere.w * __expf(falloff * (nx * nx + ny * ny + nz * nz));
        }
    }

#pragma unroll
    for (int r = 0; r < PACKET; r++)
        if (first + r * BLOCK < size * size)
            depths[first + r * BLOCK] = depth[r];
}
