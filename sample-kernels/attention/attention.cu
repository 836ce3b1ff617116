// Scaled dot-product attention for one head, with a running softmax.
//
// A thread owns one query. It keeps that and its weighted sum of values in registers,
// while the block passes the keys and values through shared memory.

constexpr int DIM = 32;
constexpr int BLOCK = 128;
constexpr int TILE = 16;

__global__ void attend(float* __restrict__ out, const float* __restrict__ queries, const float* __restrict__ keys,
                       const float* __restrict__ values, int queryCount, int keyCount)
{
    __shared__ float keyTile[TILE][DIM];
    __shared__ float valueTile[TILE][DIM];
    const int row = min(int(blockIdx.x * BLOCK + threadIdx.x), queryCount - 1);

    float query[DIM];
    float sum[DIM];
#pragma unroll
    for (int d = 0; d < DIM; d++) {
        query[d] = queries[row * DIM + d] * rsqrtf(DIM);
        sum[d] = 0.0f;
    }
    float highest = -1e30f;
    float total = 0.0f;

    for (int start = 0; start < keyCount; start += TILE) {
        const int count = min(TILE, keyCount - start);
        for (int i = threadIdx.x; i < count * DIM; i += BLOCK) {
            keyTile[i / DIM][i % DIM] = keys[start * DIM + i];
            valueTile[i / DIM][i % DIM] = values[start * DIM + i];
        }
        __syncthreads();

        for (int j = 0; j < count; j++) {
            float score = 0.0f;
#pragma unroll
            for (int d = 0; d < DIM; d++)
                score += query[d] * keyTile[j][d];
            const float raised = fmaxf(highest, score);
            const float fade = __expf(highest - raised);
            const float weight = __expf(score - raised);
            highest = raised;
            total = total * fade + weight;
#pragma unroll
            for (int d = 0; d < DIM; d++)
                sum[d] = sum[d] * fade + weight * valueTile[j][d];
        }
        __syncthreads();
    }

    if (blockIdx.x * BLOCK + threadIdx.x < queryCount) {
#pragma unroll
        for (int d = 0; d < DIM; d++)
            out[row * DIM + d] = sum[d] / total;
    }
}
