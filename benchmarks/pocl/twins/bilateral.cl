// The twin of sample-kernels/bilateral/bilateral.cu.

enum { RADIUS = 3 };
enum { BLOCK_X = 32 };
enum { BLOCK_Y = 8 };
enum { TILE_X = BLOCK_X + 2 * RADIUS };
enum { TILE_Y = BLOCK_Y + 2 * RADIUS };

typedef struct {
    float space;
    float range;
} Sigmas;

kernel void bilateral(global float* restrict dst, global const float* restrict src,
                          int width, int height, Sigmas sigmas)
{
    local float tile[TILE_Y][TILE_X];
    const int left = (uint)get_group_id(0) * BLOCK_X;
    const int top = (uint)get_group_id(1) * BLOCK_Y;
    for (int i = (uint)get_local_id(1) * BLOCK_X + (uint)get_local_id(0); i < TILE_X * TILE_Y; i += BLOCK_X * BLOCK_Y) {
        const int sx = min(max(left + i % TILE_X - RADIUS, 0), width - 1);
        const int sy = min(max(top + i / TILE_X - RADIUS, 0), height - 1);
        tile[i / TILE_X][i % TILE_X] = src[sy * width + sx];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int x = left + (uint)get_local_id(0);
    const int y = top + (uint)get_local_id(1);
    if (x >= width || y >= height)
        return;

    const float spaceScale = -0.5f / (sigmas.space * sigmas.space);
    const float rangeScale = -0.5f / (sigmas.range * sigmas.range);
    const float centre = tile[(uint)get_local_id(1) + RADIUS][(uint)get_local_id(0) + RADIUS];
    float sum = 0.0f;
    float norm = 0.0f;
#pragma unroll
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
#pragma unroll
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            const float pixel = tile[(uint)get_local_id(1) + RADIUS + dy][(uint)get_local_id(0) + RADIUS + dx];
            const float step = pixel - centre;
            const float weight = exp(spaceScale * (dx * dx + dy * dy) + rangeScale * step * step);
            sum += weight * pixel;
            norm += weight;
        }
    }
    dst[y * width + x] = sum / norm;
}
