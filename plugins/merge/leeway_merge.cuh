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

// A member of a vector: a slot if its bit is set in `Members`, and otherwise a float that is kept as it was.
template <class Format, unsigned Members, int At, bool = (Members >> At & 1)>
struct vector_member {
    enum { merged_before = (At > 0 && Members & 1) + (At > 1 && Members & 2) + (At > 2 && Members & 4) };
    typedef slot<Format, float> type;
    static LEEWAY_INLINE type at(unsigned* words, int position, float*) { return {words, position + merged_before}; }
};
template <class Format, unsigned Members, int At>
struct vector_member<Format, Members, At, false> {
    typedef float& type;
    static LEEWAY_INLINE type at(unsigned*, int, float* kept) { return kept[At - vector_member<Format, Members, At, true>::merged_before]; }
};

#define LEEWAY_MEMBER(At) vector_member<Format, Members, At>
template <class Format, unsigned Members, int Count> struct vector_members;
template <class Format, unsigned Members> struct vector_members<Format, Members, 2> {
    typename LEEWAY_MEMBER(0)::type x;
    typename LEEWAY_MEMBER(1)::type y;
    LEEWAY_INLINE vector_members(unsigned* words, int position, float* kept)
        : x(LEEWAY_MEMBER(0)::at(words, position, kept)), y(LEEWAY_MEMBER(1)::at(words, position, kept)) {}
    template <class Vector> LEEWAY_INLINE void store(const Vector& from) { x = from.x; y = from.y; }
    template <class Vector> LEEWAY_INLINE void load(Vector& to) const { to.x = x; to.y = y; }
};
template <class Format, unsigned Members> struct vector_members<Format, Members, 3> : vector_members<Format, Members, 2> {
    typedef vector_members<Format, Members, 2> first;
    typename LEEWAY_MEMBER(2)::type z;
    LEEWAY_INLINE vector_members(unsigned* words, int position, float* kept)
        : first(words, position, kept), z(LEEWAY_MEMBER(2)::at(words, position, kept)) {}
    template <class Vector> LEEWAY_INLINE void store(const Vector& from) { first::store(from); z = from.z; }
    template <class Vector> LEEWAY_INLINE void load(Vector& to) const { first::load(to); to.z = z; }
};
template <class Format, unsigned Members> struct vector_members<Format, Members, 4> : vector_members<Format, Members, 3> {
    typedef vector_members<Format, Members, 3> first;
    typename LEEWAY_MEMBER(3)::type w;
    LEEWAY_INLINE vector_members(unsigned* words, int position, float* kept)
        : first(words, position, kept), w(LEEWAY_MEMBER(3)::at(words, position, kept)) {}
    template <class Vector> LEEWAY_INLINE void store(const Vector& from) { first::store(from); w = from.w; }
    template <class Vector> LEEWAY_INLINE void load(Vector& to) const { first::load(to); to.w = w; }
};
#undef LEEWAY_MEMBER

// Stands in for a float2, a float3 or a float4.
template <class Format, class Vector, unsigned Members>
struct vector_slots : vector_members<Format, Members, sizeof(Vector) / sizeof(float)> {
    typedef vector_members<Format, Members, sizeof(Vector) / sizeof(float)> all;
    typedef Vector leeway_wide;
    LEEWAY_INLINE vector_slots(unsigned* words, int position, float* kept) : all(words, position, kept) {}
    vector_slots(const vector_slots&) = default;
    LEEWAY_INLINE vector_slots& operator=(Vector from) { this->store(from); return *this; }
    LEEWAY_INLINE vector_slots& operator=(const vector_slots& other) { return *this = Vector(other); }
    LEEWAY_INLINE operator Vector() const { Vector to; this->load(to); return to; }
};

// How the elements of an array of any rank lie in the words. `Members` is 0 unless they are vectors.
template <class Format, class Element, unsigned Members>
struct layout {
    enum { slots = (Members & 1) + (Members >> 1 & 1) + (Members >> 2 & 1) + (Members >> 3 & 1),
           kept = sizeof(Element) / sizeof(float) - slots };
    typedef vector_slots<Format, Element, Members> reference;
    static LEEWAY_INLINE reference at(unsigned* words, int position, float* kept) { return {words, position, kept}; }
    static LEEWAY_INLINE void fill(reference to, Element from) { to = from; }
};

template <class Format, class Element>
struct layout<Format, Element, 0> {
    enum { slots = 1, kept = 0 };
    typedef slot<Format, Element> reference;
    static LEEWAY_INLINE reference at(unsigned* words, int position, float*) { return {words, position}; }
    static LEEWAY_INLINE void fill(reference to, Element from) { to = from; }
};

template <class Format, class Array, unsigned Members> struct layout_of { typedef layout<Format, Array, Members> type; };

template <class Format, class Element, decltype(sizeof 0) Extent, unsigned Members>
struct layout_of<Format, Element[Extent], Members> {
    typedef layout_of type;
    typedef typename layout_of<Format, Element, Members>::type inner;
    enum { slots = Extent * inner::slots, kept = Extent * inner::kept };
    struct reference {
        unsigned* words;
        int position;
        float* kept;
        LEEWAY_INLINE typename inner::reference operator[](int at) const {
            return inner::at(words, position + at * inner::slots, kept + at * inner::kept);
        }
    };
    static LEEWAY_INLINE reference at(unsigned* words, int position, float* kept) { return {words, position, kept}; }
    static LEEWAY_INLINE void fill(reference to, const Element (&from)[Extent]) {
#pragma unroll
        for (int at = 0; at < int(Extent); ++at)
            inner::fill(to[at], from[at]);
    }
};

template <class Format, class Array, unsigned Members = 0, int Kept = layout_of<Format, Array, Members>::kept>
struct merged {
    typedef layout_of<Format, Array, Members> whole;
    enum { word_count = (whole::slots + 1) / 2 };
    mutable unsigned words[word_count] = {};
    mutable float kept[Kept > 0 ? Kept : 1] = {}; // The members of vectors that are not merged.

    merged() = default;
    LEEWAY_INLINE merged(const Array& from) { whole::fill({words, 0, kept}, from); }
    LEEWAY_INLINE typename whole::inner::reference operator[](int at) const { return whole::at(words, 0, kept)[at]; }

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

template <class Array, unsigned Members = 0> using merged_f16 = merged<f16_format, Array, Members>;
template <class Array, unsigned Members = 0> using merged_bf16 = merged<bf16_format, Array, Members>;
// For scalars and single vectors: so many slots, and so many members that are not merged.
template <int Slots, int Kept = 0> using slots_f16 = merged<f16_format, float[Slots], 0, Kept>;
template <int Slots, int Kept = 0> using slots_bf16 = merged<bf16_format, float[Slots], 0, Kept>;

// Stands in for a variable of the type `Wide`.
template <class Wide, unsigned Members = 0, class Format, class Array, int Kept>
LEEWAY_INLINE typename layout<Format, Wide, Members>::reference
slot_of(merged<Format, Array, 0, Kept>& store, int position, int kept = 0) {
    return layout<Format, Wide, Members>::at(store.words, position, store.kept + kept);
}

} // namespace leeway

#endif
