#pragma once

namespace leeway::emulator {

/// The host instructions that handlers use. Both give the same bits.
enum class VectorUnit { Portable, Avx2 };

#ifdef __x86_64__
#define LEEWAY_AVX2 gnu::target("avx2,fma,bmi,bmi2,popcnt")
#else
#define LEEWAY_AVX2
#endif

// g++ would turn a copy of 32 lanes into a call of memmove, which takes longer than the copy.
#ifdef __clang__
#define LEEWAY_INLINE_ALL gnu::flatten
#else
#define LEEWAY_INLINE_ALL gnu::flatten, gnu::optimize("no-tree-loop-distribute-patterns", "fp-contract=off")
#endif

[[nodiscard]] inline VectorUnit bestVectorUnit() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
        return VectorUnit::Avx2;
#endif
    return VectorUnit::Portable;
}

/// A function compiled once for each unit, with all that it calls. No other code is built for AVX2, so the linker
/// cannot hand an AVX2 copy of an inline function to the portable path.
template <auto Function>
struct Compiled;

template <typename... Arguments, void (*Function)(Arguments...)>
struct Compiled<Function> {
    [[LEEWAY_INLINE_ALL]] static void portable(Arguments... arguments) { Function(arguments...); }
    [[LEEWAY_INLINE_ALL, LEEWAY_AVX2]] static void avx2(Arguments... arguments) { Function(arguments...); }
    static auto forUnit(VectorUnit unit) { return unit == VectorUnit::Avx2 ? &avx2 : &portable; }
};

} // namespace leeway::emulator
