// Elements of buffers that are stored in a narrower type. Each write rounds to nearest even, and arithmetic stays in
// the declared type. Written by Leeway; needs no other header.
#ifndef LEEWAY_STORAGE_CUH
#define LEEWAY_STORAGE_CUH

#ifdef __CUDACC__
#define LEEWAY_INLINE __host__ __device__ __forceinline__
#else
#include <math.h>
#define LEEWAY_INLINE inline
#endif

namespace leeway {

// The narrow numbers of the other headers.
template <class Format, class Wide> struct rounded;
template <class Format> struct narrow;
template <class Format> struct product;

namespace storage {

#ifdef __CUDA_ARCH__
LEEWAY_INLINE unsigned bits_of(float input) { return __float_as_uint(input); }
LEEWAY_INLINE float float_of(unsigned input) { return __uint_as_float(input); }
// These products are never fused with a later sum.
LEEWAY_INLINE float times(float left, float right) { return __fmul_rn(left, right); }
LEEWAY_INLINE double times(double left, double right) { return __dmul_rn(left, right); }
LEEWAY_INLINE int nearest(float input) { return __float2int_rn(input); }
LEEWAY_INLINE int nearest(double input) { return input == input ? __double2int_rn(input) : 0; }
#else
union word { float real; unsigned whole; };
LEEWAY_INLINE unsigned bits_of(float input) { word both; both.real = input; return both.whole; }
LEEWAY_INLINE float float_of(unsigned input) { word both; both.whole = input; return both.real; }
template <class Number> LEEWAY_INLINE Number times(Number left, Number right) { return left * right; }
LEEWAY_INLINE int nearest(double input) { return input == input ? int(rint(fmin(fmax(input, -1e9), 1e9))) : 0; }
#endif

// Going through a float that is rounded to odd gives the same as rounding once.
LEEWAY_INLINE float single(float input) { return input; }
LEEWAY_INLINE float single(double input) {
    const float rounded = float(input);
    const bool grew = input < 0 ? rounded < input : rounded > input;
    return float_of((bits_of(rounded) - grew) | (rounded < input || rounded > input));
}

// To a float of `Width` bits, `Fraction` of them after the point. What is too large gets the code `Most`.
template <int Width, int Fraction, unsigned Most>
LEEWAY_INLINE unsigned shorten(float input) {
    const int bias = (1 << (Width - Fraction - 2)) - 1, dropped = 23 - Fraction;
    const unsigned size = bits_of(input) & 0x7fffffff, tiny = unsigned(128 - bias + dropped) << 23;
    unsigned code = (size - (unsigned(127 - bias) << 23) + (1u << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
    if (bias < 127 && size < unsigned(128 - bias) << 23)
        code = bits_of(float_of(size) + float_of(tiny)) - tiny;
    return size > 0x7f800000 ? (1u << (Width - 1)) - 1 : (code < Most ? code : Most) | bits_of(input) >> 31 << (Width - 1);
}

// A format packs a number of the declared type into its `bits_type`, and unpacks it again.

struct f32 {
    typedef float bits_type;
    static LEEWAY_INLINE float pack(double input) { return float(input); }
    template <class Number> static LEEWAY_INLINE Number unpack(float packed) { return packed; }
};

struct f16 {
    typedef unsigned short bits_type;
#ifdef __CUDA_ARCH__
    static LEEWAY_INLINE bits_type pack(float input) { bits_type packed; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(packed) : "f"(input)); return packed; }
    static LEEWAY_INLINE bits_type pack(double input) { bits_type packed; asm("cvt.rn.f16.f64 %0, %1;" : "=h"(packed) : "d"(input)); return packed; }
    template <class Number> static LEEWAY_INLINE Number unpack(bits_type packed) { float result; asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(packed)); return result; }
#else
    template <class Number> static LEEWAY_INLINE bits_type pack(Number input) { return bits_type(shorten<16, 10, 0x7c00>(single(input))); }
    template <class Number> static LEEWAY_INLINE Number unpack(bits_type packed) {
        const unsigned code = packed & 0x7fff;
        const float size = code < 0x400 ? code / 16777216.0f : float_of((code << 13) + ((code < 0x7c00 ? 112u : 224u) << 23));
        return packed >> 15 ? -size : size;
    }
#endif
};

struct bf16 {
    typedef unsigned short bits_type;
    template <class Number> static LEEWAY_INLINE bits_type pack(Number input) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        bits_type packed;
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(packed) : "f"(single(input)));
        return packed;
#else
        return bits_type(shorten<16, 7, 0x7f80>(single(input)));
#endif
    }
    template <class Number> static LEEWAY_INLINE Number unpack(bits_type packed) { return float_of(unsigned(packed) << 16); }
};

// The 8-bit floats saturate, at 448 and at 57344.
struct e4m3 {
    typedef unsigned char bits_type;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 890
    template <class Number> static LEEWAY_INLINE bits_type pack(Number input) {
        unsigned short pair;
        asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(single(input)));
        return bits_type(pair);
    }
    template <class Number> static LEEWAY_INLINE Number unpack(bits_type packed) {
        unsigned pair;
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(f16::bits_type(packed)));
        return f16::unpack<Number>(f16::bits_type(pair));
    }
#else
    template <class Number> static LEEWAY_INLINE bits_type pack(Number input) { return bits_type(shorten<8, 3, 0x7e>(single(input))); }
    template <class Number> static LEEWAY_INLINE Number unpack(bits_type packed) {
        const unsigned code = packed & 0x7f;
        return 256 * f16::unpack<float>(f16::bits_type(code == 0x7f ? 0x7fff : code << 7 | (packed & 0x80) << 8));
    }
#endif
};

struct e5m2 {
    typedef unsigned char bits_type;
    template <class Number> static LEEWAY_INLINE bits_type pack(Number input) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 890
        unsigned short pair;
        asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(single(input)));
        return bits_type(pair);
#else
        return bits_type(shorten<8, 2, 0x7b>(single(input)));
#endif
    }
    template <class Number> static LEEWAY_INLINE Number unpack(bits_type packed) { return f16::unpack<Number>(f16::bits_type(packed << 8)); }
};

// An integer that saturates.
template <class Bits, int Least, int Most> struct whole {
    typedef Bits bits_type;
    template <class Number> static LEEWAY_INLINE Bits pack(Number input) {
        const Number least = Number(-1) > 0 ? 0 : Least;
        return Bits(input > Number(Most) ? Number(Most) : input < least ? least : input);
    }
    template <class Number> static LEEWAY_INLINE Number unpack(Bits packed) { return packed; }
};
typedef whole<short, -32768, 32767> i16;
typedef whole<unsigned short, 0, 65535> u16;
typedef whole<signed char, -128, 127> i8;
typedef whole<unsigned char, 0, 255> u8;

LEEWAY_INLINE constexpr double two_to(int power) {
    return power == 0 ? 1 : power < 0 ? 1 / two_to(-power) : power % 2 ? 2 * two_to(power - 1) : two_to(power / 2) * two_to(power / 2);
}

// An integer that stands for (integer + Zero) * Units * 2^Power. It saturates, and takes NaN as 0.
template <class Whole, int Units, int Power, int Zero> struct scaled {
    typedef typename Whole::bits_type bits_type;
    template <class Number> static LEEWAY_INLINE bits_type pack(Number input) {
        constexpr Number per_step = Number(1 / (Units * two_to(Power)));
        const int steps = nearest(times(input, per_step)), most = 1 << 30;
        return Whole::pack((steps > most ? most : steps < -most ? -most : steps) - Zero);
    }
    template <class Number> static LEEWAY_INLINE Number unpack(bits_type packed) {
        constexpr Number step = Number(Units * two_to(Power));
        return times(Number(packed + Zero), step);
    }
};

template <class Wide, class = void> struct parts { typedef Wide number; enum { lanes = 0 }; };
template <class Wide> struct parts<Wide, decltype(void(sizeof(Wide::x)))> {
    typedef decltype(Wide::x) number;
    enum { lanes = sizeof(Wide) / sizeof(number) };
};

// A number that a float holds goes into a buffer of doubles without becoming one. A scale is applied in double.
template <class Number> struct fits_float {};
template <> struct fits_float<float> { typedef void type; };
template <class Format, class Wide> struct fits_float<rounded<Format, Wide>> : fits_float<float> {};
template <class Format> struct fits_float<narrow<Format>> : fits_float<float> {};
template <class Format> struct fits_float<product<Format>> : fits_float<float> {};
template <class Format, class Wide, class Number> struct skips_double {};
template <class Format, class Number> struct skips_double<Format, double, Number> : fits_float<Number> {};
template <class Whole, int Units, int Power, int Zero, class Number>
struct skips_double<scaled<Whole, Units, Power, Zero>, double, Number> {};

template <class Format, class Wide, int Lanes = parts<Wide>::lanes> struct element;

// Acts like a variable of the type `Wide`, which is a number or a vector such as float4.
template <class Format, class Wide>
struct stored : element<Format, Wide> {
    typedef Wide leeway_wide;

    LEEWAY_INLINE operator Wide() const { const stored all = *this; return all.load(); }
    LEEWAY_INLINE stored& operator=(Wide input) { stored all; all.store(input); return *this = all; }
    template <class Number, class = typename skips_double<Format, Wide, Number>::type>
    LEEWAY_INLINE stored& operator=(Number input) { stored all; all.packed = Format::pack(float(input)); return *this = all; }
#define LEEWAY_UPDATE(sign) \
    template <class Other> LEEWAY_INLINE stored& operator sign##=(Other other) { return *this = Wide(Wide(*this) sign other); }
    LEEWAY_UPDATE(+) LEEWAY_UPDATE(-) LEEWAY_UPDATE(*) LEEWAY_UPDATE(/) LEEWAY_UPDATE(%)
    LEEWAY_UPDATE(&) LEEWAY_UPDATE(|) LEEWAY_UPDATE(^) LEEWAY_UPDATE(<<) LEEWAY_UPDATE(>>)
#undef LEEWAY_UPDATE
    LEEWAY_INLINE stored& operator++() { return *this += 1; }
    LEEWAY_INLINE stored& operator--() { return *this -= 1; }
    LEEWAY_INLINE Wide operator++(int) { const Wide old = *this; *this += 1; return old; }
    LEEWAY_INLINE Wide operator--(int) { const Wide old = *this; *this -= 1; return old; }
};

template <class Format, class Wide> struct element<Format, Wide, 0> {
    LEEWAY_INLINE Wide load() const { return Format::template unpack<Wide>(packed); }
    LEEWAY_INLINE void store(Wide input) { packed = Format::pack(input); }
    typename Format::bits_type packed;
};

#define LEEWAY_VECTOR(lanes, stores, ...) \
    template <class Format, class Wide> \
    struct alignas(alignof(Wide) / sizeof(Wide::x) * sizeof(typename Format::bits_type)) element<Format, Wide, lanes> { \
        LEEWAY_INLINE Wide load() const { return {__VA_ARGS__}; } \
        LEEWAY_INLINE void store(Wide input) { stores; } \
        stored<Format, decltype(Wide::x)> __VA_ARGS__; \
    };
LEEWAY_VECTOR(1, x = input.x, x)
LEEWAY_VECTOR(2, x = input.x; y = input.y, x, y)
LEEWAY_VECTOR(3, x = input.x; y = input.y; z = input.z, x, y, z)
LEEWAY_VECTOR(4, x = input.x; y = input.y; z = input.z; w = input.w, x, y, z, w)
#undef LEEWAY_VECTOR

#ifdef __CUDACC__
// Loads and stores with a cache hint, in pieces as large as an element's alignment.
template <int Bytes> struct piece { typedef uint4 type; };
template <> struct piece<1> { typedef unsigned char type; };
template <> struct piece<2> { typedef unsigned short type; };
template <> struct piece<4> { typedef unsigned type; };
template <> struct piece<8> { typedef uint2 type; };
template <class Stored> union pieces {
    typedef typename piece<alignof(Stored)>::type type;
    Stored all;
    type each[sizeof(Stored) / sizeof(type)];
};
#define LEEWAY_EACH_PIECE for (unsigned at = 0; at < sizeof held.each / sizeof held.each[0]; ++at)
#define LEEWAY_LOAD(name) \
    template <class Format, class Wide> __device__ __forceinline__ Wide name(const stored<Format, Wide>* from) { \
        pieces<stored<Format, Wide>> held; \
        LEEWAY_EACH_PIECE held.each[at] = ::name(reinterpret_cast<const typename decltype(held)::type*>(from) + at); \
        return held.all; \
    }
#define LEEWAY_STORE(name) \
    template <class Format, class Wide> \
    __device__ __forceinline__ void name(stored<Format, Wide>* to, typename stored<Format, Wide>::leeway_wide input) { \
        pieces<stored<Format, Wide>> held; \
        held.all = input; \
        LEEWAY_EACH_PIECE ::name(reinterpret_cast<typename decltype(held)::type*>(to) + at, held.each[at]); \
    }
LEEWAY_LOAD(__ldg) LEEWAY_LOAD(__ldca) LEEWAY_LOAD(__ldcg) LEEWAY_LOAD(__ldcs) LEEWAY_LOAD(__ldlu) LEEWAY_LOAD(__ldcv)
LEEWAY_STORE(__stwb) LEEWAY_STORE(__stcg) LEEWAY_STORE(__stcs) LEEWAY_STORE(__stwt)
#undef LEEWAY_STORE
#undef LEEWAY_LOAD
#undef LEEWAY_EACH_PIECE
#endif

} // namespace storage

template <class Wide> using stored_f32 = storage::stored<storage::f32, Wide>;
template <class Wide> using stored_f16 = storage::stored<storage::f16, Wide>;
template <class Wide> using stored_bf16 = storage::stored<storage::bf16, Wide>;
template <class Wide> using stored_e4m3 = storage::stored<storage::e4m3, Wide>;
template <class Wide> using stored_e5m2 = storage::stored<storage::e5m2, Wide>;
template <class Wide> using stored_i16 = storage::stored<storage::i16, Wide>;
template <class Wide> using stored_u16 = storage::stored<storage::u16, Wide>;
template <class Wide> using stored_i8 = storage::stored<storage::i8, Wide>;
template <class Wide> using stored_u8 = storage::stored<storage::u8, Wide>;
template <class Wide, int Units, int Power, int Zero> using scaled_i16 = storage::stored<storage::scaled<storage::i16, Units, Power, Zero>, Wide>;
template <class Wide, int Units, int Power, int Zero> using scaled_i8 = storage::stored<storage::scaled<storage::i8, Units, Power, Zero>, Wide>;

// An element in its declared type, for where the type decides something: an overload, a template, `auto` or `?:`.
template <class Format, class Wide> LEEWAY_INLINE Wide loaded(const storage::stored<Format, Wide>& input) { return input; }

} // namespace leeway

#endif
