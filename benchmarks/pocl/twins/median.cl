// The twin of sample-kernels/median/median.cu.

#define RADIUS 2

enum { SIZE = 2 * RADIUS + 1 };
enum { COUNT = SIZE * SIZE };

void order(int* low, int* high)
{
    const int least = min(*low, *high);
    *high = max(*low, *high);
    *low = least;
}

kernel void median(global unsigned char* restrict dst, global const unsigned char* restrict src, int width, int height)
{
    const int x = (uint)get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0);
    const int y = (uint)get_group_id(1) * (uint)get_local_size(1) + (uint)get_local_id(1);
    if (x >= width || y >= height)
        return;
    int window[COUNT];
#pragma unroll
    for (int dy = 0; dy < SIZE; dy++) {
        const int sy = min(max(y + dy - RADIUS, 0), height - 1);
#pragma unroll
        for (int dx = 0; dx < SIZE; dx++)
            window[dy * SIZE + dx] = src[sy * width + min(max(x + dx - RADIUS, 0), width - 1)];
    }
    enum { LAST = COUNT / 2 + 1 };
#pragma unroll
    for (int first = 0; first < LAST - 1; first++) {
        if (first > 0)
            window[LAST] = window[LAST + first];
#pragma unroll
        for (int i = 1; i <= LAST; i++)
            if (i > first)
                order(&window[first], &window[i]);
#pragma unroll
        for (int i = 1; i < LAST; i++)
            if (i > first)
                order(&window[i], &window[LAST]);
    }
    dst[y * width + x] = window[LAST - 1];
}
