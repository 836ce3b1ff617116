// For stream.csv, and with LENGTH for l2_stream.csv. `never` is false. It keeps the dynamic shared memory that limits
// the blocks on an SM in use.

#ifdef LENGTH
#define INDEX const int i = (blockIdx.x * blockDim.x + threadIdx.x) % LENGTH
#else
#define INDEX                                            \
    const int i = blockIdx.x * blockDim.x + threadIdx.x; \
    if (i >= n)                                          \
        return
#endif

#define KERNEL(name, statement)                                                                                \
    extern "C" __global__ void name(double* a, const double* __restrict__ b, const double* __restrict__ c,     \
                                    const double* __restrict__ d, int n, int never) {                          \
        extern __shared__ double ballast[];                                                                    \
        INDEX;                                                                                                 \
        if (never)                                                                                             \
            ballast[threadIdx.x] = b[threadIdx.x];                                                             \
        statement;                                                                                             \
        if (never)                                                                                             \
            a[i] = ballast[i];                                                                                 \
    }

KERNEL(init, a[i] = 0.23)
KERNEL(read, const double value = b[i]; if (value == 123.0) a[i] = value)
KERNEL(scale, a[i] = 1.2 * b[i])
KERNEL(triad, a[i] = b[i] * d[i] + c[i])
