// The twin of sample-kernels/heat/heat.cu.

enum { PLAN = 16 };

kernel void diffuse(global float* restrict next, global const float* restrict now,
                        int n, int cellsPerUnitLog2, float conduction, float cooling,
                    constant float* power)
{
    const int x = (uint)get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0);
    const int y = (uint)get_group_id(1) * (uint)get_local_size(1) + (uint)get_local_id(1);
    if (x >= n || y >= n)
        return;

    const float centre = now[y * n + x];
    const float north = now[max(y - 1, 0) * n + x];
    const float south = now[min(y + 1, n - 1) * n + x];
    const float west = now[y * n + max(x - 1, 0)];
    const float east = now[y * n + min(x + 1, n - 1)];

    const float flow = conduction * (north + south + west + east - 4.0f * centre);
    const float gain = power[(y >> cellsPerUnitLog2) * PLAN + (x >> cellsPerUnitLog2)] - cooling * centre;
    const float updated = centre + flow + gain;
    next[y * n + x] = updated;
}
