// This comes after all headers, so that its macros reach only the user's code.

// NVRTC has overloads of these that the host's library has not: a pow(float, int) in float, and tests that give an int.
// Nothing outranks an exact match, so the user's calls go to functions of another name.
__forceinline__ float leeway_pow(float base, float exponent) { return pow(base, exponent); }
__forceinline__ double leeway_pow(double base, double exponent) { return pow(base, exponent); }
LEEWAY_BINARY(leeway_pow)
#define LEEWAY_TEST(name)                                                         \
    __forceinline__ bool leeway_##name(float value) { return name(value); }       \
    __forceinline__ bool leeway_##name(double value) { return name(value); }      \
    LEEWAY_UNARY(leeway_##name, bool)
LEEWAY_TEST(isnan) LEEWAY_TEST(isinf) LEEWAY_TEST(isfinite) LEEWAY_TEST(signbit)
#define pow leeway_pow
#define isnan leeway_isnan
#define isinf leeway_isinf
#define isfinite leeway_isfinite
#define signbit leeway_signbit

// What the host's macros expand to.
#define __builtin_inff() __builtin_bit_cast(float, 0x7f800000)
#define __builtin_inf() __builtin_bit_cast(double, 0x7ffULL << 52)
#define __builtin_huge_valf() __builtin_inff()
#define __builtin_huge_val() __builtin_inf()
#define __builtin_nanf(tag) __builtin_bit_cast(float, 0x7fc00000)
#define __builtin_nan(tag) __builtin_bit_cast(double, 0xfffULL << 51)
#define __builtin_offsetof(Type, member) ((size_t)__INTADDR__(&((Type*)0)->member))
