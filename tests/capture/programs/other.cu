// A second module, with a variable of its own.

__device__ int factor = 1;

__global__ void square(int* values) {
    values[threadIdx.x] *= factor * values[threadIdx.x];
}

void launchOther(int* values) {
    square<<<1, 4>>>(values);
}
