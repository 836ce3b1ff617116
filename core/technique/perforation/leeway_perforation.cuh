// Patterns of kept elements in a plane of height × width, and ways to fill in the others. A line is a plane of width 1.
// Written by Leeway; needs no other header.
//
//     const auto pattern = leeway::perforated::rows<2>(height, width);
//     const auto load = [&](int y, int x) { return picture[y * width + x]; };
//     float value = pattern.keeps(y, x) ? load(y, x) : rebuilt<linear>(pattern, y, x, load);
//
// (y, x) must lie in the plane. `load` is asked only for kept elements in it.
#if !defined(LEEWAY_PERFORATION_CUH) && defined(__CUDACC__)
#define LEEWAY_PERFORATION_CUH

#define LEEWAY_DEVICE __device__ __forceinline__

namespace leeway {
namespace perforated {

enum method { nearest, linear, stencil, none };

struct point { int y, x; };

// The kept elements on both sides of another, which lies `part` steps of `whole` from the first.
struct sides { point first, second; int part, whole; };

struct plane {
    int height, width;
    LEEWAY_DEVICE plane(int rows, int columns) : height(rows), width(columns) {}
    LEEWAY_DEVICE bool holds(int y, int x) const { return unsigned(y) < unsigned(height) && unsigned(x) < unsigned(width); }
};

// The kept place on a line that is closest to `at`, which lies `past` beyond one. The lower wins a tie.
template <int Period> LEEWAY_DEVICE int step_to_closest(int at, int past, int length) {
    return 2 * past > Period && at - past + Period < length ? Period - past : -past;
}

// Each pattern has `keeps`; `closest`; and `between`, which says whether there is a kept element on both sides.

template <int Period> struct rows : plane {
    using plane::plane;
    LEEWAY_DEVICE int past(int y, int) const { return unsigned(y) % Period; }
    LEEWAY_DEVICE bool keeps(int y, int x) const { return past(y, x) == 0; }
    LEEWAY_DEVICE point closest(int y, int x) const { return {y + step_to_closest<Period>(y, past(y, x), height), x}; }
    LEEWAY_DEVICE bool between(int y, int x, sides& found) const {
        found = {{y - past(y, x), x}, {y - past(y, x) + Period, x}, past(y, x), Period};
        return found.second.y < height;
    }
};

template <int Period> struct columns : plane {
    using plane::plane;
    LEEWAY_DEVICE int past(int, int x) const { return unsigned(x) % Period; }
    LEEWAY_DEVICE bool keeps(int y, int x) const { return past(y, x) == 0; }
    LEEWAY_DEVICE point closest(int y, int x) const { return {y, x + step_to_closest<Period>(x, past(y, x), width)}; }
    LEEWAY_DEVICE bool between(int y, int x, sides& found) const {
        found = {{y, x - past(y, x)}, {y, x - past(y, x) + Period}, past(y, x), Period};
        return found.second.x < width;
    }
};

template <int Period> struct checkerboard : plane {
    using plane::plane;
    LEEWAY_DEVICE int past(int y, int x) const { return unsigned(y + x) % Period; }
    LEEWAY_DEVICE bool keeps(int y, int x) const { return past(y, x) == 0; }
    LEEWAY_DEVICE point closest(int y, int x) const {
        const point before = on_diagonal(y, x, -past(y, x));
        if (Period == 2 || y + x - past(y, x) + Period > height + width - 2)
            return before;
        const point after = on_diagonal(y, x, Period - past(y, x));
        const int gain = square(before, y, x) - square(after, y, x);
        return gain > 0 || (gain == 0 && after.y < before.y) ? after : before;
    }
    LEEWAY_DEVICE bool between(int y, int x, sides& found) const {
        found = {{y, x - past(y, x)}, {y, x - past(y, x) + Period}, past(y, x), Period};
        return found.first.x >= 0 && found.second.x < width;
    }

private:
    static LEEWAY_DEVICE int square(point to, int y, int x) { return (to.y - y) * (to.y - y) + (to.x - x) * (to.x - x); }
    LEEWAY_DEVICE point on_diagonal(int y, int x, int steps) const {
        const int sum = y + x + steps;
        const int row = ::min(::max(y + (steps >> 1), ::max(0, sum - width + 1)), ::min(height - 1, sum));
        return {row, sum - row};
    }
};

// The plane as one line, row after row.
template <int Period> struct skip : plane {
    using plane::plane;
    LEEWAY_DEVICE int past(int y, int x) const { return unsigned(y * width + x) % Period; }
    LEEWAY_DEVICE bool keeps(int y, int x) const { return past(y, x) == 0; }
    LEEWAY_DEVICE point closest(int y, int x) const {
        return wrapped(y, x + step_to_closest<Period>(y * width + x, past(y, x), height * width));
    }
    LEEWAY_DEVICE bool between(int y, int x, sides& found) const {
        found = {wrapped(y, x - past(y, x)), wrapped(y, x - past(y, x) + Period), past(y, x), Period};
        return found.second.y < height;
    }

private:
    LEEWAY_DEVICE point wrapped(int y, int x) const {
        if (unsigned(x) < unsigned(width))
            return {y, x};
        const int at = y * width + x;
        return {at / width, at % width};
    }
};

// Looks up to `reach` elements away along each axis. With nothing kept there, an element is its own closest.
template <class Keep> struct custom_pattern : plane {
    enum { reach = 8 };
    Keep keeps;
    LEEWAY_DEVICE custom_pattern(int rows, int columns, Keep keep) : plane(rows, columns), keeps(keep) {}

    LEEWAY_DEVICE point closest(int y, int x) const {
        if (has(y - 1, x)) return {y - 1, x};
        if (has(y, x - 1)) return {y, x - 1};
        if (has(y, x + 1)) return {y, x + 1};
        if (has(y + 1, x)) return {y + 1, x};
        // A square twice as wide is searched until nothing outside it could be as close.
        point best = {y, x};
        for (int radius = 1, least = 1 << 30; radius <= reach; radius *= 2) {
            least = 1 << 30;
#pragma unroll 1
            for (int row = ::max(y - radius, 0); row <= ::min(y + radius, height - 1); ++row)
#pragma unroll 1
                for (int column = ::max(x - radius, 0); column <= ::min(x + radius, width - 1); ++column) {
                    const int square = (row - y) * (row - y) + (column - x) * (column - x);
                    if (square < least && keeps(row, column))
                        least = square, best = {row, column};
                }
            if (least < (radius + 1) * (radius + 1))
                break;
        }
        return best;
    }
    LEEWAY_DEVICE bool between(int y, int x, sides& found) const { return along(y, x, 0, 1, found) || along(y, x, 1, 0, found); }

private:
    LEEWAY_DEVICE bool has(int y, int x) const { return holds(y, x) && keeps(y, x); }
    LEEWAY_DEVICE int steps_to_kept(int y, int x, int down, int right) const {
        for (int steps = 1; steps <= reach; ++steps)
            if (has(y + steps * down, x + steps * right))
                return steps;
        return 0;
    }
    LEEWAY_DEVICE bool along(int y, int x, int down, int right, sides& found) const {
        const int back = steps_to_kept(y, x, -down, -right), on = back ? steps_to_kept(y, x, down, right) : 0;
        found = {{y - back * down, x - back * right}, {y + on * down, x + on * right}, back, back + on};
        return on > 0;
    }
};

template <class Keep> LEEWAY_DEVICE custom_pattern<Keep> custom(int height, int width, Keep keep) { return {height, width, keep}; }

// What a custom pattern's condition may call.
template <class Number> LEEWAY_DEVICE int sign_of(Number a) { return (a > 0) - (a < 0); }
template <class Number> LEEWAY_DEVICE auto size_of(Number a) -> decltype(+a) { return a < 0 ? -a : a; }
template <class Left, class Right> LEEWAY_DEVICE auto lesser(Left a, Right b) -> decltype(a + b) { return a < b ? a : b; }
template <class Left, class Right> LEEWAY_DEVICE auto greater(Left a, Right b) -> decltype(a + b) { return a > b ? a : b; }
template <class Whole> LEEWAY_DEVICE auto floor_div(Whole a, int b) -> decltype(+a) { return a / b - (a % b < 0); }
LEEWAY_DEVICE double product(double a, double b) { return __dmul_rn(a, b); }
LEEWAY_DEVICE long long product(long long a, long long b) { return a * b; }
template <int Power, class Number> LEEWAY_DEVICE Number power_of(Number a) {
    Number result = a;
    for (int factors = 1; factors < Power; ++factors)
        result = product(result, a);
    return result;
}

// Blends. Integers round to nearest, halves away from zero; 16-bit floats are blended as floats; vectors lane by lane.

template <class Number, class Sum> struct whole_blend {
    static LEEWAY_DEVICE Number share(Sum sum, int whole) { return Number((sum < 1 && sum != 0 ? sum - whole / 2 : sum + whole / 2) / Sum(whole)); }
    static LEEWAY_DEVICE Number two(Number a, Number b, int part, int whole) { return share(Sum(a) * (whole - part) + Sum(b) * part, whole); }
    static LEEWAY_DEVICE Number four(Number a, Number b, Number c, Number d) { return share(Sum(a) + b + c + d, 4); }
};

template <class Number, class Real> struct real_blend {
    static LEEWAY_DEVICE Number two(Number a, Number b, int part, int whole) {
        const Real step = Real(1) / whole;
        return Number(::fma(Real(a), (whole - part) * step, Real(b) * (part * step)));
    }
    static LEEWAY_DEVICE Number four(Number a, Number b, Number c, Number d) { return Number(((Real(a) + Real(b)) + (Real(c) + Real(d))) * Real(0.25)); }
};

template <class Value, class = void> struct blend : real_blend<Value, float> {};
template <> struct blend<double> : real_blend<double, double> {};
template <> struct blend<char> : whole_blend<char, int> {};
template <> struct blend<signed char> : whole_blend<signed char, int> {};
template <> struct blend<unsigned char> : whole_blend<unsigned char, unsigned> {};
template <> struct blend<short> : whole_blend<short, int> {};
template <> struct blend<unsigned short> : whole_blend<unsigned short, unsigned> {};
template <> struct blend<int> : whole_blend<int, long long> {};
template <> struct blend<unsigned> : whole_blend<unsigned, unsigned long long> {};
template <> struct blend<long> : whole_blend<long, long long> {};
template <> struct blend<unsigned long> : whole_blend<unsigned long, unsigned long long> {};
template <> struct blend<long long> : whole_blend<long long, long long> {};
template <> struct blend<unsigned long long> : whole_blend<unsigned long long, unsigned long long> {};

template <class Vector> struct blend<Vector, decltype(void(sizeof(Vector::x)))> {
    typedef decltype(Vector::x) lane;
    static LEEWAY_DEVICE const lane& at(const Vector& vector, unsigned n) { return reinterpret_cast<const lane*>(&vector)[n]; }
    static LEEWAY_DEVICE Vector two(Vector a, Vector b, int part, int whole) {
        Vector result;
#pragma unroll
        for (unsigned n = 0; n < sizeof(Vector) / sizeof(lane); ++n)
            reinterpret_cast<lane*>(&result)[n] = blend<lane>::two(at(a, n), at(b, n), part, whole);
        return result;
    }
    static LEEWAY_DEVICE Vector four(Vector a, Vector b, Vector c, Vector d) {
        Vector result;
#pragma unroll
        for (unsigned n = 0; n < sizeof(Vector) / sizeof(lane); ++n)
            reinterpret_cast<lane*>(&result)[n] = blend<lane>::four(at(a, n), at(b, n), at(c, n), at(d, n));
        return result;
    }
};

// The type in which an element is blended: for one that is stored in a narrower type, the declared one.
template <class Element, class = void> struct declared { typedef Element type; };
template <class Element> struct declared<Element, decltype(void(sizeof(typename Element::leeway_wide)))> { typedef typename Element::leeway_wide type; };
template <class Element> LEEWAY_DEVICE typename declared<Element>::type value_of(Element element) { return element; }

template <method Method> struct filler;

template <> struct filler<nearest> {
    template <class Value, class Pattern, class Load> static LEEWAY_DEVICE Value at(const Pattern& pattern, int y, int x, Load load) {
        const point from = pattern.closest(y, x);
        return load(from.y, from.x);
    }
};

template <> struct filler<linear> {
    template <class Value, class Pattern, class Load> static LEEWAY_DEVICE Value at(const Pattern& pattern, int y, int x, Load load) {
        sides both;
        if (!pattern.between(y, x, both))
            return filler<nearest>::at<Value>(pattern, y, x, load);
        return blend<Value>::two(load(both.first.y, both.first.x), load(both.second.y, both.second.x), both.part, both.whole);
    }
};

template <> struct filler<stencil> {
    template <class Value, class Pattern, class Load> static LEEWAY_DEVICE Value at(const Pattern& pattern, int y, int x, Load load) {
        const bool upright = y > 0 && y + 1 < pattern.height && pattern.keeps(y - 1, x) && pattern.keeps(y + 1, x);
        if (upright && pattern.width == 1)
            return blend<Value>::two(load(y - 1, x), load(y + 1, x), 1, 2);
        if (upright && x > 0 && x + 1 < pattern.width && pattern.keeps(y, x - 1) && pattern.keeps(y, x + 1))
            return blend<Value>::four(load(y - 1, x), load(y + 1, x), load(y, x - 1), load(y, x + 1));
        return filler<nearest>::at<Value>(pattern, y, x, load);
    }
};

template <> struct filler<none> {
    template <class Value, class Pattern, class Load> static LEEWAY_DEVICE Value at(const Pattern&, int, int, Load) { return Value(); }
};

// The value for an element that is not kept. With `none` it is zero.
template <method Method, class Pattern, class Load>
LEEWAY_DEVICE auto rebuilt(const Pattern& pattern, int y, int x, Load load) -> decltype(value_of(load(y, x))) {
    return filler<Method>::template at<decltype(value_of(load(y, x)))>(pattern, y, x, load);
}

// The value for any element.
template <method Method, class Pattern, class Load>
LEEWAY_DEVICE auto element(const Pattern& pattern, int y, int x, Load load) -> decltype(value_of(load(y, x))) {
    return pattern.keeps(y, x) ? value_of(load(y, x)) : rebuilt<Method>(pattern, y, x, load);
}

} // namespace perforated
} // namespace leeway

#undef LEEWAY_DEVICE

#endif
