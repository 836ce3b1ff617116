// The twin of sample-kernels/softmax/softmax.cu.

enum { THREADS = 256 };
float reduce(bool Sums, local float* partial, float value)
{
    const int t = (uint)get_local_id(0);
    partial[t] = value;
    for (int stride = THREADS / 2; stride >= 32; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < stride)
            partial[t] = Sums ? partial[t] + partial[t + stride] : fmax(partial[t], partial[t + stride]);
    }
    for (int stride = 16; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < stride)
            partial[t] = Sums ? partial[t] + partial[t + stride] : fmax(partial[t], partial[t + stride]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return partial[0];
}

kernel void softmax(global float* restrict out, global const float* restrict in, int columns)
{
    local float maxima[THREADS];
    local float sums[THREADS];
    const int row = (uint)get_group_id(0) * columns;

    float largest = -INFINITY;
    for (int i = (uint)get_local_id(0); i < columns; i += THREADS)
        largest = fmax(largest, in[row + i]);
    largest = reduce(false, maxima, largest);
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = 0.0f;
    for (int i = (uint)get_local_id(0); i < columns; i += THREADS)
        sum += exp(in[row + i] - largest);
    sum = reduce(true, sums, sum);

    for (int i = (uint)get_local_id(0); i < columns; i += THREADS)
        out[row + i] = exp(in[row + i] - largest) / sum;
}
