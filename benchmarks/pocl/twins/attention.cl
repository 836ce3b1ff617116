// The twin of sample-kernels/attention/attention.cu.

enum { DIM = 32 };
enum { BLOCK = 128 };
enum { TILE = 16 };

kernel void attend(global float* restrict out, global const float* restrict queries, global const float* restrict keys,
                       global const float* restrict values, int queryCount, int keyCount)
{
    local float keyTile[TILE][DIM];
    local float valueTile[TILE][DIM];
    const int row = min((int)((uint)get_group_id(0) * BLOCK + (uint)get_local_id(0)), queryCount - 1);

    float query[DIM];
    float sum[DIM];
#pragma unroll
    for (int d = 0; d < DIM; d++) {
        query[d] = queries[row * DIM + d] * rsqrt((float)DIM);
        sum[d] = 0.0f;
    }
    float highest = -1e30f;
    float total = 0.0f;

    for (int start = 0; start < keyCount; start += TILE) {
        const int count = min(TILE, keyCount - start);
        for (int i = (uint)get_local_id(0); i < count * DIM; i += BLOCK) {
            keyTile[i / DIM][i % DIM] = keys[start * DIM + i];
            valueTile[i / DIM][i % DIM] = values[start * DIM + i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int j = 0; j < count; j++) {
            float score = 0.0f;
#pragma unroll
            for (int d = 0; d < DIM; d++)
                score += query[d] * keyTile[j][d];
            const float raised = fmax(highest, score);
            const float fade = native_exp(highest - raised);
            const float weight = native_exp(score - raised);
            highest = raised;
            total = total * fade + weight;
#pragma unroll
            for (int d = 0; d < DIM; d++)
                sum[d] = sum[d] * fade + weight * valueTile[j][d];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if ((uint)get_group_id(0) * BLOCK + (uint)get_local_id(0) < queryCount) {
#pragma unroll
        for (int d = 0; d < DIM; d++)
            out[row * DIM + d] = sum[d] / total;
    }
}
