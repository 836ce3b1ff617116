// Loads that only the first warps of each block make through L1. Written by Leeway; needs no other header.
#ifndef LEEWAY_BYPASS_CACHE_CUH
#define LEEWAY_BYPASS_CACHE_CUH

#ifdef __CUDACC__
#define LEEWAY_INLINE __host__ __device__ __forceinline__
#else
#define LEEWAY_INLINE inline
#endif

namespace leeway {

#ifdef __CUDA_ARCH__
// Two predicated loads cost less than a branch, and leave ptxas free to start many at once. Where the kernel may also
// write the memory, the compiler is kept from moving or sharing them.
#define LEEWAY_BOTH(suffix, to, from, cached) \
    "{.reg .pred p; setp.ne.u32 p, " cached ", 0; @p ld.global.ca" suffix " " to ", [" from "]; @!p ld.global.cg" suffix " " to ", [" from "];}"
#define LEEWAY_PIECE(bytes, fields, text, ...) \
    template <> struct piece<bytes> { \
        fields; \
        template <bool Written> __device__ __forceinline__ void load(unsigned long long from, unsigned cached) { \
            if (Written) asm volatile(text : __VA_ARGS__ : "l"(from), "r"(cached) : "memory"); \
            else asm(text : __VA_ARGS__ : "l"(from), "r"(cached)); \
        } \
    };
template <int Bytes> struct piece;
LEEWAY_PIECE(1, unsigned short a, LEEWAY_BOTH(".u8", "%0", "%1", "%2"), "=h"(a))
LEEWAY_PIECE(2, unsigned short a, LEEWAY_BOTH(".b16", "%0", "%1", "%2"), "=h"(a))
LEEWAY_PIECE(4, unsigned a, LEEWAY_BOTH(".b32", "%0", "%1", "%2"), "=r"(a))
LEEWAY_PIECE(8, unsigned long long a, LEEWAY_BOTH(".b64", "%0", "%1", "%2"), "=l"(a))
LEEWAY_PIECE(16, unsigned a[4], LEEWAY_BOTH(".v4.b32", "{%0, %1, %2, %3}", "%4", "%5"), "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]))
#undef LEEWAY_PIECE
#undef LEEWAY_BOTH
#endif

template <unsigned Warps, bool Written = false, class Value>
LEEWAY_INLINE Value cached_by(const Value& place) {
#ifdef __CUDA_ARCH__
    if (__isGlobal(&place)) {
        const int bytes = alignof(Value) < 16 ? alignof(Value) : 16;
        const unsigned warp = (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) / 32;
        Value value;
#pragma unroll
        for (int at = 0; at < int(sizeof(Value)); at += bytes) {
            piece<bytes> part;
            part.template load<Written>(__cvta_generic_to_global(&place) + at, warp + 1 <= Warps);
            memcpy(reinterpret_cast<char*>(&value) + at, &part, bytes);
        }
        return value;
    }
#endif
    return place;
}

// For memory that the kernel may write, and in place of __ldg.
template <unsigned Warps, class Value>
LEEWAY_INLINE Value written_cached_by(const Value& place) { return leeway::cached_by<Warps, true>(place); }
template <unsigned Warps, class Value>
LEEWAY_INLINE Value ldg_cached_by(const Value* from) { return leeway::cached_by<Warps>(*from); }

} // namespace leeway

#endif
