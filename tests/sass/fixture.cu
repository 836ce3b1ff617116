// fixture.sass is this file after `nvcc -cubin -lineinfo -arch=sm_86` and `nvdisasm -c -hex -gp`,
// with the slow path of the division cut down to its return.
extern "C" __global__ void k(float* out, const float* in, int n) {
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i < n; i++)
        sum += in[i];
    out[threadIdx.x] = 3 / sum;
}
