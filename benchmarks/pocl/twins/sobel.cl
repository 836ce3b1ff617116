// The twin of sample-kernels/sobel/sobel.cu.

kernel void sobel(global float* restrict dst, global const float* restrict src, int width, int height)
{
    const int x = (uint)get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0);
    const int y = (uint)get_group_id(1) * (uint)get_local_size(1) + (uint)get_local_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;

    global const float* above = src + (y - 1) * width + x;
    global const float* level = src + y * width + x;
    global const float* below = src + (y + 1) * width + x;
    const float across = (above[1] - above[-1]) + 2.0f * (level[1] - level[-1]) + (below[1] - below[-1]);
    const float down = (below[-1] - above[-1]) + 2.0f * (below[0] - above[0]) + (below[1] - above[1]);
    dst[y * width + x] = sqrt(across * across + down * down);
}
