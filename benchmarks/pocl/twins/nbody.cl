// The twin of sample-kernels/nbody/nbody.cu.

enum { BLOCK = 64 };
enum { BODIES = 8 };

kernel void accelerate(global float* restrict acceleration, global const float* restrict position,
                           global const float* restrict mass, int count, int massive, float softening)
{
    local float4 tile[BLOCK];
    const int first = (uint)get_group_id(0) * BLOCK * BODIES + (uint)get_local_id(0);

    float pos[3 * BODIES];
    float acc[3 * BODIES];
#pragma unroll
    for (int b = 0; b < BODIES; b++) {
        const float3 p = vload3(min(first + b * BLOCK, count - 1), position);
        pos[3 * b] = p.x;
        pos[3 * b + 1] = p.y;
        pos[3 * b + 2] = p.z;
        acc[3 * b] = 0.0f;
        acc[3 * b + 1] = 0.0f;
        acc[3 * b + 2] = 0.0f;
    }

    for (int start = 0; start < massive; start += BLOCK) {
        const int source = min(start + (int)((uint)get_local_id(0)), massive - 1);
        const float3 q = vload3(source, position);
        tile[(uint)get_local_id(0)] = (float4)(q.x, q.y, q.z, start + (uint)get_local_id(0) < massive ? mass[source] : 0.0f);
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int j = 0; j < BLOCK; j++) {
            const float4 other = tile[j];
#pragma unroll
            for (int b = 0; b < BODIES; b++) {
                const float dx = other.x - pos[3 * b];
                const float dy = other.y - pos[3 * b + 1];
                const float dz = other.z - pos[3 * b + 2];
                const float inverse = rsqrt(softening * softening + dx * dx + dy * dy + dz * dz);
                const float pull = other.w * inverse * inverse * inverse;
                acc[3 * b] += dx * pull;
                acc[3 * b + 1] += dy * pull;
                acc[3 * b + 2] += dz * pull;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

#pragma unroll
    for (int b = 0; b < BODIES; b++) {
        if (first + b * BLOCK < count)
            vstore3((float3)(acc[3 * b], acc[3 * b + 1], acc[3 * b + 2]), first + b * BLOCK, acceleration);
    }
}
