// Arithmetic in a narrower floating-point format. Written by Leeway; follows leeway_precision.cuh.
//
// `leeway::f16(x)`, `bf16(x)` and `f32(x)` round a number to the format, by way of float. An operator that has one of
// these on either side rounds the other side too, and then its result, to nearest even. In the 16-bit formats a product
// that is added or subtracted is not rounded first; of two products, that is the left one. All cards give the same bits.
#ifndef LEEWAY_NARROW_CUH
#define LEEWAY_NARROW_CUH

namespace leeway {

template <class Format> struct instructions;

template <> struct instructions<f16_format> {
    typedef unsigned short bits;
    static LEEWAY_INLINE bits negate(bits a) {
        LEEWAY_ON_DEVICE(asm("neg.f16 %0, %1;" : "=h"(a) : "h"(a)));
        return a;
    }
    static LEEWAY_INLINE bits add(bits a, bits b) {
        LEEWAY_ON_DEVICE(asm("add.rn.f16 %0, %1, %2;" : "=h"(a) : "h"(a), "h"(b)));
        return a;
    }
    static LEEWAY_INLINE bits multiply(bits a, bits b) {
        LEEWAY_ON_DEVICE(asm("mul.rn.f16 %0, %1, %2;" : "=h"(a) : "h"(a), "h"(b)));
        return a;
    }
    static LEEWAY_INLINE bits multiply_add(bits a, bits b, bits c) {
        LEEWAY_ON_DEVICE(asm("fma.rn.f16 %0, %1, %2, %3;" : "=h"(a) : "h"(a), "h"(b), "h"(c)));
        return a;
    }
};

template <> struct instructions<bf16_format> {
    typedef unsigned short bits;
    enum { one = 0x3f80, minus_zero = 0x8000 };
    static LEEWAY_INLINE bits add(bits a, bits b) { return multiply_add(a, one, b); }
    static LEEWAY_INLINE bits multiply(bits a, bits b) { return multiply_add(a, b, minus_zero); }
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    static LEEWAY_INLINE bits negate(bits a) {
        asm("neg.bf16 %0, %1;" : "=h"(a) : "h"(a));
        return a;
    }
    static LEEWAY_INLINE bits multiply_add(bits a, bits b, bits c) {
        asm("fma.rn.bf16 %0, %1, %2, %3;" : "=h"(a) : "h"(a), "h"(b), "h"(c));
        return a;
    }
#else
    static LEEWAY_INLINE bits negate(bits a) { return a ^ minus_zero; }
    // Going through a float that is rounded to odd gives the same as rounding once.
    static LEEWAY_INLINE bits multiply_add(bits a, bits b, bits c) {
#ifdef __CUDA_ARCH__
        const float x = bf16_format::unpack(a), y = bf16_format::unpack(b), z = bf16_format::unpack(c);
        const float down = __fmaf_rd(x, y, z), up = __fmaf_ru(x, y, z);
        a = bf16_format::pack(__float_as_uint(down) & 1 ? down : up);
#endif
        return a;
    }
#endif
};

// The compiler fuses these as it does any floats.
template <> struct instructions<f32_format> {
    static LEEWAY_INLINE float negate(float a) { return -a; }
    static LEEWAY_INLINE float add(float a, float b) { return a + b; }
    static LEEWAY_INLINE float multiply(float a, float b) { return a * b; }
    static LEEWAY_INLINE float multiply_add(float a, float b, float c) { return a * b + c; }
};

template <class Format> struct product;

// An element of a buffer that is stored in the same format needs no conversion.
namespace storage { struct f32; struct f16; struct bf16; template <class Format, class Wide> struct stored; }
template <class Format> struct in_memory { typedef storage::f32 format; };
template <> struct in_memory<f16_format> { typedef storage::f16 format; };
template <> struct in_memory<bf16_format> { typedef storage::bf16 format; };

// The format of an operation on two types. There is none unless one of them is narrow.
template <class Left, class Right> struct common_format {};
template <class Format> struct common_format<Format, void> { typedef Format type; };
template <class Format> struct common_format<void, Format> { typedef Format type; };
template <> struct common_format<void, void> {};
template <> struct common_format<f32_format, f32_format> { typedef f32_format type; };
template <> struct common_format<f16_format, f16_format> { typedef f16_format type; };
template <> struct common_format<bf16_format, bf16_format> { typedef bf16_format type; };

template <class Format>
struct narrow {
    typedef typename Format::bits_type bits;
    bits packed;

    template <class Number> LEEWAY_INLINE explicit narrow(Number number) : packed(Format::pack(float(number))) {}
    template <class Wide> LEEWAY_INLINE explicit narrow(rounded<Format, Wide> number) : packed(number.packed) {}
    template <class Wide>
    LEEWAY_INLINE explicit narrow(storage::stored<typename in_memory<Format>::format, Wide> number) : packed(number.packed) {}
    LEEWAY_INLINE explicit narrow(product<Format> number) : packed(number.packed) {}
    LEEWAY_INLINE narrow(bits exact, Format) : packed(exact) {}
    LEEWAY_INLINE operator float() const { return Format::unpack(packed); }

    LEEWAY_INLINE narrow operator+() const { return *this; }
    LEEWAY_INLINE narrow operator-() const { return {instructions<Format>::negate(packed), Format()}; }
};

typedef narrow<f16_format> f16;
typedef narrow<bf16_format> bf16;
typedef narrow<f32_format> f32;

// A rounded product that remembers its factors, in case it is added to something.
template <class Format>
struct product : narrow<Format> {
    narrow<Format> left, right;

    LEEWAY_INLINE product(narrow<Format> a, narrow<Format> b)
        : narrow<Format>(instructions<Format>::multiply(a.packed, b.packed), Format()), left(a), right(b) {}
    template <class Number> LEEWAY_INLINE explicit product(Number number) : product(narrow<Format>(number), narrow<Format>(1)) {}
};

template <class Format, class Wide> struct packing<Format, Wide, narrow<Format> > {
    static LEEWAY_INLINE typename Format::bits_type of(narrow<Format> number) { return number.packed; }
};
template <class Format, class Wide> struct packing<Format, Wide, product<Format> > : packing<Format, Wide, narrow<Format> > {};

// How a number takes part in a sum. A type that is no number has no `format`.
template <class Type, class = float> struct term {};
template <class Number> struct term<Number, decltype(float(*static_cast<Number*>(nullptr)))> {
    typedef void format;
    template <class Format> using in = narrow<Format>;
};
template <class Own> struct term<narrow<Own>, float> {
    typedef Own format;
    template <class Format> using in = narrow<Format>;
};
template <class Own> struct term<product<Own>, float> {
    typedef Own format;
    template <class Format> using in = product<Format>;
};

#define LEEWAY_OPERANDS template <class Left, class Right, class Format = typename common_format<typename term<Left>::format, typename term<Right>::format>::type>

template <class Format> struct sums {
    typedef narrow<Format> number;
    static LEEWAY_INLINE number negated(number a) { return -a; }
    static LEEWAY_INLINE product<Format> negated(product<Format> a) { return {-a.left, a.right}; }
    static LEEWAY_INLINE number of(number a, number b) { return {instructions<Format>::add(a.packed, b.packed), Format()}; }
    static LEEWAY_INLINE number of(product<Format> a, number b) {
        return {instructions<Format>::multiply_add(a.left.packed, a.right.packed, b.packed), Format()};
    }
    static LEEWAY_INLINE number of(number a, product<Format> b) { return of(b, a); }
    static LEEWAY_INLINE number of(product<Format> a, product<Format> b) { return of(a, number(b)); }
};

LEEWAY_OPERANDS LEEWAY_INLINE narrow<Format> operator+(Left a, Right b) {
    return sums<Format>::of(typename term<Left>::template in<Format>(a), typename term<Right>::template in<Format>(b));
}
LEEWAY_OPERANDS LEEWAY_INLINE narrow<Format> operator-(Left a, Right b) {
    return a + sums<Format>::negated(typename term<Right>::template in<Format>(b));
}
LEEWAY_OPERANDS LEEWAY_INLINE product<Format> operator*(Left a, Right b) { return {narrow<Format>(a), narrow<Format>(b)}; }
// A float has enough bits that its quotient, rounded again, is the correctly rounded one.
LEEWAY_OPERANDS LEEWAY_INLINE narrow<Format> operator/(Left a, Right b) {
    return narrow<Format>(float(narrow<Format>(a)) / float(narrow<Format>(b)));
}

#define LEEWAY_COMPARISON(test) \
    LEEWAY_OPERANDS LEEWAY_INLINE bool operator test(Left a, Right b) { return float(narrow<Format>(a)) test float(narrow<Format>(b)); }
LEEWAY_COMPARISON(<) LEEWAY_COMPARISON(<=) LEEWAY_COMPARISON(>) LEEWAY_COMPARISON(>=) LEEWAY_COMPARISON(==) LEEWAY_COMPARISON(!=)

// The places that have no such updates of their own.
template <class Place> struct plain_place {};
template <> struct plain_place<float> { typedef void format; };
template <> struct plain_place<double> { typedef void format; };
template <class Place> struct plain_place<volatile Place> : plain_place<Place> {};
template <class Format, class Wide> struct plain_place<rounded<Format, Wide> > { typedef void format; };

#define LEEWAY_UPDATE(update, operation)                                                                              \
    template <class Place, class Right,                                                                               \
              class = typename common_format<typename plain_place<Place>::format, typename term<Right>::format>::type> \
    LEEWAY_INLINE Place& operator update(Place& place, Right b) {                                                     \
        place = place operation b;                                                                                    \
        return place;                                                                                                 \
    }
LEEWAY_UPDATE(+=, +) LEEWAY_UPDATE(-=, -) LEEWAY_UPDATE(*=, *) LEEWAY_UPDATE(/=, /)

#ifdef __CUDACC__
template <class Format, class Wide> LEEWAY_INLINE void sincos(narrow<Format> angle, Wide* sine, Wide* cosine) {
    float s, c;
    ::sincosf(angle, &s, &c);
    *sine = narrow<Format>(s);
    *cosine = narrow<Format>(c);
}
#endif

#undef LEEWAY_OPERANDS
#undef LEEWAY_COMPARISON
#undef LEEWAY_UPDATE

} // namespace leeway

#endif
