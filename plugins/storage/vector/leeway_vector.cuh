// Lets one thread do the work of several neighbouring ones, which are its lanes. Written by Leeway; needs
// leeway_storage.cuh before it, and C++14.
//
// Code runs for a set of active lanes. Where all are active and the buffers are aligned, it moves their elements with
// one instruction; elsewhere it moves them one by one. The arithmetic is the same either way.
#ifndef LEEWAY_VECTOR_CUH
#define LEEWAY_VECTOR_CUH
#ifdef __CUDACC__
#if __cplusplus < 201402L && !defined(_MSC_VER)
#error "vector=2 and vector=4 need -std=c++14 or later"
#endif

#define LEEWAY_DEVICE __device__ __forceinline__
#define LEEWAY_EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

struct __half;
struct __nv_bfloat16;

namespace leeway {
namespace simd {

// One value for each lane.
template <class Value, int Lanes>
struct lanes {
    Value values[Lanes];
    LEEWAY_DEVICE Value& operator[](int lane) { return values[lane]; }
    LEEWAY_DEVICE const Value& operator[](int lane) const { return values[lane]; }
    LEEWAY_DEVICE lanes<bool, Lanes> operator!() const {
        lanes<bool, Lanes> opposite;
        LEEWAY_EACH(lane, Lanes) opposite[lane] = !values[lane];
        return opposite;
    }
};

// A test such as `i < n`, which all lanes pass if the last does.
template <class Test> struct last_decides_test {
    Test test;
    LEEWAY_DEVICE bool operator[](int lane) const { return test(lane); }
};
template <class Test> LEEWAY_DEVICE last_decides_test<Test> last_decides(Test test) { return {test}; }

// What `blockIdx.x * blockDim.x + threadIdx.x` was for each lane. It is kept as the last lane's, which guards test.
template <class Index, int Lanes> struct global_x {
    unsigned last;
    LEEWAY_DEVICE global_x() {
        asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(last) : "r"(blockIdx.x * blockDim.x + threadIdx.x), "n"(Lanes), "n"(Lanes - 1));
    }
    LEEWAY_DEVICE Index operator[](int lane) const { return Index(last) - (Lanes - 1 - lane); }
};

// Arithmetic on two 16-bit numbers in one word. Each result is rounded once, to nearest even.
template <class Format> struct two;

#define LEEWAY_ASM2(text) unsigned result; asm(text : "=r"(result) : "r"(first), "r"(second)); return result
#define LEEWAY_ASM3(text) unsigned result; asm(text : "=r"(result) : "r"(first), "r"(second), "r"(third)); return result

template <> struct two<storage::f16> {
    static LEEWAY_DEVICE unsigned add(unsigned first, unsigned second) { LEEWAY_ASM2("add.rn.f16x2 %0, %1, %2;"); }
    static LEEWAY_DEVICE unsigned sub(unsigned first, unsigned second) { LEEWAY_ASM2("sub.rn.f16x2 %0, %1, %2;"); }
    static LEEWAY_DEVICE unsigned mul(unsigned first, unsigned second) { LEEWAY_ASM2("mul.rn.f16x2 %0, %1, %2;"); }
    static LEEWAY_DEVICE unsigned fma(unsigned first, unsigned second, unsigned third) { LEEWAY_ASM3("fma.rn.f16x2 %0, %1, %2, %3;"); }
#if __CUDA_ARCH__ >= 800
    static LEEWAY_DEVICE unsigned round(float low, float high) {
        unsigned result;
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(result) : "f"(high), "f"(low));
        return result;
    }
#endif
    template <class Wide> static LEEWAY_DEVICE unsigned round(Wide low, Wide high) { return storage::f16::pack(low) | unsigned(storage::f16::pack(high)) << 16; }
};

template <> struct two<storage::bf16> {
#if __CUDA_ARCH__ >= 900
    static LEEWAY_DEVICE unsigned add(unsigned first, unsigned second) { LEEWAY_ASM2("add.rn.bf16x2 %0, %1, %2;"); }
    static LEEWAY_DEVICE unsigned sub(unsigned first, unsigned second) { LEEWAY_ASM2("sub.rn.bf16x2 %0, %1, %2;"); }
    static LEEWAY_DEVICE unsigned mul(unsigned first, unsigned second) { LEEWAY_ASM2("mul.rn.bf16x2 %0, %1, %2;"); }
#else // The constants are 1, -1 and -0.
    static LEEWAY_DEVICE unsigned add(unsigned first, unsigned second) { return fma(first, 0x3f803f80, second); }
    static LEEWAY_DEVICE unsigned sub(unsigned first, unsigned second) { return fma(second, 0xbf80bf80, first); }
    static LEEWAY_DEVICE unsigned mul(unsigned first, unsigned second) { return fma(first, second, 0x80008000); }
#endif
#if __CUDA_ARCH__ >= 800
    static LEEWAY_DEVICE unsigned fma(unsigned first, unsigned second, unsigned third) { LEEWAY_ASM3("fma.rn.bf16x2 %0, %1, %2, %3;"); }
    static LEEWAY_DEVICE unsigned round(float low, float high) {
        unsigned result;
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(result) : "f"(high), "f"(low));
        return result;
    }
#else // Going through a float that is rounded to odd gives the same as rounding once.
    static LEEWAY_DEVICE float odd_fma(unsigned first, unsigned second, unsigned third) {
        const float a = __uint_as_float(first), b = __uint_as_float(second), c = __uint_as_float(third);
        return __uint_as_float(__float_as_uint(__fmaf_rz(a, b, c)) | (__fmaf_rd(a, b, c) != __fmaf_ru(a, b, c)));
    }
    static LEEWAY_DEVICE unsigned fma(unsigned first, unsigned second, unsigned third) {
        return round(odd_fma(first << 16, second << 16, third << 16), odd_fma(first >> 16 << 16, second >> 16 << 16, third >> 16 << 16));
    }
#endif
    template <class Wide> static LEEWAY_DEVICE unsigned round(Wide low, Wide high) { return storage::bf16::pack(low) | unsigned(storage::bf16::pack(high)) << 16; }
};

// Whether an element in memory is a number of a format.
template <class Element, class Format> struct holds { static constexpr bool value = false; };
template <class Format, class Wide> struct holds<storage::stored<Format, Wide>, Format> { static constexpr bool value = true; };
template <> struct holds<__half, storage::f16> { static constexpr bool value = true; };
template <> struct holds<__nv_bfloat16, storage::bf16> { static constexpr bool value = true; };

template <bool Value> struct flag {};
template <class Type> struct plain { typedef Type type; };
template <class Type> struct plain<const Type> { typedef Type type; };
template <class Type> LEEWAY_DEVICE typename plain<Type>::type pointee(Type*);
template <class Type> struct widened { typedef Type type; };
template <class Format, class Wide> struct widened<storage::stored<Format, Wide>> { typedef Wide type; };
template <class Type> using wide_type = typename widened<Type>::type;
template <class Type> LEEWAY_DEVICE wide_type<Type> declared(Type value) { return value; }
template <class Type> struct rounded_from { typedef float type; };
template <> struct rounded_from<double> { typedef double type; };

// One 16-bit number for each lane.
template <class Format, int Lanes>
struct alignas(2 * Lanes) pack {
    unsigned words[Lanes / 2];

    pack() = default;
    template <class Number> LEEWAY_DEVICE explicit pack(Number same) {
        const typename rounded_from<wide_type<Number>>::type wide = same;
        LEEWAY_EACH(i, Lanes / 2) words[i] = two<Format>::round(wide, wide);
    }
    template <class Value> LEEWAY_DEVICE explicit pack(lanes<Value, Lanes> from) { take(from, flag<holds<Value, Format>::value>()); }
    LEEWAY_DEVICE unsigned short bits(int lane) const { return words[lane / 2] >> lane % 2 * 16; }
    LEEWAY_DEVICE float operator[](int lane) const { return Format::template unpack<float>(bits(lane)); }

#define LEEWAY_WORDS(value) pack result; LEEWAY_EACH(i, Lanes / 2) result.words[i] = value; return result
    friend LEEWAY_DEVICE pack operator-(pack a) { LEEWAY_WORDS(a.words[i] ^ 0x80008000); }
    friend LEEWAY_DEVICE pack operator+(pack a, pack b) { LEEWAY_WORDS(two<Format>::add(a.words[i], b.words[i])); }
    friend LEEWAY_DEVICE pack operator-(pack a, pack b) { LEEWAY_WORDS(two<Format>::sub(a.words[i], b.words[i])); }
    friend LEEWAY_DEVICE pack operator*(pack a, pack b) { LEEWAY_WORDS(two<Format>::mul(a.words[i], b.words[i])); }
    static LEEWAY_DEVICE pack fused(pack a, pack b, pack c) { LEEWAY_WORDS(two<Format>::fma(a.words[i], b.words[i], c.words[i])); }

private:
    template <class Value> LEEWAY_DEVICE void take(lanes<Value, Lanes> from, flag<true>) { memcpy(words, &from, sizeof words); }
    template <class Value> LEEWAY_DEVICE void take(lanes<Value, Lanes> from, flag<false>) {
        typedef typename rounded_from<wide_type<Value>>::type wide;
        LEEWAY_EACH(i, Lanes / 2) words[i] = two<Format>::round(wide(from[2 * i]), wide(from[2 * i + 1]));
    }
};

// How the lanes' elements lie.
struct apart {};    // Anywhere.
struct adjacent {}; // One after another.
struct aligned {};  // The same, and the first is aligned to all of them if the buffers are.
// One after another, `Offset` elements from an aligned group that is read too.
template <int Offset> struct shifted {};

// Memory as whole words, of which one instruction moves up to 16 bytes.
template <int Bytes> struct alignas(Bytes < 16 ? Bytes : 16) chunk { unsigned words[Bytes / 4]; };
template <> struct chunk<2> { unsigned short word; };

// Which lanes are active, as far as the compiler knows.
enum class known { all_aligned, all, some };

template <int Lanes, known Known>
struct active_lanes {
    lanes<bool, Lanes> mask; // Counts only if some are active.
    bool is_aligned;         // Counts only if all are.

    LEEWAY_DEVICE bool has(int lane) const { return Known != known::some || mask[lane]; }
    LEEWAY_DEVICE bool moves_whole() const { return Known == known::all_aligned || (Known == known::all && is_aligned); }

    template <class Work> LEEWAY_DEVICE void run(Work work) const { LEEWAY_EACH(lane, Lanes) if (has(lane)) work(lane); }
    template <class Work> LEEWAY_DEVICE auto each(Work work) const {
        lanes<decltype(work(0)), Lanes> results{};
        LEEWAY_EACH(lane, Lanes) if (has(lane)) results[lane] = work(lane);
        return results;
    }
    template <class Format> LEEWAY_DEVICE void assign(pack<Format, Lanes>& to, pack<Format, Lanes> from) const {
        LEEWAY_EACH(i, Lanes / 2) {
            const unsigned taken = (has(2 * i) ? 0xffff : 0) | (has(2 * i + 1) ? 0xffff0000 : 0);
            to.words[i] = (to.words[i] & ~taken) | (from.words[i] & taken);
        }
    }

    // Runs `body` for the lanes that pass a test.
    template <class Passes, class Body> LEEWAY_DEVICE void where(Passes passes, Body body) const {
        if (__builtin_expect(takes_all(passes), 1))
            return whole(body, flag<Known != known::some>());
        const auto rest = among(passes);
        if (rest.has_any())
            body(rest);
    }
    // Runs `body` for the lanes that pass `test`, until none does. The test must change nothing.
    template <class Test, class Body> LEEWAY_DEVICE void repeat(Test test, Body body) const {
        while (takes_all(test(*this)))
            whole(body, flag<Known != known::some>());
        _Pragma("unroll 1") for (auto rest = among(test(*this)); rest.has_any(); rest = rest.among(test(rest)))
            body(rest);
    }

    // `at` gives each lane's address.
    template <class At> LEEWAY_DEVICE auto read(apart, At at) const { return each([&](int lane) { return *at(lane); }); }
    template <class At> LEEWAY_DEVICE auto read(aligned, At at) const { return moves_whole() ? read_whole(first_of(at)) : read(apart(), at); }
    template <class At> LEEWAY_DEVICE auto read(adjacent, At at) const { return lies_whole(at) ? read_whole(first_of(at)) : read(apart(), at); }
    template <int Offset, class At> LEEWAY_DEVICE auto read(shifted<Offset>, At at) const {
        if (!moves_whole())
            return read(apart(), at);
        const auto group = read_whole(first_of(at) - Offset);
        return each([&](int lane) { return lane + Offset >= 0 && lane + Offset < Lanes ? group[(lane + Offset) & (Lanes - 1)] : first_of(at)[lane]; });
    }

    template <class At, class Values> LEEWAY_DEVICE void write(apart, At at, Values values) const {
        const auto elements = as_elements(at, values);
        run([&](int lane) { *at(lane) = elements[lane]; });
    }
    template <class At, class Values> LEEWAY_DEVICE void write(aligned, At at, Values values) const {
        moves_whole() ? write_whole(first_of(at), as_elements(at, values)) : write(apart(), at, values);
    }
    template <class At, class Values> LEEWAY_DEVICE void write(adjacent, At at, Values values) const {
        lies_whole(at) ? write_whole(first_of(at), as_elements(at, values)) : write(apart(), at, values);
    }

    template <class Passes> LEEWAY_DEVICE active_lanes<Lanes, known::some> among(Passes passes) const {
        return {each([&](int lane) { return passes[lane]; }), false};
    }
    LEEWAY_DEVICE bool has_any() const {
        bool any = false;
        LEEWAY_EACH(lane, Lanes) any |= has(lane);
        return any;
    }

private:
    LEEWAY_DEVICE bool takes_all(lanes<bool, Lanes> passes) const {
        bool all = moves_whole();
        LEEWAY_EACH(lane, Lanes) all &= passes[lane];
        return all;
    }
    template <class Test> LEEWAY_DEVICE bool takes_all(last_decides_test<Test> passes) const { return Known != known::some && (moves_whole() & passes[Lanes - 1]); }
    template <class Body> static LEEWAY_DEVICE void whole(Body body, flag<true>) { body(active_lanes<Lanes, known::all_aligned>{}); }
    template <class Body> static LEEWAY_DEVICE void whole(Body, flag<false>) {}

    template <class At> static LEEWAY_DEVICE auto first_of(At at) { return at(Lanes - 1) - (Lanes - 1); }
    template <class At> LEEWAY_DEVICE bool lies_whole(At at) const {
        return moves_whole() && (unsigned long long)first_of(at) % alignof(chunk<Lanes * sizeof *at(0)>) == 0;
    }
    template <class Element> static LEEWAY_DEVICE lanes<Element, Lanes> read_whole(const Element* first) {
        const auto words = *reinterpret_cast<const chunk<Lanes * sizeof(Element)>*>(first);
        lanes<Element, Lanes> elements;
        memcpy(&elements, &words, sizeof words);
        return elements;
    }
    template <class Element> static LEEWAY_DEVICE void write_whole(Element* first, lanes<Element, Lanes> elements) {
        chunk<Lanes * sizeof(Element)> words;
        memcpy(&words, &elements, sizeof words);
        *reinterpret_cast<decltype(words)*>(first) = words;
    }

    template <class Element, class Values> static LEEWAY_DEVICE lanes<Element, Lanes> convert(Values values, flag<false>) {
        lanes<Element, Lanes> elements;
        LEEWAY_EACH(lane, Lanes) elements[lane] = wide_type<Element>(declared(values[lane]));
        return elements;
    }
    template <class Element, class Values> static LEEWAY_DEVICE lanes<Element, Lanes> convert(Values values, flag<true>) {
        lanes<Element, Lanes> elements;
        memcpy(&elements, &values, sizeof values);
        return elements;
    }
    template <class Element, class Format> static flag<holds<Element, Format>::value> __device__ same_bits(const Element*, pack<Format, Lanes>);
    template <class Element> static flag<true> __device__ same_bits(const Element*, lanes<Element, Lanes>);
    template <class Element, class Value> static flag<false> __device__ same_bits(const Element*, lanes<Value, Lanes>);
    template <class At, class Values> static LEEWAY_DEVICE auto as_elements(At at, Values values) {
        return convert<decltype(pointee(at(0)))>(values, decltype(same_bits(at(0), values))());
    }
};

// The bits that keep a pointer or a pitch from suiting whole groups of elements.
template <int Lanes, class Element> LEEWAY_DEVICE unsigned long long stray_bits(const Element* first) {
    return (unsigned long long)first & (alignof(chunk<Lanes * sizeof(Element)>) - 1);
}
template <int Lanes> LEEWAY_DEVICE unsigned long long stray_bits(unsigned long long pitch) { return pitch & (Lanes - 1); }

// All of a thread's lanes. The pointers and pitches are those on which its `aligned` accesses rely.
template <int Lanes, class... Parts> LEEWAY_DEVICE active_lanes<Lanes, known::all> all_lanes(Parts... parts) {
    unsigned long long stray = 0;
    const unsigned long long sequence[] = {0, (stray |= stray_bits<Lanes>(parts))...};
    (void)sequence;
    return {{}, stray == 0};
}

} // namespace simd
} // namespace leeway

#undef LEEWAY_ASM2
#undef LEEWAY_ASM3
#undef LEEWAY_WORDS
#endif
#endif
