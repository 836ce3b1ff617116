// Barriers that are dropped, always or on some passes. Written by Leeway; needs no other header.
#ifndef LEEWAY_SYNC_CUH
#define LEEWAY_SYNC_CUH
#ifdef __CUDACC__

namespace leeway {

// Makes no instruction. It only keeps the compiler from moving accesses across the place where a barrier was.
__host__ __device__ __forceinline__ void no_sync() {
#ifdef __CUDA_ARCH__
    asm volatile("" ::: "memory");
#endif
}
template <class Group> __host__ __device__ __forceinline__ void no_sync(const Group&) { no_sync(); }

// Waits for the thread's own warp, in place of its block.
template <class Group> __device__ __forceinline__ void warp_sync(const Group&) { __syncwarp(); }

// How often a thread has come to each of a file's barriers. All threads of a block come equally often.
template <int Barriers> struct sync_passes {
    unsigned counts[Barriers];

    // True on passes 0, period, 2 * period, and so on.
    __host__ __device__ __forceinline__ bool every(unsigned period, int barrier) {
        no_sync();
        return counts[barrier]++ % period == 0;
    }
};

} // namespace leeway

#endif
#endif
