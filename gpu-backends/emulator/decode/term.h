#pragma once

// A meaning is written once, as a generic function. Given numbers, it computes, and the interpreter makes a loop of it.
// Given terms, it writes down its Formula, which the JIT compiles.
//
// Terms follow C++'s rules for conversions. They cannot be branched on, so a meaning uses `pick` in place of `?:`, and
// `as` and `bitCast` in place of casts.

#include "gpu-backends/emulator/decode/formula.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <type_traits>

namespace leeway::emulator {

template <typename T>
struct Term {
    Formula* formula = nullptr;
    std::uint32_t node = 0;
};

template <typename T>
struct Unwrapped {
    using Scalar = T;
};
template <typename T>
struct Unwrapped<Term<T>> {
    using Scalar = T;
};

/// The type of a number, or of the number that a term stands for.
template <typename T>
using ScalarOf = Unwrapped<std::remove_cv_t<T>>::Scalar;

template <typename... T>
concept AnyTerm = (!std::is_same_v<std::remove_cv_t<T>, ScalarOf<T>> || ...);

template <typename... T>
using CommonOf = std::common_type_t<ScalarOf<T>...>;

template <typename T>
inline constexpr Number numberOf = std::is_same_v<T, bool>       ? Number::Bool
                                   : std::is_floating_point_v<T> ? (sizeof(T) == 8 ? Number::F64 : Number::F32)
                                   : sizeof(T) == 8              ? Number::I64
                                                                 : Number::I32;

template <typename To, typename From>
[[nodiscard]] auto as(From value) {
    using Scalar = ScalarOf<From>;
    if constexpr (!AnyTerm<From>) {
        return static_cast<To>(value);
    } else if constexpr (numberOf<To> == numberOf<Scalar>) {
        return Term<To>{value.formula, value.node};
    } else {
        static_assert(!std::is_same_v<To, bool>, "compare with 0");
        constexpr Primitive ofFloat = isFloat(numberOf<To>)  ? Primitive::Resize
                                      : std::is_signed_v<To> ? Primitive::ToSigned
                                                             : Primitive::ToUnsigned;
        constexpr Primitive ofInteger = std::is_signed_v<Scalar> ? Primitive::FromSigned : Primitive::FromUnsigned;
        return Term<To>{
            value.formula,
            value.formula->add({isFloat(numberOf<Scalar>) ? ofFloat : ofInteger, numberOf<To>, {value.node}})};
    }
}

template <typename To, typename From>
[[nodiscard]] auto bitCast(From value) {
    static_assert(sizeof(To) == sizeof(ScalarOf<From>));
    if constexpr (!AnyTerm<From>)
        return std::bit_cast<To>(value);
    else if constexpr (numberOf<To> == numberOf<ScalarOf<From>>)
        return as<To>(value);
    else
        return Term<To>{value.formula, value.formula->add({Primitive::Reinterpret, numberOf<To>, {value.node}})};
}

/// The node of a term or a number as a T.
template <typename T, typename From>
[[nodiscard]] std::uint32_t nodeOf(From value, Formula& formula) {
    using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    if constexpr (AnyTerm<From>)
        return as<T>(value).node;
    else if constexpr (std::is_floating_point_v<T>)
        return formula.add({Primitive::Constant, numberOf<T>, {}, std::bit_cast<Bits>(static_cast<T>(value))});
    else
        return formula.add({Primitive::Constant, numberOf<T>, {}, static_cast<Bits>(static_cast<T>(value))});
}

template <typename First, typename... Rest>
[[nodiscard]] Formula& formulaOf(First first, [[maybe_unused]] Rest... rest) {
    if constexpr (AnyTerm<First>)
        return *first.formula;
    else
        return formulaOf(rest...);
}

/// A primitive of operands that are first converted to `Operand`.
template <typename Value, typename Operand = Value, typename... From>
[[nodiscard]] Term<Value> termOf(Primitive primitive, From... operands) {
    Formula& formula = formulaOf(operands...);
    return {&formula, formula.add({primitive, numberOf<Value>, {nodeOf<Operand>(operands, formula)...}})};
}

/// `condition ? a : b`, for which both have been computed.
template <typename Condition, typename A, typename B>
[[nodiscard]] auto pick(Condition condition, A a, B b) {
    static_assert(std::is_same_v<ScalarOf<Condition>, bool>);
    using T = CommonOf<A, B>;
    if constexpr (AnyTerm<Condition, A, B>) {
        Formula& formula = formulaOf(condition, a, b);
        const std::array operands{nodeOf<bool>(condition, formula), nodeOf<T>(a, formula), nodeOf<T>(b, formula)};
        return Term<T>{&formula, formula.add({Primitive::Pick, numberOf<T>, operands})};
    } else {
        return condition ? static_cast<T>(a) : static_cast<T>(b);
    }
}

/// `exact`, which differs from `loose` only in which NaN it is.
template <typename T>
[[nodiscard]] T upToNan([[maybe_unused]] T loose, T exact) {
    if constexpr (AnyTerm<T>)
        return termOf<ScalarOf<T>>(Primitive::UpToNan, loose, exact);
    else
        return exact;
}

template <typename T>
[[nodiscard]] constexpr Primitive bySign(Primitive ifSigned, Primitive ifUnsigned) {
    return std::is_signed_v<T> ? ifSigned : ifUnsigned;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LEEWAY_OF_TWO(name, Value, primitive)                                                                          \
    template <typename A, typename B>                                                                                  \
        requires AnyTerm<A, B>                                                                                         \
    [[nodiscard]] auto name(A a, B b) {                                                                                \
        using T = CommonOf<A, B>;                                                                                      \
        return termOf<Value, T>(primitive, a, b);                                                                      \
    }
#define LEEWAY_OF_ONE(name, primitive)                                                                                 \
    using std::name;                                                                                                   \
    template <typename T>                                                                                              \
    [[nodiscard]] Term<T> name(Term<T> a) {                                                                            \
        return termOf<T>(primitive, a);                                                                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

using std::copysign;
using std::fma;
using std::islessgreater;
using std::isnan;
using std::isunordered;

LEEWAY_OF_TWO(operator+, T, Primitive::Add)
LEEWAY_OF_TWO(operator-, T, Primitive::Subtract)
LEEWAY_OF_TWO(operator*, T, Primitive::Multiply)
LEEWAY_OF_TWO(operator/, T, Primitive::Divide) // Of floats.
LEEWAY_OF_TWO(operator&, T, Primitive::And)
LEEWAY_OF_TWO(operator&&, T, Primitive::And)
LEEWAY_OF_TWO(operator|, T, Primitive::Or)
LEEWAY_OF_TWO(operator||, T, Primitive::Or)
LEEWAY_OF_TWO(operator^, T, Primitive::Xor)
LEEWAY_OF_TWO(operator==, bool, Primitive::Equal)
LEEWAY_OF_TWO(operator<, bool, bySign<T>(Primitive::Less, Primitive::LessUnsigned))
LEEWAY_OF_TWO(copysign, T, Primitive::CopySign)
LEEWAY_OF_TWO(islessgreater, bool, Primitive::LessOrGreater)
LEEWAY_OF_TWO(isunordered, bool, Primitive::Unordered)
LEEWAY_OF_ONE(abs, Primitive::Abs) // Of floats.
LEEWAY_OF_ONE(sqrt, Primitive::SquareRoot)
LEEWAY_OF_ONE(rint, Primitive::Rint)
LEEWAY_OF_ONE(trunc, Primitive::Trunc)
LEEWAY_OF_ONE(floor, Primitive::Floor)
LEEWAY_OF_ONE(ceil, Primitive::Ceil)
LEEWAY_OF_ONE(popcount, Primitive::CountOnes)

#undef LEEWAY_OF_ONE
#undef LEEWAY_OF_TWO

[[nodiscard]] inline Term<bool> operator!(Term<bool> a) {
    return a ^ true;
}

template <typename T>
[[nodiscard]] Term<T> operator~(Term<T> a) {
    return a ^ static_cast<T>(-1);
}

template <typename T>
[[nodiscard]] Term<T> operator-(Term<T> a) {
    return std::is_integral_v<T> ? T{} - a : termOf<T>(Primitive::Negate, a);
}

template <typename A, typename B>
    requires AnyTerm<A, B>
[[nodiscard]] Term<bool> operator>(A a, B b) {
    return b < a;
}

template <typename A, typename B>
    requires AnyTerm<A, B>
[[nodiscard]] Term<bool> operator<=(A a, B b) {
    if constexpr (std::is_integral_v<CommonOf<A, B>>)
        return !(b < a);
    else
        return termOf<bool, CommonOf<A, B>>(Primitive::LessOrEqual, a, b);
}

template <typename A, typename B>
    requires AnyTerm<A, B>
[[nodiscard]] Term<bool> operator>=(A a, B b) {
    return b <= a;
}

template <typename A, typename B>
    requires AnyTerm<A, B>
[[nodiscard]] Term<bool> operator!=(A a, B b) {
    return !(a == b);
}

/// The count must be less than the width, here and for `>>`.
template <typename A, typename B>
    requires AnyTerm<A, B>
[[nodiscard]] auto operator<<(A a, B count) {
    return termOf<ScalarOf<A>>(Primitive::ShiftLeft, a, count);
}

template <typename A, typename B>
    requires AnyTerm<A, B>
[[nodiscard]] auto operator>>(A a, B count) {
    return termOf<ScalarOf<A>>(bySign<ScalarOf<A>>(Primitive::ShiftSigned, Primitive::ShiftUnsigned), a, count);
}

template <typename T>
[[nodiscard]] Term<bool> isnan(Term<T> a) {
    return isunordered(a, a);
}

template <typename A, typename B, typename C>
    requires AnyTerm<A, B, C>
[[nodiscard]] auto fma(A a, B b, C c) {
    return termOf<CommonOf<A, B, C>>(Primitive::Fma, a, b, c);
}

/// Of integers, as is `greater`.
template <typename A, typename B>
[[nodiscard]] auto lesser(A a, B b) {
    using T = CommonOf<A, B>;
    if constexpr (AnyTerm<A, B>)
        return termOf<T>(bySign<T>(Primitive::MinSigned, Primitive::MinUnsigned), a, b);
    else
        return pick(a < b, a, b);
}

template <typename A, typename B>
[[nodiscard]] auto greater(A a, B b) {
    using T = CommonOf<A, B>;
    if constexpr (AnyTerm<A, B>)
        return termOf<T>(bySign<T>(Primitive::MaxSigned, Primitive::MaxUnsigned), a, b);
    else
        return pick(a > b, a, b);
}

/// A generic lambda without captures, on sources of these types.
template <typename Lambda, typename... Sources>
struct Calculation {
    static auto call(Sources... sources) { return Lambda{}(sources...); }

    /// It lasts as long as the program.
    [[gnu::cold]] static const Formula& formula() {
        static const Formula whole = [] {
            Formula made;
            std::uint32_t next = 0;
            (made.add({Primitive::Input, numberOf<Sources>, {}, next++}), ...);
            [&]<std::uint32_t... I>(std::integer_sequence<std::uint32_t, I...>) {
                const auto result = Lambda{}(Term<Sources>{&made, I}...);
                static_assert(std::is_same_v<ScalarOf<decltype(result)>, decltype(call(Sources{}...))>);
                made.result = result.node;
            }(std::make_integer_sequence<std::uint32_t, sizeof...(Sources)>{});
            return made;
        }();
        return whole;
    }
};

} // namespace leeway::emulator
