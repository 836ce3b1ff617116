// The ways in which kernels write their outputs. None of their sizes divides evenly.
#define GX (blockIdx.x * blockDim.x + threadIdx.x)
#define GY (blockIdx.y * blockDim.y + threadIdx.y)

__device__ float at(const float* in, int y, int x) { return in[(y * 41 + x * 7) % 2000]; }

__global__ void plain(float* out, const float* in, int height, int width);
__global__ void plain(float* out, const float* in, int height, int width) {
    const int x = GX, y = GY;
    if (x < width && \
        y < height) out[y * width + x] = at(in, y, x);
}

// It starts one element in, and leaves a border alone.
namespace inner {
template <class T> __global__ void border(T* out, const float* in, int height, int width) {
    const int x = GX + 1, y = GY + 1;
    if (x >= width - 1 || y >= height - 1)
        return;
    T* row = out + y * width;
    if (at(in, y, x) > 7) {
        row[x] = at(in, y, x) - 20;
        return;
    }
    row[x] = at(in, y, x);
}
} // namespace inner

// It has no test, and covers only a corner.
__global__ void corner(short* out, const float* in, int width) { out[GY * width + GX] = 100 - 90 * at(in, GY, GX); }

struct Frame { int rows, columns; };
__global__ void flat(float* out, const float* in, Frame frame) {
    const unsigned i = GX;
    if (i >= frame.rows * frame.columns) return;
    const int y = i / frame.columns, x = i % frame.columns;
    out[y * frame.columns + x] = at(in, y, x);
}

__global__ void line(float* out, const float* in, int n) {
    if (GX < n) out[GX] = out[GX] * 3 + at(in, 0, GX);
}

__global__ void interleaved(unsigned char* out, const float* in, int height, int width) {
    const int x = GX, y = GY;
    if (x >= width || y >= height) return;
    for (int c = 0; c < 3; ++c) out[(y * width + x) * 3 + c] = 1 + 17 * at(in, y + c, x);
}

__global__ void pixels(uchar4* out, const float* in, int height, int width) {
    const int x = GX, y = GY;
    if (x < width && y < height) out[y * width + x] = make_uchar4(1 + 17 * at(in, y, x), x + 1, 3 * y + 1, 255);
}

__global__ void members(float4* out, const float* in, int count) {
    if (GX >= count) return;
    out[GX].x = at(in, 0, GX);
    out[GX].z = at(in, 1, GX);
}

__global__ void planar(float* out, const float* in, int height, int width) {
    const int x = GX, y = GY;
    if (x < width && y < height) out[(blockIdx.z * height + y) * width + x] = at(in, y + blockIdx.z, x);
}

__global__ void stride(float* out, const float* in, int n) {
    for (int i = GX; i < n; i += blockDim.x * gridDim.x) out[i] += at(in, 0, i);
}

__global__ void stride2(float* out, const float* in, int height, int width) {
    for (int y = blockIdx.x; y < height; y += gridDim.x) {
        int x = threadIdx.x + 1;
        while (x < width) {
            out[y * width + x] = at(in, y, x);
            x += blockDim.x;
        }
    }
}

// A thread walks down a strip of one channel.
__global__ void strip(float* out, const float* in, int height, int width) {
    if (GX >= width * 3) return;
    for (int y = blockIdx.y * 5; y < min(height, blockIdx.y * 5 + 5); ++y) out[y * width * 3 + GX] = at(in, y, GX);
}

// Each iteration needs the one before it.
__global__ void running(float* out, const float* in, int height, int width) {
    float sum = 0;
    for (int y = 0; y < height && GX < width; ++y) {
        sum += at(in, y, GX);
        out[y * width + GX] = sum;
    }
}

__global__ void tiled(float* out, const float* in, int height, int width) {
    __shared__ float tile[5][8];
    const int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 5 + threadIdx.y;
    float sum = 0;
    for (int pass = 0; pass < 2; ++pass) {
        tile[threadIdx.y][threadIdx.x] = at(in, y + pass, x);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < 5; ++i) sum += tile[i][7 - threadIdx.x] * (threadIdx.y + 1);
        __syncthreads();
    }
    if (x >= width || y >= height) return;
    out[y * width + x] = sum;
}

// A block makes one element.
__global__ void reduced(float* out, const float* in) {
    float sum = at(in, blockIdx.x, threadIdx.x);
    for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0u, sum, lanes);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ void pairs(float* out, const float* in, int n) {
    if (2 * GX < n) out[2 * GX] = at(in, 0, GX);
    if (2 * GX + 1 < n) out[2 * GX + 1] = at(in, 1, GX);
}

// Only `out` is perforated.
__global__ void two(float* out, const float* in, int n, float* exact) {
    if (GX >= n) return;
    const float value = at(in, 2, GX);
    out[GX] = value * value;
    exact[GX] = value;
}

__global__ void point(float* out, const float* in, int height, int width) {
    const int2 p = make_int2(GX, GY);
    if (p.x < width && p.y < height) out[p.y * width + p.x] = at(in, p.y, p.x);
}

__device__ int threadRow() { return GY; }
__global__ void asked(float* out, const float* in, int height, int width) {
    const int x = GX, y = threadRow();
    if (x < width && y < height) out[y * width + x] = at(in, y, x);
}
