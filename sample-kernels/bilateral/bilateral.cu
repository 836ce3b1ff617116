// A bilateral filter of a grey picture: it smooths noise and keeps edges, because
// a neighbour counts for less the farther away it is in space and in brightness.

constexpr int RADIUS = 3;
constexpr int BLOCK_X = 32;
constexpr int BLOCK_Y = 8;
constexpr int TILE_X = BLOCK_X + 2 * RADIUS;
constexpr int TILE_Y = BLOCK_Y + 2 * RADIUS;

struct Sigmas {
    float space; // in pixels
    float range; // in brightness, where white is 1
};

__global__ void bilateral(float* __restrict__ dst, const float* __restrict__ src,
                          int width, int height, Sigmas sigmas)
{
    // The block's pixels and a border. Pixels past an edge repeat the one on it.
    __shared__ float tile[TILE_Y][TILE_X];
    const int left = blockIdx.x * BLOCK_X;
    const int top = blockIdx.y * BLOCK_Y;
    for (int i = threadIdx.y * BLOCK_X + threadIdx.x; i < TILE_X * TILE_Y; i += BLOCK_X * BLOCK_Y) {
        const int sx = min(max(left + i % TILE_X - RADIUS, 0), width - 1);
        const int sy = min(max(top + i / TILE_X - RADIUS, 0), height - 1);
        tile[i / TILE_X][i % TILE_X] = src[sy * width + sx];
    }
    __syncthreads();

    const int x = left + threadIdx.x;
    const int y = top + threadIdx.y;
    if (x >= width || y >= height)
        return;

    const float spaceScale = -0.5f / (sigmas.space * sigmas.space);
    const float rangeScale = -0.5f / (sigmas.range * sigmas.range);
    const float centre = tile[threadIdx.y + RADIUS][threadIdx.x + RADIUS];
    float sum = 0.0f;
    float norm = 0.0f;
#pragma unroll
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
#pragma unroll
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            const float pixel = tile[threadIdx.y + RADIUS + dy][threadIdx.x + RADIUS + dx];
            const float step = pixel - centre;
            const float weight = expf(spaceScale * (dx * dx + dy * dy) + rangeScale * step * step);
            sum += weight * pixel;
            norm += weight;
        }
    }
    dst[y * width + x] = sum / norm;
}
