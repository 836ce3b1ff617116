// A map of radio coverage: the power that reaches each point of a town from all of its transmitters.
// Lengths are in metres and powers in watts. The map is in decibels above 100 nanowatts.

__global__ void coverage(float* __restrict__ map, const float2* __restrict__ places,
                         const float* __restrict__ watts, int n, int count, float metresPerCell)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;

    float total = 0.0f;
    for (int i = 0; i < count; i++) {
        const float east = x * metresPerCell - places[i].x;
        const float north = y * metresPerCell - places[i].y;
        const float squared = east * east + north * north + 900.0f; // Masts are 30 m high.
        const float received = 0.001f * watts[i] / squared;
        total += received;
    }
    map[y * n + x] = 10.0f * log10f(total * 1e7f);
}
