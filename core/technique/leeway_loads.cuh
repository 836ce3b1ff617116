// What the changed loads of a buffer have in common. Written by Leeway; needs no other header.
#ifndef LEEWAY_LOADS_CUH
#define LEEWAY_LOADS_CUH

#ifdef __CUDACC__
#define LEEWAY_INLINE __host__ __device__ __forceinline__
#else
#define LEEWAY_INLINE inline
#endif

namespace leeway {
namespace loads {

// The type that the code sees, where a buffer is stored in another.
template <class Place, class = void> struct seen { typedef Place type; };
template <class Place> struct seen<Place, decltype(void(sizeof(typename Place::leeway_wide)))> { typedef typename Place::leeway_wide type; };

// The numbers of a value: itself, or those of a vector such as float4.
template <class Value, class = void> struct lanes_of { enum { count = 0 }; };
template <class Value> struct lanes_of<Value, decltype(void(sizeof(Value::x)))> { enum { count = sizeof(Value) / sizeof(Value::x) }; };

template <class Value, int Lanes = lanes_of<Value>::count> struct numbers;
#define LEEWAY_NUMBERS(lanes, size, type, ...) \
    template <class Value> struct numbers<Value, lanes> { \
        enum { count = size }; \
        typedef type number; \
        static LEEWAY_INLINE number& at(Value& value, int index) { (void)index; return __VA_ARGS__; } \
    };
LEEWAY_NUMBERS(0, 1, Value, value)
LEEWAY_NUMBERS(1, 1, decltype(Value::x), value.x)
LEEWAY_NUMBERS(2, 2, decltype(Value::x), index == 0 ? value.x : value.y)
LEEWAY_NUMBERS(3, 3, decltype(Value::x), index == 0 ? value.x : index == 1 ? value.y : value.z)
LEEWAY_NUMBERS(4, 4, decltype(Value::x), index == 0 ? value.x : index == 1 ? value.y : index == 2 ? value.z : value.w)
#undef LEEWAY_NUMBERS

LEEWAY_INLINE unsigned thread_in_block() {
#ifdef __CUDA_ARCH__
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
#else
    return 0;
#endif
}

} // namespace loads

// What a kernel tells its helpers of one buffer, through shared memory.
template <int Buffer, class View>
LEEWAY_INLINE View& published() {
#ifdef __CUDA_ARCH__
    __shared__ View view;
#else
    static View view;
#endif
    return view;
}

// All the threads of a block that have not returned must call it. Where the first has, the others stand in for it.
template <int Buffer, class View>
LEEWAY_INLINE void publish(const View& view) {
    const bool first = loads::thread_in_block() == 0;
    if (first)
        published<Buffer, View>() = view;
#ifdef __CUDA_ARCH__
    if (!__syncthreads_or(first)) {
        published<Buffer, View>() = view;
        __syncthreads();
    }
#endif
}

} // namespace leeway

#endif
