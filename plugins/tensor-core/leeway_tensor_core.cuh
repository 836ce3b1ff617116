// A matrix product on tensor cores, for a kernel that gave each element to one thread. Written by Leeway; needs no
// other header, and a card of sm_75 or later (sm_80 for bf16 and tf32).
//
// A block of four warps computes a tile of 64 by 64 elements. The kernel's own code still finds each operand and finishes
// each element: it is given the `blockIdx` and `threadIdx` of the thread that it stands for.
//
// The launch says which threads the old one had. Its grid is theirs in whole tiles, and where the last tiles reach past
// them, `blockDim.x - 128` is the excess in x, and `gridDim.z - 1` that in y.
#ifndef LEEWAY_TENSOR_CORE_CUH
#define LEEWAY_TENSOR_CORE_CUH
#ifdef __CUDACC__

#define LEEWAY_4(kind, x) kind(x[0]), kind(x[1]), kind(x[2]), kind(x[3])
#define LEEWAY_8(kind, x) LEEWAY_4(kind, x), kind(x[4]), kind(x[5]), kind(x[6]), kind(x[7])
#define LEEWAY_FIRST_4 "{%0, %1, %2, %3}"
#define LEEWAY_FIRST_8 "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define LEEWAY_DEVICE static __device__ __forceinline__

namespace leeway {
namespace tensor {

constexpr int tile = 64;
constexpr int threads = 128;
constexpr int step = 32; // So many terms of each sum are in shared memory at a time.
constexpr long long unbounded = 1LL << 32;

// Each format loads a 16 by `terms` fragment of A or B, whose lines are `stride` elements apart.
struct f16 {
    typedef unsigned short element;
    enum { terms = 16, registers = 8 };
    LEEWAY_DEVICE element round(float value) {
        element bits;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
        return bits;
    }
    LEEWAY_DEVICE void load_a(unsigned* x, unsigned from, int stride) {
        asm volatile("wmma.load.a.sync.aligned.row.m16n16k16.shared.f16 " LEEWAY_FIRST_8 ", [%8], %9;"
                     : LEEWAY_8("=r", x) : "r"(from), "r"(stride) : "memory");
    }
    LEEWAY_DEVICE void load_b(unsigned* x, unsigned from, int stride) {
        asm volatile("wmma.load.b.sync.aligned.col.m16n16k16.shared.f16 " LEEWAY_FIRST_8 ", [%8], %9;"
                     : LEEWAY_8("=r", x) : "r"(from), "r"(stride) : "memory");
    }
    LEEWAY_DEVICE void multiply(float* sum, const unsigned* a, const unsigned* b) {
        asm volatile("wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32 " LEEWAY_FIRST_8 ", "
                     "{%8, %9, %10, %11, %12, %13, %14, %15}, {%16, %17, %18, %19, %20, %21, %22, %23}, " LEEWAY_FIRST_8 ";"
                     : LEEWAY_8("+f", sum) : LEEWAY_8("r", a), LEEWAY_8("r", b));
    }
    LEEWAY_DEVICE void multiply(unsigned* sum, const unsigned* a, const unsigned* b) {
        asm volatile("wmma.mma.sync.aligned.row.col.m16n16k16.f16.f16 " LEEWAY_FIRST_4 ", "
                     "{%4, %5, %6, %7, %8, %9, %10, %11}, {%12, %13, %14, %15, %16, %17, %18, %19}, " LEEWAY_FIRST_4 ";"
                     : LEEWAY_4("+r", sum) : LEEWAY_8("r", a), LEEWAY_8("r", b));
    }
};

#define LEEWAY_FORMAT(type, bits_type, kind, count, rounding, shape)                                                   \
    struct type {                                                                                                      \
        typedef bits_type element;                                                                                     \
        enum { terms = count, registers = 4 };                                                                         \
        LEEWAY_DEVICE element round(float value) {                                                                     \
            element bits;                                                                                              \
            asm("cvt." rounding "." #type ".f32 %0, %1;" : kind(bits) : "f"(value));                                   \
            return bits;                                                                                               \
        }                                                                                                              \
        LEEWAY_DEVICE void load_a(unsigned* x, unsigned from, int stride) {                                            \
            asm volatile("wmma.load.a.sync.aligned.row." shape ".shared." #type " " LEEWAY_FIRST_4 ", [%4], %5;"       \
                         : LEEWAY_4("=r", x) : "r"(from), "r"(stride) : "memory");                                     \
        }                                                                                                              \
        LEEWAY_DEVICE void load_b(unsigned* x, unsigned from, int stride) {                                            \
            asm volatile("wmma.load.b.sync.aligned.col." shape ".shared." #type " " LEEWAY_FIRST_4 ", [%4], %5;"       \
                         : LEEWAY_4("=r", x) : "r"(from), "r"(stride) : "memory");                                     \
        }                                                                                                              \
        LEEWAY_DEVICE void multiply(float* sum, const unsigned* a, const unsigned* b) {                                \
            asm volatile("wmma.mma.sync.aligned.row.col." shape ".f32." #type "." #type ".f32 " LEEWAY_FIRST_8 ", "    \
                         "{%8, %9, %10, %11}, {%12, %13, %14, %15}, " LEEWAY_FIRST_8 ";"                               \
                         : LEEWAY_8("+f", sum) : LEEWAY_4("r", a), LEEWAY_4("r", b));                                  \
        }                                                                                                              \
    };
LEEWAY_FORMAT(bf16, unsigned short, "=h", 16, "rn", "m16n16k16")
LEEWAY_FORMAT(tf32, unsigned, "=r", 8, "rna", "m16n16k8")

// The sums of a 16 by 16 fragment.
template <int Terms>
struct f32_sums {
    typedef float element;
    float x[8];
    LEEWAY_DEVICE float widen(element sum) { return sum; }
    __device__ __forceinline__ void store(unsigned to, int stride) const {
        asm volatile("wmma.store.d.sync.aligned.row.m16n16k%10.shared.f32 [%8], " LEEWAY_FIRST_8 ", %9;"
                     : : LEEWAY_8("f", x), "r"(to), "r"(stride), "n"(Terms) : "memory");
    }
};

template <int Terms>
struct f16_sums {
    typedef unsigned short element;
    unsigned x[4];
    LEEWAY_DEVICE float widen(element sum) {
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(sum));
        return value;
    }
    __device__ __forceinline__ void store(unsigned to, int stride) const {
        asm volatile("wmma.store.d.sync.aligned.row.m16n16k16.shared.f16 [%4], " LEEWAY_FIRST_4 ", %5;"
                     : : LEEWAY_4("r", x), "r"(to), "r"(stride) : "memory");
    }
};

LEEWAY_DEVICE long long least(long long a, long long b) {
    return a < b ? a : b;
}

LEEWAY_DEVICE unsigned shared_address(const void* pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// One step of an operand: a line of terms for each row, or each column, of the tile. The padding spreads the lines over
// the banks.
template <typename Format>
struct staged {
    enum { chunk = 16 / sizeof(typename Format::element), stride = step + chunk };
    struct alignas(16) chunk_type {
        typename Format::element x[chunk];
    };
    chunk_type lines[tile][stride / chunk];
};

// Which of an operand's indices is the one that counts consecutive elements in memory.
enum along { along_k, along_line };

// A thread's share of one step of an operand, on its way from global to shared memory. A warp reads neighbours.
template <along Along>
struct share {
    enum { count = tile * step / threads };
    float values[count];

    LEEWAY_DEVICE int line(int i) { return Along == along_k ? threadIdx.x / step * count + i : threadIdx.x % tile; }
    LEEWAY_DEVICE int term(int i) { return Along == along_k ? threadIdx.x % step : threadIdx.x / tile * count + i; }

    // What lies outside the operand is zero.
    template <typename Read>
    __device__ __forceinline__ void fetch(Read read, int lines, int k, int terms) {
        if (lines >= tile && terms >= step) {
#pragma unroll
            for (int i = 0; i < count; ++i)
                values[i] = read(line(i), k + term(i));
        } else {
#pragma unroll
            for (int i = 0; i < count; ++i)
                values[i] = line(i) < lines && term(i) < terms ? read(line(i), k + term(i)) : 0.0f;
        }
    }

    template <typename Format>
    __device__ __forceinline__ void stage(staged<Format>& to) const {
        const int chunk = staged<Format>::chunk;
#pragma unroll
        for (int first = 0; first < count; first += chunk) {
            typename staged<Format>::chunk_type rounded;
#pragma unroll
            for (int i = 0; i < chunk; ++i) {
                rounded.x[i] = Format::round(values[first + i]);
                if (Along == along_k)
                    to.lines[line(first + i)][term(0) / chunk].x[term(0) % chunk] = rounded.x[i];
            }
            if (Along == along_line)
                to.lines[line(0)][term(first) / chunk] = rounded;
        }
    }
};

// Each warp has a quarter of the tile, as four fragments.
template <typename Format, typename Sums>
LEEWAY_DEVICE void add_step(Sums (&sums)[2][2], const staged<Format>& left, const staged<Format>& right, int row, int column) {
#pragma unroll
    for (int k = 0; k < step; k += Format::terms) {
        unsigned a[2][Format::registers], b[2][Format::registers];
#pragma unroll
        for (int i = 0; i < 2; ++i) {
            Format::load_a(a[i], shared_address(&left.lines[row + 16 * i][k / left.chunk]), left.stride);
            Format::load_b(b[i], shared_address(&right.lines[column + 16 * i][k / right.chunk]), right.stride);
        }
#pragma unroll
        for (int i = 0; i < 4; ++i)
            Format::multiply(sums[i / 2][i % 2].x, a[i / 2], b[i % 2]);
    }
}

// Which axis of the old launch ran along the rows of the result.
enum columns { columns_by_x, columns_by_y };

// `left` and `right` give term k of a thread's row and of its column. `finish` is given its sum of their products for
// k from `first` up to `end`, if the thread's indices are below `x_bound` and `y_bound`.
template <typename Format, template <int> class SumsOf, columns Columns, along LeftAlong, along RightAlong,
          typename Left, typename Right, typename Finish>
LEEWAY_DEVICE void product(long long x_bound, long long y_bound, int first, int end, Left left, Right right, Finish finish) {
    typedef SumsOf<Format::terms> sums_type;
    __shared__ __align__(32) union {
        staged<Format> operands[2];
        typename sums_type::element sums[tile][tile + 8];
    } memory;

    const int x = blockIdx.x * tile, y = blockIdx.y * tile;
    const int width = least(x_bound, gridDim.x * tile - (blockDim.x - threads)) - x;
    const int height = least(y_bound, gridDim.y * tile - (gridDim.z - 1)) - y;
    if (threadIdx.x >= threads || blockIdx.z > 0 || width <= 0 || height <= 0)
        return;
    const int rows = Columns == columns_by_x ? height : width, columns = Columns == columns_by_x ? width : height;
    const uint3 origin = {0, 0, 0};
    const auto thread_at = [=](int row, int column) {
        return Columns == columns_by_x ? make_uint3(x + column, y + row, 0) : make_uint3(x + row, y + column, 0);
    };
    const auto read_left = [&](int row, int k) { return left(origin, thread_at(row, 0), k); };
    const auto read_right = [&](int column, int k) { return right(origin, thread_at(0, column), k); };

    const int row = threadIdx.x / 64 * 32, column = threadIdx.x / 32 % 2 * 32;
    sums_type sums[2][2] = {};
    share<LeftAlong> next_left;
    share<RightAlong> next_right;
    next_left.fetch(read_left, rows, first, end - first);
    next_right.fetch(read_right, columns, first, end - first);
#pragma unroll 1
    for (int k = first + step; k - step < end; k += step) {
        next_left.stage(memory.operands[0]);
        next_right.stage(memory.operands[1]);
        __syncthreads();
        // The next step's loads are in flight while this one is multiplied.
        if (k < end) {
            next_left.fetch(read_left, rows, k, end - k);
            next_right.fetch(read_right, columns, k, end - k);
        }
        add_step(sums, memory.operands[0], memory.operands[1], row, column);
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < 4; ++i)
        sums[i / 2][i % 2].store(shared_address(&memory.sums[row + i / 2 * 16][column + i % 2 * 16]), tile + 8);
    __syncthreads();
    const int own = threadIdx.x % tile;
#pragma unroll 4
    for (int i = threadIdx.x / tile; i < min(rows, tile) && own < columns; i += threads / tile)
        finish(origin, thread_at(i, own), sums_type::widen(memory.sums[i][own]));
}

} // namespace tensor
} // namespace leeway

#undef LEEWAY_4
#undef LEEWAY_8
#undef LEEWAY_FIRST_4
#undef LEEWAY_FIRST_8
#undef LEEWAY_DEVICE
#undef LEEWAY_FORMAT
#endif
#endif
