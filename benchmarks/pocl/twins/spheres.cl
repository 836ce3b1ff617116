// The twin of sample-kernels/spheres/spheres.cu.

enum { BLOCK = 128 };
enum { PACKET = 6 };
float3 originAt(float u, float v)
{
    return (float3)(0.9f * u + 0.2f * v, 0.9f * v - 0.2f * u, 0.1f * (u + v) - 2.0f);
}

float3 directionAt(float u, float v)
{
    const float scale = rsqrt(u * u + v * v + 16.0f);
    return (float3)(u * scale, v * scale, 4.0f * scale);
}
kernel void trace(global float* restrict depths, global const float4* restrict spheres, int size, int sphereCount)
{
    const int first = (uint)get_group_id(0) * BLOCK * PACKET + (uint)get_local_id(0);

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
        const float falloff = native_divide(-1.0f, sphere.w * sphere.w);
#pragma unroll
        for (int r = 0; r < PACKET; r++) {
            const float x = sphere.x - origin[r].x;
            const float y = sphere.y - origin[r].y;
            const float z = sphere.z - origin[r].z;
            const float nx = y * direction[r].z - z * direction[r].y;
            const float ny = z * direction[r].x - x * direction[r].z;
            const float nz = x * direction[r].y - y * direction[r].x;
            depth[r] += sphere.w * native_exp(falloff * (nx * nx + ny * ny + nz * nz));
        }
    }

#pragma unroll
    for (int r = 0; r < PACKET; r++)
        if (first + r * BLOCK < size * size)
            depths[first + r * BLOCK] = depth[r];
}
