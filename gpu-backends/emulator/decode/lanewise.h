#pragma once

#include "gpu-backends/emulator/decode/term.h"
#include "gpu-backends/emulator/machine.h"

#include <utility>

namespace leeway::emulator {

using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S32 = std::int32_t;
using S64 = std::int64_t;

/// The unsigned integer that a slot holds a T in.
template <typename T>
using WordOf = std::conditional_t<sizeof(T) == 8, U64, U32>;

[[nodiscard]] constexpr U32 truth(bool value) {
    return value ? UINT32_MAX : 0;
}

[[nodiscard]] inline Term<U32> truth(Term<bool> value) {
    return pick(value, UINT32_MAX, 0U);
}

/// Turns a meaning, which is a pure function of one lane's 32-bit and 64-bit values, into a handler for a warp.
/// It runs on inactive lanes too, so it must be safe for any bits.
template <auto Meaning>
struct Lanewise;

template <typename Value, typename... Sources, Value (*Meaning)(Sources...)>
struct Lanewise<Meaning> {
    static constexpr bool isWide = sizeof(Value) == 8;
    static constexpr std::array<bool, sizeof...(Sources)> sourceIsWide{(sizeof(Sources) == 8)...};

    static void run(const Op& op, std::byte* registers, Machine& machine) {
        using Word = WordOf<Value>;
        Word* result = lanesAt<Word>(registers, op.slots[0]);
        const bool isWhole = machine.covers(machine.active);
        Word* to = isWhole ? result : reinterpret_cast<Word*>(machine.scratch.data());
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            compute(to, lanesAt<WordOf<Sources>>(registers, op.slots[I + 1])...);
        }(std::index_sequence_for<Sources...>{});
        if (!isWhole) [[unlikely]]
            copyLanes(result, to, machine.active);
    }

private:
    static void compute(WordOf<Value>* to, const WordOf<Sources>*... from) {
        // The result may be a source's slot, but never overlaps another lane of it.
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
        for (int lane = 0; lane < warpSize; ++lane)
            to[lane] = std::bit_cast<WordOf<Value>>(Meaning(std::bit_cast<Sources>(from[lane])...));
    }
};

/// A lambda without captures as a plain function.
template <typename Lambda, typename Call = decltype(&Lambda::operator())>
struct AsFunction;

template <typename Lambda, typename Value, typename... Sources>
struct AsFunction<Lambda, Value (Lambda::*)(Sources...) const> {
    static Value call(Sources... sources) { return Lambda{}(sources...); }
};

} // namespace leeway::emulator
