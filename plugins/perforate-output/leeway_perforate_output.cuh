// Computes only the kept elements of an output, and fills in the others. Written by Leeway; follows
// leeway_perforation.cuh.
#if !defined(LEEWAY_PERFORATE_OUTPUT_CUH) && defined(__CUDACC__)
#define LEEWAY_PERFORATE_OUTPUT_CUH

#define LEEWAY_DEVICE __device__ __forceinline__

namespace leeway {
namespace perforated {

// Fills in the element at (y, x) unless it is kept. `address` takes an offset from that element.
template <method Method, class Pattern, class Address>
LEEWAY_DEVICE void fill(const Pattern& pattern, int y, int x, int y_stride, int x_stride, Address address) {
    if (!pattern.keeps(y, x))
        *address(0) = rebuilt<Method>(pattern, y, x, [&](int row, int column) { return *address((row - y) * y_stride + (column - x) * x_stride); });
}

// Kept elements come in runs of `inner`, one run in Period. This is the index of the one with the number `slot`, counting
// from the run `first`.
template <int Period> LEEWAY_DEVICE int nth_kept(unsigned slot, unsigned inner, int first) {
    return (slot / inner * Period + first) * inner + slot % inner;
}

// The same over `lines` lines of `length` runs each. `first` takes the index at which a line starts. All lines have as
// many slots, so some slots have no element: they give a large negative number.
template <int Period, class First> LEEWAY_DEVICE int nth_kept(unsigned slot, int inner, int length, int lines, First first) {
    const unsigned slots = (length + Period - 1) / Period * inner, line = slot / slots;
    const int start = line * (length * inner), at = nth_kept<Period>(slot - line * slots, inner, first(start));
    return at < length * inner || line >= lines ? start + at : -(1 << 30);
}

// How many steps it is from an element that lies `past` beyond a kept one to the next that is kept.
template <int Period> LEEWAY_DEVICE int gap(int past) { return past == 0 ? 0 : Period - past; }

// For a loop that threads share: moves on from `slot`, `step` at a time, to one that has an element.
template <class Place> LEEWAY_DEVICE int settle(int& slot, int step, Place place) {
    while (place(slot) < 0)
        slot += step;
    return place(slot);
}

// A thread of the grid that the kernel had before it shrank along one axis.
struct old_thread { uint3 thread, block; dim3 grid; bool exists; };

template <int Axis, class Triple> LEEWAY_DEVICE unsigned& along(Triple& triple) { return Axis == 0 ? triple.x : Axis == 1 ? triple.y : triple.z; }

template <int Axis> LEEWAY_DEVICE old_thread in_old_block(int block, int blocks) {
    old_thread old = {threadIdx, blockIdx, gridDim, unsigned(block) < unsigned(blocks)};
    along<Axis>(old.block) = block;
    along<Axis>(old.grid) = blocks;
    return old;
}

template <int Axis> LEEWAY_DEVICE old_thread as_old_thread(int index, int blocks) {
    dim3 size = blockDim;
    old_thread old = in_old_block<Axis>(unsigned(index) / along<Axis>(size), blocks);
    along<Axis>(old.thread) = unsigned(index) - along<Axis>(old.block) * along<Axis>(size);
    old.exists = unsigned(index) < blocks * along<Axis>(size);
    return old;
}

// Calls `copy` with the steps to each place on a line whose nearest kept one is `at`.
template <int Period, class Copy> LEEWAY_DEVICE void for_each_nearest(int at, int length, Copy copy) {
    if (at >= length)
        return;
#pragma unroll 4
    for (int steps = -(Period - 1) / 2; steps < 0; ++steps)
        if (at > 0)
            copy(steps);
#pragma unroll 4
    for (int steps = 1; steps <= Period / 2; ++steps)
        if (at + steps < length)
            copy(steps);
    if (Period > 2 && at + Period >= length)
#pragma unroll 1
        for (int steps = Period / 2 + 1; at + steps < length; ++steps)
            copy(steps);
}

template <class Element> LEEWAY_DEVICE Element blank(Element*) { return Element(); }

// Renumbers a block's threads so that those with a kept element come first, and fill whole warps. All must call it.
LEEWAY_DEVICE uint3 packed(bool kept) {
    __shared__ unsigned counts[32], order[1024];
    const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    const unsigned self = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, warp = self / 32, lane = self % 32;
    const unsigned votes = __ballot_sync(threads - warp * 32 < 32 ? (1u << threads % 32) - 1 : ~0u, kept);
    if (lane == 0)
        counts[warp] = __popc(votes);
    __syncthreads();
    unsigned before = __popc(votes & ((1u << lane) - 1));
#pragma unroll 1
    for (unsigned other = 0; other < warp; ++other)
        before += counts[other];
    order[kept ? before : threads - 1 - (self - before)] = threadIdx.x | threadIdx.y << 10 | threadIdx.z << 20;
    __syncthreads();
    return make_uint3(order[self] & 1023, order[self] >> 10 & 1023, order[self] >> 20);
}

} // namespace perforated
} // namespace leeway

#undef LEEWAY_DEVICE

#endif
