// The kernels of `leeway calibrate`. All take the same parameters, and write a result that depends on all their work,
// so that the compiler can remove none of it. What is timed is in PTX, so that it is the instruction that was meant.

#define BENCHMARK(name) extern "C" __global__ void name(unsigned* out, uint4* data, unsigned count, unsigned mask, unsigned stride)

constexpr unsigned lineBytes = 128;
constexpr unsigned rowWords = 128;
constexpr unsigned sharedVectors = 1024;

__device__ unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

BENCHMARK(nothing) {}

// Latency: one thread follows a ring of pointers for `count` steps, a multiple of 32, and says where it ended.

BENCHMARK(linkRing) {
    char* ring = reinterpret_cast<char*>(data);
    if (thread() < count)
        *reinterpret_cast<char**>(ring + size_t{thread()} * lineBytes) = ring + size_t{(thread() + 1) % count} * lineBytes;
}

template <bool throughL1>
__device__ void chase(unsigned* out, uint4* data, unsigned count) {
    unsigned long long at = reinterpret_cast<unsigned long long>(data);
#pragma unroll 1
    for (unsigned step = 0; step < count; step += 32) {
#pragma unroll
        for (int i = 0; i < 32; i++) {
            if (throughL1)
                asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(at));
            else
                asm volatile("ld.global.cg.u64 %0, [%0];" : "+l"(at));
        }
    }
    *out = (at - reinterpret_cast<unsigned long long>(data)) / lineBytes;
}

BENCHMARK(chaseL1) { chase<true>(out, data, count); }
BENCHMARK(chaseL2) { chase<false>(out, data, count); }

BENCHMARK(chaseShared) {
    constexpr unsigned links = 61;
    __shared__ unsigned ring[links];
    const unsigned start = __cvta_generic_to_shared(ring);
    for (unsigned i = 0; i < links; i++)
        ring[i] = start + (i + 1) % links * 4;
    unsigned at = start;
#pragma unroll 1
    for (unsigned step = 0; step < count; step += 32) {
#pragma unroll
        for (int i = 0; i < 32; i++)
            asm volatile("ld.shared.u32 %0, [%0];" : "+r"(at) : : "memory");
    }
    *out = (at - start) / 4;
}

// Bandwidth: each thread reads `count` vectors, a multiple of 8, that lie `stride` apart in a window of `mask` + 1.

template <typename Load>
__device__ void read(unsigned* out, unsigned count, unsigned mask, unsigned stride, Load load) {
    unsigned at = thread();
    unsigned sum = 0;
#pragma unroll 1
    for (unsigned round = 0; round < count; round += 8) {
        uint4 loaded[8];
#pragma unroll
        for (int i = 0; i < 8; i++, at += stride)
            loaded[i] = load(at & mask);
#pragma unroll
        for (int i = 0; i < 8; i++)
            sum += loaded[i].x + loaded[i].y + loaded[i].z + loaded[i].w;
    }
    out[thread()] = sum;
}

BENCHMARK(readShared) {
    __shared__ uint4 copy[sharedVectors];
    for (unsigned i = threadIdx.x; i < sharedVectors; i += blockDim.x)
        copy[i] = data[i];
    __syncthreads();
    read(out, count, mask, stride, [](unsigned i) { return copy[i]; });
}

// L1's limit is on addresses rather than bytes, so these are `count` single words, a multiple of 32, from 32 rows.
BENCHMARK(readL1) {
    const unsigned* words = reinterpret_cast<const unsigned*>(data);
    unsigned at = thread();
    unsigned sum = 0;
#pragma unroll 1
    for (unsigned round = 0; round < count; round += 32, at += stride) {
        const unsigned* column = words + (at & mask);
#pragma unroll
        for (int i = 0; i < 32; i++) {
            unsigned word;
            asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(word) : "l"(column + i * rowWords));
            sum += word;
        }
    }
    out[thread()] = sum;
}

BENCHMARK(readL2) {
    read(out, count, mask, stride, [data](unsigned i) {
        uint4 v;
        asm volatile("ld.global.cg.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(data + i));
        return v;
    });
}

// The pipes: each thread makes `count` steps, a multiple of 256, in eight chains that hide each other's latency.
// A step gets two other chains' values: their first ones, or else their latest.

template <typename T, bool first = false, typename Start, typename Step>
__device__ void compute(unsigned* out, unsigned count, Start start, Step step) {
    T x[8], starts[8];
#pragma unroll
    for (unsigned i = 0; i < 8; i++)
        x[i] = starts[i] = start(thread() * 8 + i);
#pragma unroll 1
    for (unsigned done = 0; done < count; done += 256) {
#pragma unroll
        for (int i = 0; i < 256; i++)
            step(x[i % 8], (first ? starts : x)[(i + 1) % 8], (first ? starts : x)[(i + 3) % 8]);
    }
    unsigned sum = 0;
#pragma unroll
    for (int i = 0; i < 8; i++) {
        unsigned bits;
        memcpy(&bits, &x[i], sizeof bits);
        sum += bits;
    }
    out[thread()] = sum;
}

__device__ float fraction(unsigned i) { return (i % 1024 + 1) / 1024.0f; }
__device__ unsigned scrambled(unsigned i) { return i * 2654435761u + 1; }

// For its energy: on three registers, whose bits keep changing. Reading them may hold it below the pipe's rate.
BENCHMARK(accumulate) {
    compute<float, true>(out, count, [](unsigned i) { return scrambled(i) / 4294967296.0f; },
        [](float& x, float a, float b) { asm volatile("fma.rn.f32 %0, %1, %2, %0;" : "+f"(x) : "f"(a), "f"(b)); });
}

// x * x - 1.9 wanders between -2 and 2 for ever.
BENCHMARK(fp32) {
    compute<float>(out, count, fraction, [](float& x, float, float) { asm volatile("fma.rn.f32 %0, %0, %0, %1;" : "+f"(x) : "f"(-1.9f)); });
}

BENCHMARK(fp64) {
    compute<double>(out, count, fraction, [](double& x, double, double) { asm volatile("fma.rn.f64 %0, %0, %0, %1;" : "+d"(x) : "d"(-1.9)); });
}

BENCHMARK(fp16) {
    // Pairs of halves: from 0.5 to 1 to start with, and -1.9 to add.
    compute<unsigned>(out, count, [](unsigned i) { return 0x38003800u + i % 1024 * 0x10001u; },
        [](unsigned& x, unsigned, unsigned) { asm volatile("fma.rn.f16x2 %0, %0, %0, %1;" : "+r"(x) : "r"(0xbf9abf9au)); });
}

BENCHMARK(multiply) {
    compute<unsigned>(out, count, scrambled, [](unsigned& x, unsigned a, unsigned b) { asm volatile("mad.lo.u32 %0, %1, %2, %0;" : "+r"(x) : "r"(a), "r"(b)); });
}

// Not additions, which ptxas would join in threes or send to the multiplier. This is x ^ (a | b).
BENCHMARK(logic) {
    compute<unsigned>(out, count, scrambled, [](unsigned& x, unsigned a, unsigned b) { asm volatile("lop3.b32 %0, %0, %1, %2, 0x1e;" : "+r"(x) : "r"(a), "r"(b)); });
}

BENCHMARK(special) {
    compute<float>(out, count, fraction, [](float& x, float, float) { asm volatile("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x)); });
}

// The double's high word is the next float. Converting it back could be folded away.
BENCHMARK(convert) {
    compute<float>(out, count, fraction, [](float& x, float, float) {
        double wide;
        asm volatile("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(x));
        x = __int_as_float(__double2hiint(wide));
    });
}
