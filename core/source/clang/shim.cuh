// Makes what Clang has declared before the user's first line agree with what nvcc has. Clang only has to parse it.
#pragma clang system_header

// Clang's CUDA headers read cuda.h and a part of cuRAND, which define THREAD_NUM, uint64_t and much else that nvcc
// does not. The command line kept them out with these macros. CUDA_VERSION stays, for CCCL, but not for the user.
#undef __cuda_cuda_h__
#undef CURAND_MTGP32_KERNEL_H
#undef cuuint32_t

#include <assert.h>
#include <ctype.h>
#include <new>
#include <stdio.h>
#include <time.h>

#ifdef LEEWAY_LENIENT // A header that is missing may have been the one to bring these in.
#include <cstdint>
#endif

// Clang ignores this attribute in CUDA, and would take the variable for the host's.
#undef __managed__
#define __managed__ __device__

#undef __maxnreg__
#define __maxnreg__(count) __attribute__((annotate("maxnreg", count)))
template <typename Value, typename Stored> __device__ void __stcs(Value* to, Stored value);
template <typename Value, typename Stored> __device__ void __stcg(Value* to, Stored value);
template <typename Value, typename Stored> __device__ void __stwb(Value* to, Stored value);
template <typename Value> __device__ Value __ldca(const Value* from);
template <typename Value> __device__ Value __ldlu(const Value* from);

// Clang's own is float. The attribute makes this one the better match.
__device__ double pow(float base, int exponent) __attribute__((enable_if(true, "")));
namespace std {
using ::pow;
}
