// The twin of sample-kernels/mandelbrot/mandelbrot.cu.

kernel void escape(global float* restrict shade, int width, int height, float left, float top, float pixel, int limit)
{
    const int x = (uint)get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0);
    const int y = (uint)get_group_id(1) * (uint)get_local_size(1) + (uint)get_local_id(1);
    if (x >= width || y >= height)
        return;

    const float cx = left + x * pixel;
    const float cy = top - y * pixel;
    float zx = 0.0f;
    float zy = 0.0f;
    int steps = 0;
    while (steps < limit && zx * zx + zy * zy < 4.0f) {
        const float next = zx * zx - zy * zy + cx;
        zy = 2.0f * zx * zy + cy;
        zx = next;
        steps++;
    }
    shade[y * width + x] = sqrt((float)steps / limit);
}
