// Variables that are stored in a narrower floating-point format. Each write rounds to nearest even, and arithmetic
// stays in the declared type. Written by Leeway; needs no other header.
#ifndef LEEWAY_PRECISION_CUH
#define LEEWAY_PRECISION_CUH

// This code runs only on the device. `__host__` lets it stand in a `__host__ __device__` function.
#ifdef __CUDACC__
#define LEEWAY_INLINE __host__ __device__ __forceinline__
#else
#define LEEWAY_INLINE inline
#endif
#ifdef __CUDA_ARCH__
#define LEEWAY_ON_DEVICE(...) __VA_ARGS__
#else
#define LEEWAY_ON_DEVICE(...)
#endif

namespace leeway {

struct f16_format {
    typedef unsigned short bits_type;
    static LEEWAY_INLINE bits_type pack(float input) {
        bits_type packed = 0;
        LEEWAY_ON_DEVICE(asm("cvt.rn.f16.f32 %0, %1;" : "=h"(packed) : "f"(input)));
        return packed;
    }
    static LEEWAY_INLINE bits_type pack(double input) {
        bits_type packed = 0;
        LEEWAY_ON_DEVICE(asm("cvt.rn.f16.f64 %0, %1;" : "=h"(packed) : "d"(input)));
        return packed;
    }
    static LEEWAY_INLINE float unpack(bits_type packed) {
        float result = 0;
        LEEWAY_ON_DEVICE(asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(packed)));
        return result;
    }
};

struct bf16_format {
    typedef unsigned short bits_type;
    static LEEWAY_INLINE bits_type pack(float input) {
        bits_type packed = 0x7fff;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(packed) : "f"(input));
#elif defined(__CUDA_ARCH__)
        if (input == input)
            packed = (__float_as_uint(input) + 0x7fff + (__float_as_uint(input) >> 16 & 1)) >> 16;
#endif
        return packed;
    }
    // Going through a float that is rounded to odd gives the same as rounding once.
    static LEEWAY_INLINE bits_type pack(double input) {
        float odd = 0;
        LEEWAY_ON_DEVICE(odd = __double2float_rz(input); odd = __uint_as_float(__float_as_uint(odd) | (odd != input)));
        return pack(odd);
    }
    static LEEWAY_INLINE float unpack(bits_type packed) {
        float result = 0;
        LEEWAY_ON_DEVICE(result = __uint_as_float(unsigned(packed) << 16));
        return result;
    }
};

struct f32_format {
    typedef float bits_type;
    static LEEWAY_INLINE float pack(double input) { return float(input); }
    static LEEWAY_INLINE float unpack(float packed) { return packed; }
};

// Makes a `Self` that can `load` and `store` act like a variable of the type `Wide`. Operands go by value, since
// device code may not refer to a constant of the host's.
template <class Self, class Wide>
struct like {
    typedef Wide leeway_wide;
    LEEWAY_INLINE operator Wide() const { return static_cast<const Self&>(*this).load(); }
    template <class Other> LEEWAY_INLINE Self& operator+=(Other other) { return assign(Wide(*this) + other); }
    template <class Other> LEEWAY_INLINE Self& operator-=(Other other) { return assign(Wide(*this) - other); }
    template <class Other> LEEWAY_INLINE Self& operator*=(Other other) { return assign(Wide(*this) * other); }
    template <class Other> LEEWAY_INLINE Self& operator/=(Other other) { return assign(Wide(*this) / other); }
    LEEWAY_INLINE Self& operator++() { return *this += 1; }
    LEEWAY_INLINE Self& operator--() { return *this -= 1; }
    LEEWAY_INLINE Wide operator++(int) { const Wide old = *this; *this += 1; return old; }
    LEEWAY_INLINE Wide operator--(int) { const Wide old = *this; *this -= 1; return old; }
    LEEWAY_INLINE Self& assign(Wide input) { static_cast<Self&>(*this).store(input); return static_cast<Self&>(*this); }
};

// How a value of any type is written to a variable that was declared `Wide`.
template <class Format, class Wide, class Other>
struct packing {
    static LEEWAY_INLINE typename Format::bits_type of(Wide input) { return Format::pack(input); }
};

template <class Format, class Wide>
struct rounded : like<rounded<Format, Wide>, Wide> {
    typename Format::bits_type packed;

    rounded() = default;
    template <class Other> LEEWAY_INLINE rounded(Other other) : packed(packing<Format, Wide, Other>::of(other)) {}
    LEEWAY_INLINE Wide load() const { return Format::unpack(packed); }
    LEEWAY_INLINE void store(Wide input) { packed = Format::pack(input); }
};

// In a template, the instances for other types than float and double stay as they are.
template <class Format, class Wide> struct narrowed { typedef Wide type; };
template <class Format> struct narrowed<Format, float> { typedef rounded<Format, float> type; };
template <class Format> struct narrowed<Format, double> { typedef rounded<Format, double> type; };

template <class Wide> using as_f16 = typename narrowed<f16_format, Wide>::type;
template <class Wide> using as_bf16 = typename narrowed<bf16_format, Wide>::type;
template <class Wide> using as_f32 = typename narrowed<f32_format, Wide>::type;

// The declared type that a type stands in for, or else that type itself.
template <class Type, class = void> struct widened { typedef Type type; };
template <class Type> struct widened<Type, decltype(void(sizeof(typename Type::leeway_wide)))> { typedef typename Type::leeway_wide type; };
template <class Type> using wide_type = typename widened<Type>::type;

// A value in its declared type, for where the type decides something: an overload, a template, `auto` or `?:`.
// In this inner namespace, a function cannot take an unqualified call that was meant for one of yours.
namespace qualified {
template <class Type> LEEWAY_INLINE wide_type<Type> wide(const Type& input) { return input; }
}
using namespace qualified;

} // namespace leeway

#endif
