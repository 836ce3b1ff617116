// The Mandelbrot set, by escape time. Near its edge, neighbouring threads leave the loop at very different times.

__global__ void escape(float* __restrict__ shade, int width, int height, float left, float top, float pixel, int limit)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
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
    shade[y * width + x] = sqrtf((float)steps / limit);
}
