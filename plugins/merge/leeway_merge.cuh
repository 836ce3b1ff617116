// Two values in each 32-bit register. The results equal those of `as_f16` and `as_bf16`.
// Written by Leeway; follows leeway_precision.cuh. An array stays in registers only if every index is a constant
// after unrolling.
#ifndef LEEWAY_MERGE_CUH
#define LEEWAY_MERGE_CUH

namespace leeway {

#ifdef __CUDACC__
static __constant__ unsigned opaque_zero __attribute__((unused)); // Always 0, which no compiler can know.
#endif

// Half of a word.
template <class Format, class Wide>
struct slot : like<slot<Format, Wide>, Wide> {
    static_assert(Wide(0.5) != 0, "only floating-point values can be merged");
    unsigned& word;
    bool upper;

    LEEWAY_INLINE slot(unsigned* words, int position) : word(words[position >> 1]), upper(position & 1) {}
    slot(const slot&) = default;
    LEEWAY_INLINE slot& operator=(Wide input) { return this->assign(input); }
    LEEWAY_INLINE slot& operator=(const slot& other) { put(other.get()); return *this; }
    LEEWAY_INLINE Wide load() const { return Format::unpack(get()); }
    LEEWAY_INLINE void store(Wide input) { put(Format::pack(input)); }

    LEEWAY_INLINE unsigned short get() const {
        unsigned short low = 0, high = 0;
        LEEWAY_ON_DEVICE(asm("mov.b32 {%0, %1}, %2;" : "=h"(low), "=h"(high) : "r"(word)));
        return upper ? high : low;
    }
    LEEWAY_INLINE void put(unsigned short packed) {
        if (upper) {
            LEEWAY_ON_DEVICE(asm("{.reg .b16 l, h; mov.b32 {l, h}, %0; mov.b32 %0, {l, %1};}" : "+r"(word) : "h"(packed)));
        } else {
            LEEWAY_ON_DEVICE(asm("{.reg .b16 l, h; mov.b32 {l, h}, %0; mov.b32 %0, {%1, h};}" : "+r"(word) : "h"(packed)));
        }
    }
};

// How the elements of an array of any rank lie in the words.
template <class Format, class Element>
struct layout {
    enum { slots = 1 };
    typedef slot<Format, Element> reference;
    static LEEWAY_INLINE void fill(reference to, Element from) { to = from; }
};

template <class Format, class Element, decltype(sizeof 0) Extent>
struct layout<Format, Element[Extent]> {
    typedef layout<Format, Element> inner;
    enum { slots = Extent * inner::slots };
    struct reference {
        unsigned* words;
        int position;
        LEEWAY_INLINE typename inner::reference operator[](int at) const { return {words, position + at * inner::slots}; }
    };
    static LEEWAY_INLINE void fill(reference to, const Element (&from)[Extent]) {
#pragma unroll
        for (int at = 0; at < int(Extent); ++at)
            inner::fill(to[at], from[at]);
    }
};

template <class Format, class Array>
struct merged {
    typedef layout<Format, Array> whole;
    enum { word_count = (whole::slots + 1) / 2 };
    mutable unsigned words[word_count] = {};

    merged() = default;
    LEEWAY_INLINE merged(const Array& from) { whole::fill({words, 0}, from); }
    LEEWAY_INLINE typename whole::inner::reference operator[](int at) const {
        return typename whole::reference{words, 0}[at];
    }

    // At the top of a loop, stops the compiler from unpacking before the loop, which would undo the saving.
    // It makes no instruction.
    LEEWAY_INLINE void pin() const {
#pragma unroll
        for (int at = 0; at < word_count; ++at) {
            LEEWAY_ON_DEVICE(asm volatile("" : "+r"(words[at])));
        }
    }
    // The same for a loop that is unrolled: a branch that is never taken seems to change every word, so ptxas cannot
    // share the unpacked values between the copies.
    LEEWAY_INLINE void pin(unsigned counter) const {
#ifdef __CUDA_ARCH__
        if (__builtin_expect((counter & opaque_zero) != 0, 0)) {
#pragma unroll
            for (int at = 0; at < word_count; ++at)
                asm volatile("xor.b32 %0, %0, %1;" : "+r"(words[at]) : "r"(counter));
            asm volatile("pmevent 0;"); // Keeps the branch from becoming predicated instructions.
        }
#endif
    }
};

template <class Array> using merged_f16 = merged<f16_format, Array>;
template <class Array> using merged_bf16 = merged<bf16_format, Array>;

// One element, standing in for a scalar variable of the type `Wide`.
template <class Wide, class Format, class Array>
LEEWAY_INLINE slot<Format, Wide> slot_of(merged<Format, Array>& store, int position) { return {store.words, position}; }

} // namespace leeway

#endif
