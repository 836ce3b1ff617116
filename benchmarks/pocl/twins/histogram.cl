// The twin of sample-kernels/histogram/histogram.cu.

enum { LEVELS = 256 };

kernel void histogram(global unsigned* counts, global const unsigned char* restrict pixels, int size)
{
    local unsigned bins[LEVELS];

    for (int level = (uint)get_local_id(0); level < LEVELS; level += (uint)get_local_size(0))
        bins[level] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = (uint)get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0); i < size; i += (uint)get_num_groups(0) * (uint)get_local_size(0))
        atomic_add(&bins[pixels[i]], 1);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int level = (uint)get_local_id(0); level < LEVELS; level += (uint)get_local_size(0))
        atomic_add(&counts[level], bins[level]);
}
