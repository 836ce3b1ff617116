// What device code takes from the host's headers, which NVRTC does not have.
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef long long int64_t; // As CCCL declares them under NVRTC.
typedef unsigned long long uint64_t;
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
typedef long ssize_t;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;

#define __linux__ 1
#define __unix__ 1
#define INT64_C(value) value##LL
#define UINT64_C(value) value##ULL
#define UINT32_C(value) value##U
#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LLONG_MIN
#define INT64_MAX LLONG_MAX
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX ULONG_MAX
#define RAND_MAX INT_MAX
#define FLT_MIN 1.17549435082228750797e-38F
#define FLT_MAX 3.40282346638528859812e+38F
#define FLT_EPSILON 1.1920928955078125e-7F
#define FLT_MANT_DIG 24
#define MAXFLOAT FLT_MAX
#define DBL_MANT_DIG 53
#define DBL_MIN 2.22507385850720138309e-308
#define DBL_MAX 1.79769313486231570815e+308
#define DBL_EPSILON 2.22044604925031308085e-16
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define HUGE_VALF INFINITY
#define HUGE_VAL double(INFINITY)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::intptr_t; using ::ptrdiff_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uintptr_t; using ::size_t;
using ::abs; using ::fabs; using ::fmin; using ::fmax; using ::fma; using ::fmod; using ::copysign; using ::hypot;
using ::floor; using ::ceil; using ::round; using ::rint; using ::trunc; using ::isnan; using ::isinf; using ::isfinite;
using ::sqrt; using ::cbrt; using ::pow; using ::exp; using ::exp2; using ::expm1; using ::erf; using ::erfc;
using ::log; using ::log2; using ::log10; using ::log1p; using ::sin; using ::cos; using ::tan; using ::sinh;
using ::cosh; using ::tanh; using ::asin; using ::acos; using ::atan; using ::atan2; using ::printf;
using ::lround; using ::lrint; using ::nearbyint; using ::ldexp; using ::frexp; using ::modf; using ::signbit;

template <class Left, class Right> struct is_same { static constexpr bool value = false; };
template <class Both> struct is_same<Both, Both> { static constexpr bool value = true; };
#if __cplusplus >= 201703L
template <class Left, class Right> constexpr bool is_same_v = is_same<Left, Right>::value;
#endif

template <class Value> constexpr const Value& min(const Value& left, const Value& right) { return right < left ? right : left; }
template <class Value> constexpr const Value& max(const Value& left, const Value& right) { return left < right ? right : left; }

template <class Value> struct numeric_limits;
#define LEEWAY_LIMITS(Value, least, most, bottom, spacing, endless)  \
    template <> struct numeric_limits<Value> {                       \
        static constexpr Value min() { return least; }               \
        static constexpr Value max() { return most; }                \
        static constexpr Value lowest() { return bottom; }           \
        static constexpr Value epsilon() { return spacing; }         \
        static constexpr Value infinity() { return endless; }        \
    }
LEEWAY_LIMITS(float, FLT_MIN, FLT_MAX, -FLT_MAX, FLT_EPSILON, HUGE_VALF);
LEEWAY_LIMITS(double, DBL_MIN, DBL_MAX, -DBL_MAX, DBL_EPSILON, HUGE_VAL);
LEEWAY_LIMITS(unsigned char, 0, UCHAR_MAX, 0, 0, 0);
LEEWAY_LIMITS(short, SHRT_MIN, SHRT_MAX, SHRT_MIN, 0, 0);
LEEWAY_LIMITS(unsigned short, 0, USHRT_MAX, 0, 0, 0);
LEEWAY_LIMITS(long, LONG_MIN, LONG_MAX, LONG_MIN, 0, 0);
LEEWAY_LIMITS(unsigned long, 0, ULONG_MAX, 0, 0, 0);
LEEWAY_LIMITS(int, INT_MIN, INT_MAX, INT_MIN, 0, 0);
LEEWAY_LIMITS(unsigned, 0, UINT_MAX, 0, 0, 0);
LEEWAY_LIMITS(long long, LLONG_MIN, LLONG_MAX, LLONG_MIN, 0, 0);
LEEWAY_LIMITS(unsigned long long, 0, ULLONG_MAX, 0, 0, 0);
} // namespace std
