constexpr int size = 4096;
constexpr int taps = 15;
constexpr int border = taps - 1;
constexpr int inputSize = size + border;
constexpr int patchHeight = BY * TY + border;
constexpr int patchWidth = BX * TX + border;
constexpr int padding = PADS && BX % 32 != 0 ? (32 - (patchWidth - BX)) & 31 : 0;
constexpr bool checks = size % (BX * TX) != 0 || size % (BY * TY) != 0;

__constant__ float filter[taps * taps];

extern "C" __global__ void convolve(float* out, float* in) {
    __shared__ float patch[patchHeight][patchWidth + padding];
    const int x = threadIdx.x, y = threadIdx.y;
    const int left = blockIdx.x * BX * TX, top = blockIdx.y * BY * TY;

#pragma unroll
    for (int row = y; row < patchHeight; row += BY) {
#pragma unroll
        for (int column = x; column < patchWidth; column += BX) {
            if (!checks || (top + row < inputSize && left + column < inputSize)) {
                const float* from = in + (top + row) * inputSize + left + column;
                patch[row][column] = READ_ONLY ? __ldg(from) : *from;
            }
        }
    }
    __syncthreads();

    float sums[TY][TX] = {};
#pragma unroll
    for (int i = 0; i < taps; ++i)
#pragma unroll
        for (int j = 0; j < taps; ++j)
#pragma unroll
            for (int row = 0; row < TY; ++row)
#pragma unroll
                for (int column = 0; column < TX; ++column)
                    sums[row][column] += patch[y + row * BY + i][x + column * BX + j] * filter[i * taps + j];

#pragma unroll
    for (int row = 0; row < TY; ++row) {
#pragma unroll
        for (int column = 0; column < TX; ++column) {
            const int outY = top + y + row * BY, outX = left + x + column * BX;
            if (!checks || (outY < size && outX < size))
                out[outY * size + outX] = sums[row][column];
        }
    }
}
