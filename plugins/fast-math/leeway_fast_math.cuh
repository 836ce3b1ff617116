// The hardware's approximations of division and of maths functions. Written by Leeway; needs no other header.
// They work in float, whatever type they take and give, and count subnormal numbers as zero.
#ifndef LEEWAY_FAST_MATH_CUH
#define LEEWAY_FAST_MATH_CUH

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

#define LEEWAY_INSTRUCTION(name, instruction)                              \
    LEEWAY_INLINE float name(float x) {                                    \
        LEEWAY_ON_DEVICE(asm(instruction " %0, %1;" : "=f"(x) : "f"(x))); \
        return x;                                                          \
    }
LEEWAY_INSTRUCTION(fast_sqrtf, "sqrt.approx.ftz.f32")
LEEWAY_INSTRUCTION(fast_rsqrtf, "rsqrt.approx.ftz.f32")
LEEWAY_INSTRUCTION(fast_exp2f, "ex2.approx.ftz.f32")
LEEWAY_INSTRUCTION(fast_log2f, "lg2.approx.ftz.f32")
LEEWAY_INSTRUCTION(fast_sinf, "sin.approx.ftz.f32")
LEEWAY_INSTRUCTION(fast_cosf, "cos.approx.ftz.f32")
LEEWAY_INSTRUCTION(fast_tanhf, "tanh.approx.f32")
#undef LEEWAY_INSTRUCTION

LEEWAY_INLINE float fast_quotient(float x, float y) {
    LEEWAY_ON_DEVICE(asm("div.approx.ftz.f32 %0, %1, %2;" : "=f"(x) : "f"(x), "f"(y)));
    return x;
}

LEEWAY_INLINE float fast_expf(float x) { return fast_exp2f(x * 1.44269504f); }
LEEWAY_INLINE float fast_exp10f(float x) { return fast_exp2f(x * 3.32192809f); }
LEEWAY_INLINE float fast_logf(float x) { return fast_log2f(x) * 0.693147181f; }
LEEWAY_INLINE float fast_log10f(float x) { return fast_log2f(x) * 0.301029996f; }
LEEWAY_INLINE float fast_tanf(float x) { return fast_quotient(fast_sinf(x), fast_cosf(x)); }
LEEWAY_INLINE float fast_cbrtf(float x) {
    LEEWAY_ON_DEVICE(x = copysignf(fast_exp2f(fast_log2f(fabsf(x)) * (1.0f / 3)), x));
    return x;
}
// Unlike __powf, it takes a negative base with a whole exponent. With a constant exponent, the tests cost nothing.
LEEWAY_INLINE float fast_powf(float x, float y) {
#ifdef __CUDA_ARCH__
    const float size = fast_exp2f(y * fast_log2f(y == truncf(y) ? fabsf(x) : x));
    x = y == 0 ? 1 : fabsf(y - 2 * truncf(y / 2)) == 1 ? copysignf(size, x) : size;
#endif
    return x;
}
template <class Real> LEEWAY_INLINE void fast_sincosf(float x, Real* sine, Real* cosine) {
    *sine = fast_sinf(x);
    *cosine = fast_cosf(x);
}

// The type that the library's overloads would give: float for a float, and double for a double or an integer.
LEEWAY_INLINE float as_real(float x) { return x; }
LEEWAY_INLINE double as_real(double x) { return x; }
template <class Whole, class = decltype(Whole() % 2)> LEEWAY_INLINE double as_real(Whole x) { return x; }

#define LEEWAY_OVERLOADED(name) \
    template <class X> LEEWAY_INLINE auto name(X x) -> decltype(as_real(x)) { return name##f(float(x)); }
LEEWAY_OVERLOADED(fast_sqrt) LEEWAY_OVERLOADED(fast_rsqrt) LEEWAY_OVERLOADED(fast_cbrt)
LEEWAY_OVERLOADED(fast_exp) LEEWAY_OVERLOADED(fast_exp2) LEEWAY_OVERLOADED(fast_exp10)
LEEWAY_OVERLOADED(fast_log) LEEWAY_OVERLOADED(fast_log2) LEEWAY_OVERLOADED(fast_log10)
LEEWAY_OVERLOADED(fast_sin) LEEWAY_OVERLOADED(fast_cos) LEEWAY_OVERLOADED(fast_tan) LEEWAY_OVERLOADED(fast_tanh)
#undef LEEWAY_OVERLOADED
template <class X, class Y> LEEWAY_INLINE auto fast_pow(X x, Y y) -> decltype(as_real(x) * as_real(y)) {
    return fast_powf(float(x), float(y));
}
template <class X, class Real> LEEWAY_INLINE void fast_sincos(X x, Real* sine, Real* cosine) {
    fast_sincosf(float(x), sine, cosine);
}

// `x / leeway::fast(y)` and `x /= leeway::fast(y)` divide approximately, and give the type that they would without it.
template <class Y> struct divisor { Y value; };
template <class Y> LEEWAY_INLINE divisor<Y> fast(Y y) { return {y}; }
template <class Y> LEEWAY_INLINE divisor<Y> fast(divisor<Y> y) { return y; }

template <class X, class Y> LEEWAY_INLINE auto operator/(X x, divisor<Y> y) -> decltype(x / y.value) {
    typedef decltype(x / y.value) Quotient;
    return Quotient(fast_quotient(float(Quotient(x)), float(Quotient(y.value))));
}

// A class has updates of its own.
template <class Place, class = void> struct unless_class { typedef Place type; };
template <class Place> struct unless_class<Place, decltype(void(sizeof(int Place::*)))> {};
template <class Place, class Y> LEEWAY_INLINE typename unless_class<Place>::type& operator/=(Place& x, divisor<Y> y) {
    x = x / y;
    return x;
}

} // namespace leeway

#endif
