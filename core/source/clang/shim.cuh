// What nvcc declares and Clang's CUDA headers do not. Clang only has to parse it.
#pragma clang system_header
#undef __maxnreg__
#define __maxnreg__(count) __attribute__((annotate("maxnreg", count)))
template <typename Value, typename Stored> __device__ void __stcs(Value* to, Stored value);
template <typename Value, typename Stored> __device__ void __stcg(Value* to, Stored value);
template <typename Value, typename Stored> __device__ void __stwb(Value* to, Stored value);
template <typename Value> __device__ Value __ldca(const Value* from);
template <typename Value> __device__ Value __ldlu(const Value* from);
