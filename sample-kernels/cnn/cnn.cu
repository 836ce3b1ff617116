// A four-layer convolutional network that labels each 32x32 window of a grey frame, at every fourth pixel.
//
// Maps are [map][y][x], and weights [output map][input map][y][x].

// One thread computes MAPS output maps at one position, so each value that it loads serves them all.
template <int INPUTS, int SIZE, int STRIDE, int MAPS>
__global__ void convolve(float* __restrict__ out, const float* __restrict__ in, const float* __restrict__ weights,
                         const float* __restrict__ bias, int inWidth, int inHeight)
{
    const int width = (inWidth - SIZE) / STRIDE + 1;
    const int height = (inHeight - SIZE) / STRIDE + 1;
    const int position = blockIdx.x * blockDim.x + threadIdx.x;
    const int first = blockIdx.y * MAPS;
    if (position >= width * height)
        return;
    const int corner = position / width * STRIDE * inWidth + position % width * STRIDE;

    float sum[MAPS];
#pragma unroll
    for (int m = 0; m < MAPS; m++)
        sum[m] = bias[first + m];

    for (int input = 0; input < INPUTS; input++) {
#pragma unroll 1
        for (int y = 0; y < SIZE; y++) {
#pragma unroll
            for (int x = 0; x < SIZE; x++) {
                const float value = in[(input * inHeight + y) * inWidth + corner + x];
#pragma unroll
                for (int m = 0; m < MAPS; m++)
                    sum[m] += value * weights[(((first + m) * INPUTS + input) * SIZE + y) * SIZE + x];
            }
        }
    }

#pragma unroll
    for (int m = 0; m < MAPS; m++)
        out[(first + m) * width * height + position] = tanhf(sum[m]);
}

constexpr int FEATURES = 80;
constexpr int CLASSES = 8;

// The 1x1 layer, of which only the index of the largest map is kept.
__global__ void classify(unsigned char* __restrict__ labels, const float* __restrict__ features,
                         const float* __restrict__ weights, int positions)
{
    const int position = blockIdx.x * blockDim.x + threadIdx.x;
    if (position >= positions)
        return;

    float score[CLASSES] = {};
    for (int f = 0; f < FEATURES; f++) {
        const float feature = features[f * positions + position];
#pragma unroll
        for (int c = 0; c < CLASSES; c++)
            score[c] += feature * weights[c * FEATURES + f];
    }

    int label = 0;
    float best = score[0];
#pragma unroll
    for (int c = 1; c < CLASSES; c++) {
        if (score[c] > best) {
            best = score[c];
            label = c;
        }
    }
    labels[position] = label;
}
