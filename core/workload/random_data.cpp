#include "core/workload/random_data.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

namespace leeway {

namespace {

/// Steele, Lea and Flood, "Fast splittable pseudorandom number generators" (2014), with Stafford's 13th mix.
class SplitMix64 {
public:
    explicit SplitMix64(std::uint64_t seed) : m_state(seed) {}

    std::uint64_t next() {
        std::uint64_t bits = m_state += 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    /// In [0, 1).
    double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

private:
    std::uint64_t m_state;
};

/// The natural logarithm by the series of 2 atanh, because the last bit of std::log differs between libraries.
double portableLog(double value) {
    int exponent = 0;
    double mantissa = std::frexp(value, &exponent);
    if (mantissa < std::numbers::sqrt2 / 2) {
        mantissa *= 2;
        --exponent;
    }
    const double ratio = (mantissa - 1) / (mantissa + 1);
    double series = 0;
#pragma GCC unroll 11
    for (int odd = 21; odd > 0; odd -= 2)
        series = series * (ratio * ratio) + 1.0 / odd;
    return 2 * ratio * series + exponent * std::numbers::ln2;
}

/// Two standard normal values, by Marsaglia's polar method.
std::array<double, 2> normalPair(SplitMix64& random) {
    while (true) {
        const double x = 2 * random.fraction() - 1;
        const double y = 2 * random.fraction() - 1;
        if (const double square = x * x + y * y; square > 0 && square < 1) {
            const double scale = std::sqrt(-2 * portableLog(square) / square);
            return {x * scale, y * scale};
        }
    }
}

std::optional<WideInteger> wholeValue(const Number& number) {
    const double whole = std::nearbyint(number.real);
    if (number.exact || !(std::abs(number.real - whole) <= 1e-9) || std::abs(whole) > 0x1p64)
        return number.exact;
    return static_cast<WideInteger>(whole);
}

Failure badRange(const Number& low, const Number& high, const Location& where, std::string_view why) {
    return badInput(where, fmt::format("the range [{}, {}) of 'uniform' {}", toString(low), toString(high), why));
}

Result<Array> uniformIntegers(ScalarType type, const Shape& shape, const Number& low, const Number& high,
                              SplitMix64 random, const Location& where) {
    const std::optional<WideInteger> first = wholeValue(low);
    const std::optional<WideInteger> end = wholeValue(high);
    if (!first || !end)
        return badRange(low, high, where, fmt::format("must have whole ends that fit {}", nameOf(type)));
    if (*first >= *end)
        return badRange(low, high, where, "is empty");
    ArrayBuilder array(type, shape);
    if (!array.store(0, Number::integer(*first)) || !array.store(0, Number::integer(*end - 1)))
        return badRange(low, high, where, fmt::format("is outside the range of {}", nameOf(type)));
    const auto width = static_cast<unsigned __int128>(*end - *first);
    for (std::uint64_t index = 0, count = array.size(); index < count; ++index)
        std::ignore = array.store(index, {.exact = *first + static_cast<WideInteger>(width * random.next() >> 64)});
    return array.finish();
}

} // namespace

std::uint64_t defaultSeed(std::string_view bufferName) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char letter : bufferName)
        hash = (hash ^ letter) * 0x100000001b3;
    return hash;
}

Result<Array> uniformArray(ScalarType type, const Shape& shape, const Number& low, const Number& high,
                           std::uint64_t seed, const Location& where) {
    SplitMix64 random(seed);
    if (!isFloat(type))
        return uniformIntegers(type, shape, low, high, random, where);
    const double width = high.real - low.real;
    if (!std::isfinite(width) || !fits(type, low.real) || !fits(type, high.real))
        return badRange(low, high, where, fmt::format("is outside the range of {}", nameOf(type)));
    if (width <= 0)
        return badRange(low, high, where, "is empty");

    constexpr int mostDraws = 1000;
    ArrayBuilder array(type, shape);
    for (std::uint64_t index = 0, count = array.size(); index < count; ++index) {
        for (int draws = 0;; ++draws) {
            if (draws == mostDraws)
                return badRange(low, high, where, fmt::format("is too narrow for {}", nameOf(type)));
            storeScalar(type, low.real + width * random.fraction(), array.element(index));
            if (const double stored = loadScalar(type, array.element(index)); stored >= low.real && stored < high.real)
                break;
        }
    }
    return array.finish();
}

Result<Array> normalArray(ScalarType type, const Shape& shape, double mean, double deviation, std::uint64_t seed,
                          const Location& where) {
    if (!std::isfinite(mean) || !std::isfinite(deviation) || deviation < 0)
        return badInput(where, fmt::format("'normal' takes a mean and a standard deviation of 0 or more, not [{}, {}]",
                                           mean, deviation));
    SplitMix64 random(seed);
    ArrayBuilder array(type, shape);
    std::array<double, 2> pair{};
    for (std::uint64_t index = 0, count = array.size(); index < count; ++index) {
        if (index % 2 == 0)
            pair = normalPair(random);
        const double value = mean + deviation * pair[index % 2];
        const Number number{isFloat(type) ? value : std::nearbyint(value)};
        if (!array.store(index, number))
            return badInput(where, fmt::format("element {} of 'normal' {}", describeElement(shape, index),
                                               describeMisfit(type, number)));
    }
    return array.finish();
}

} // namespace leeway
