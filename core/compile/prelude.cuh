// The part of the host's library that device code uses most, which NVRTC does not have. Code that needs more is
// compiled with nvcc. The library's macros and typedefs are not here: the source model says which are needed.

namespace std {
using ::size_t;
using ::ptrdiff_t;
typedef decltype(nullptr) nullptr_t;

template <class Value, Value Constant> struct integral_constant {
    static constexpr Value value = Constant;
    typedef Value value_type;
    typedef integral_constant type;
    constexpr operator Value() const noexcept { return Constant; }
    constexpr Value operator()() const noexcept { return Constant; }
};
template <bool Constant> using bool_constant = integral_constant<bool, Constant>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <bool, class Type = void> struct enable_if {};
template <class Type> struct enable_if<true, Type> { typedef Type type; };
template <bool, class Then, class Else> struct conditional { typedef Else type; };
template <class Then, class Else> struct conditional<true, Then, Else> { typedef Then type; };
template <class Type> struct remove_const { typedef Type type; };
template <class Type> struct remove_const<const Type> { typedef Type type; };
template <class Type> struct remove_volatile { typedef Type type; };
template <class Type> struct remove_volatile<volatile Type> { typedef Type type; };
template <class Type> struct remove_cv : remove_const<typename remove_volatile<Type>::type> {};
template <class Type> struct remove_reference { typedef Type type; };
template <class Type> struct remove_reference<Type&> { typedef Type type; };
template <class Type> struct remove_reference<Type&&> { typedef Type type; };
template <bool Condition, class Type = void> using enable_if_t = typename enable_if<Condition, Type>::type;
template <bool Condition, class Then, class Else> using conditional_t = typename conditional<Condition, Then, Else>::type;
template <class Type> using remove_const_t = typename remove_const<Type>::type;
template <class Type> using remove_cv_t = typename remove_cv<Type>::type;
template <class Type> using remove_reference_t = typename remove_reference<Type>::type;

template <class Left, class Right> struct is_same : false_type {};
template <class Both> struct is_same<Both, Both> : true_type {};
template <class Type, class... List> struct leeway_is_among : false_type {};
template <class Type, class First, class... Rest> struct leeway_is_among<Type, First, Rest...>
    : bool_constant<is_same<remove_cv_t<Type>, First>::value || leeway_is_among<Type, Rest...>::value> {};
template <class Type> struct is_floating_point : leeway_is_among<Type, float, double, long double> {};
template <class Type> struct is_integral
    : leeway_is_among<Type, bool, char, signed char, unsigned char, wchar_t, char16_t, char32_t, short, unsigned short,
                      int, unsigned, long, unsigned long, long long, unsigned long long> {};
template <class Type> struct is_arithmetic : bool_constant<is_integral<Type>::value || is_floating_point<Type>::value> {};
#if __cplusplus >= 201703L
template <class Left, class Right> constexpr bool is_same_v = is_same<Left, Right>::value;
template <class Type> constexpr bool is_floating_point_v = is_floating_point<Type>::value;
template <class Type> constexpr bool is_integral_v = is_integral<Type>::value;
template <class Type> constexpr bool is_arithmetic_v = is_arithmetic<Type>::value;
#endif

template <class Value> constexpr const Value& min(const Value& left, const Value& right) { return right < left ? right : left; }
template <class Value> constexpr const Value& max(const Value& left, const Value& right) { return left < right ? right : left; }
template <class Value> constexpr const Value& clamp(const Value& value, const Value& least, const Value& most) {
    return std::min(std::max(value, least), most);
}

template <class Value> struct numeric_limits;
#define LEEWAY_REAL_LIMITS(Value, Bits, fraction, bias)                                                          \
    template <> struct numeric_limits<Value> {                                                                   \
        static constexpr int digits = fraction + 1;                                                              \
        static constexpr bool is_integer = false, is_signed = true, has_infinity = true;                         \
        static constexpr Value min() { return __builtin_bit_cast(Value, Bits(1) << fraction); }                  \
        static constexpr Value max() { return __builtin_bit_cast(Value, (Bits(2 * bias + 1) << fraction) - 1); } \
        static constexpr Value lowest() { return -max(); }                                                       \
        static constexpr Value epsilon() { return __builtin_bit_cast(Value, Bits(bias - fraction) << fraction); } \
        static constexpr Value infinity() { return __builtin_bit_cast(Value, Bits(2 * bias + 1) << fraction); }  \
        static constexpr Value quiet_NaN() { return __builtin_bit_cast(Value, Bits(4 * bias + 3) << (fraction - 1)); } \
    }
#define LEEWAY_WHOLE_LIMITS(Value)                                                                      \
    template <> struct numeric_limits<Value> {                                                          \
        static constexpr bool is_integer = true, is_signed = static_cast<Value>(-1) < 1, has_infinity = false; \
        static constexpr int digits = 8 * sizeof(Value) - is_signed;                                    \
        static constexpr Value max() { return ~0ULL >> (64 - digits); }                                 \
        static constexpr Value min() { return is_signed ? -max() - 1 : 0; }                             \
        static constexpr Value lowest() { return min(); }                                               \
        static constexpr Value epsilon() { return 0; }                                                  \
        static constexpr Value infinity() { return 0; }                                                 \
    }
LEEWAY_REAL_LIMITS(float, unsigned, 23, 127);
LEEWAY_REAL_LIMITS(double, size_t, 52, 1023);
LEEWAY_WHOLE_LIMITS(signed char);
LEEWAY_WHOLE_LIMITS(unsigned char);
LEEWAY_WHOLE_LIMITS(short);
LEEWAY_WHOLE_LIMITS(unsigned short);
LEEWAY_WHOLE_LIMITS(int);
LEEWAY_WHOLE_LIMITS(unsigned);
LEEWAY_WHOLE_LIMITS(long);
LEEWAY_WHOLE_LIMITS(unsigned long);
LEEWAY_WHOLE_LIMITS(long long);
LEEWAY_WHOLE_LIMITS(unsigned long long);

template <class Value, class Result = double> using leeway_if_whole = enable_if_t<is_integral<Value>::value, Result>;
template <class First, class Second, class Third = First> using leeway_if_mixed =
    enable_if_t<is_arithmetic<First>::value && is_arithmetic<Second>::value && is_arithmetic<Third>::value &&
                !(is_floating_point<First>::value && is_same<First, Second>::value && is_same<First, Third>::value), double>;
using ::abs; using ::printf; using ::memcpy; using ::memset; using ::frexp; using ::modf; using ::remquo;
using ::ldexp; using ::scalbn;
using ::fabsf; using ::sqrtf; using ::expf; using ::logf; using ::powf; using ::sinf; using ::cosf; using ::tanhf;
using ::floorf; using ::ceilf; using ::roundf; using ::fminf; using ::fmaxf; using ::fmaf;
} // namespace std

// C++ works in double if any argument of a maths function is an integer, or if float and double meet. NVRTC lacks
// those overloads: it refuses sqrt(2), and silently takes fmax(x, 0) in float.
#define LEEWAY_UNARY(name, Result)                                                                                \
    template <class Value> std::leeway_if_whole<Value, Result> name(Value value) { return name(double(value)); } \
    namespace std { using ::name; }
#define LEEWAY_BINARY(name)                                                                                \
    template <class Left, class Right> std::leeway_if_mixed<Left, Right> name(Left left, Right right) {    \
        return name(double(left), double(right));                                                          \
    }                                                                                                      \
    namespace std { using ::name; }
LEEWAY_UNARY(fabs, double) LEEWAY_UNARY(sqrt, double) LEEWAY_UNARY(cbrt, double) LEEWAY_UNARY(exp, double)
LEEWAY_UNARY(exp2, double) LEEWAY_UNARY(expm1, double) LEEWAY_UNARY(log, double) LEEWAY_UNARY(log2, double)
LEEWAY_UNARY(log10, double) LEEWAY_UNARY(log1p, double) LEEWAY_UNARY(logb, double) LEEWAY_UNARY(ilogb, int)
LEEWAY_UNARY(sin, double) LEEWAY_UNARY(cos, double) LEEWAY_UNARY(tan, double) LEEWAY_UNARY(asin, double)
LEEWAY_UNARY(acos, double) LEEWAY_UNARY(atan, double) LEEWAY_UNARY(sinh, double) LEEWAY_UNARY(cosh, double)
LEEWAY_UNARY(tanh, double) LEEWAY_UNARY(asinh, double) LEEWAY_UNARY(acosh, double) LEEWAY_UNARY(atanh, double)
LEEWAY_UNARY(erf, double) LEEWAY_UNARY(erfc, double) LEEWAY_UNARY(lgamma, double) LEEWAY_UNARY(tgamma, double)
LEEWAY_UNARY(floor, double) LEEWAY_UNARY(ceil, double) LEEWAY_UNARY(round, double) LEEWAY_UNARY(rint, double)
LEEWAY_UNARY(trunc, double) LEEWAY_UNARY(nearbyint, double) LEEWAY_UNARY(lround, long) LEEWAY_UNARY(lrint, long)
LEEWAY_UNARY(llround, long long) LEEWAY_UNARY(llrint, long long)
LEEWAY_BINARY(atan2) LEEWAY_BINARY(fmod) LEEWAY_BINARY(fmin) LEEWAY_BINARY(fmax) LEEWAY_BINARY(fdim)
LEEWAY_BINARY(hypot) LEEWAY_BINARY(copysign) LEEWAY_BINARY(remainder) LEEWAY_BINARY(nextafter)
template <class Left, class Right, class Addend>
std::leeway_if_mixed<Left, Right, Addend> fma(Left left, Right right, Addend addend) {
    return fma(double(left), double(right), double(addend));
}
namespace std { using ::fma; }
