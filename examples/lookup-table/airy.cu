// The rings of light that a round aperture makes of a point: the Airy pattern.

__device__ float exposure = 1.0f;

// The brightness at a distance from the centre, from 0 to 1: (2 J1(x) / x)^2, by Poisson's integral.
__device__ float brightness(float distance) {
    const float x = 12.0f * distance;
    float sum = 0.0f;
    for (int k = 0; k < 16; ++k) {
        const float angle = (k + 0.5f) * (3.14159265f / 16);
        const float sine = sinf(angle);
        sum += cosf(x * cosf(angle)) * sine * sine;
    }
    return sum * sum / 64;
}

// The host may change `exposure` between launches, so this has no table.
__device__ float exposed(float light) {
    return light * exposure;
}

__global__ void airy(float* picture, int size) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= size || row >= size)
        return;
    const float u = (column + 0.5f) / size - 0.5f;
    const float v = (row + 0.5f) / size - 0.5f;
    picture[row * size + column] = exposed(brightness(sqrtf(2.0f * (u * u + v * v))));
}
