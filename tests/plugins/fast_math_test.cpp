#include "tests/emulator/fixtures/forms.h"
#include "tests/trial.h"

#include <bit>
#include <cmath>
#include <functional>
#include <numbers>
#include <regex>
#include <sstream>

namespace leeway::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr double pi = std::numbers::pi;

/// A row of the table in docs/techniques/fast-math.md.
struct Bound {
    std::string code; ///< In x and y.
    std::function<double(double x, double y)> exact;
    /// The largest absolute error, given the exact result, or NaN where none is promised.
    std::function<double(double x, double y, double result)> error;
    std::string sweep; ///< x, as t goes from 0 to 1.
    std::string recordedForm;
    float recordedFactor = 1;
};

/// NVIDIA counts units in the last place from the correctly rounded result.
double ulps(double count, double result) {
    return count * std::ldexp(1, std::ilogb(result) - 23) + std::abs(static_cast<float>(result) - result);
}

std::vector<Bound> bounds() {
    const auto of = [](double (*function)(double)) { return [=](double x, double) { return function(x); }; };
    const auto relative = [](double power) {
        return [=](double, double, double r) { return std::exp2(power) * std::abs(r); };
    };
    const auto growing = [](double rate) {
        return [=](double x, double, double r) { return ulps(2 + std::floor(std::abs(rate * x)), r); };
    };
    const auto logarithm = [](double nearOne, auto elsewhere) {
        return
            [=](double x, double y, double r) { return x >= 0.5 && x <= 2 ? std::exp2(nearOne) : elsewhere(x, y, r); };
    };
    const auto threeUlps = [](double, double, double r) { return ulps(3, r); };
    const auto quotient = [](double, double y, double r) { return std::abs(y) <= 0x1p126 ? ulps(2, r) : NAN; };
    const auto wave = [](double x, double, double) {
        return std::abs(x) <= 2 * pi ? std::exp2(-20.5) : std::abs(x) <= 100 * pi ? std::exp2(-14.7) : NAN;
    };
    const auto power = [](double x, double y, double r) {
        return 0x1p-22 * (2 + std::abs(y) * std::max(1.0, std::abs(std::log2(std::abs(x))))) * std::abs(r);
    };
    const auto tangent = [](double, double, double r) {
        return std::abs(r) <= 1000 ? std::exp2(-19.5) * (1 + r * r) : NAN;
    };
    const std::string positive = "exp2(120 * (2 * t - 1) * (2 * t - 1) * (2 * t - 1))";
    const std::string angle = "314 * (2 * t - 1) * (2 * t - 1) * (2 * t - 1)";
    const std::string clamped = "min.f32 t0, f0, 3.14; max.f32 t0, t0, -3.14; ";
    const std::string lg2 = "lg2.approx.ftz.f32 ow, f0";
    return {
        {"x / y", std::divides(), quotient, positive, "div.approx.ftz.f32 ow, f0, f1"},
        {"1 / x", [](double x, double) { return 1 / x; }, growing(0), positive, "rcp.approx.ftz.f32 ow, f0"},
        {"sqrtf(x)", of(std::sqrt), relative(-23), positive, "sqrt.approx.ftz.f32 ow, f0"},
        {"rsqrtf(x)", [](double x, double) { return 1 / std::sqrt(x); }, relative(-22.9), positive,
         "rsqrt.approx.ftz.f32 ow, f0"},
        {"cbrtf(x)", of(std::cbrt), [=](double x, double, double r) { return power(x, 1.0 / 3, r); }, "-" + positive},
        {"exp2f(x)", of(std::exp2), growing(0), "250 * t - 125", "ex2.approx.ftz.f32 ow, f0"},
        {"expf(x)", of(std::exp), growing(1.173), "174 * t - 87"},
        {"exp10f(x)", [](double x, double) { return std::pow(10, x); }, growing(2.97), "74 * t - 37"},
        {"log2f(x)", of(std::log2), logarithm(-22, relative(-22)), positive, lg2},
        {"logf(x)", of(std::log), logarithm(-21.41, threeUlps), positive, lg2, std::numbers::ln2_v<float>},
        {"log10f(x)", of(std::log10), logarithm(-24, threeUlps), positive, lg2, static_cast<float>(std::log10(2.0))},
        {"powf(x, y)", [](double x, double y) { return std::pow(x, y); }, power, "exp2(40 * t - 20)"},
        {"sinf(x)", of(std::sin), wave, angle, clamped + "sin.approx.ftz.f32 ow, t0"},
        {"cosf(x)", of(std::cos), wave, angle, clamped + "cos.approx.ftz.f32 ow, t0"},
        {"tanf(x)", of(std::tan), tangent, "12.5 * t - 6.25"},
        {"tanhf(x)", of(std::tanh), relative(-11), "20 * t - 10", "tanh.approx.f32 ow, f0"}};
}

/// False if the bound promises nothing there: subnormal numbers count as zero.
bool checkBound(const Bound& bound, float x, float y, float result) {
    const double exact = bound.exact(x, y);
    if (!std::isnormal(x) || !std::isnormal(y) || !std::isnormal(static_cast<float>(exact)) ||
        std::isnan(bound.error(x, y, exact)))
        return false;
    EXPECT_LE(std::abs(result - exact), bound.error(x, y, exact)) << bound.code << " at " << x << ", " << y;
    return true;
}

TEST(FastMath, KeepsToEachBoundOverASweep) {
    constexpr int points = 8192;
    const std::vector<Bound> all = bounds();
    std::string source = "__device__ void approximate(int which, float x, float y, float* out) {\n";
    std::string kernel =
        "__global__ void k(const float* in, float* out, int n) {\n"
        "for (int i = threadIdx.x; i < 8192; i += 32) { const double t = (i + 0.37) / 8192; float* to = out + 3 * i;\n";
    for (std::size_t i = 0; i < all.size(); ++i) {
        source += "if (which == " + std::to_string(i) + ") *out = " + all[i].code + ";\n";
        kernel += "to[0] = " + all[i].sweep + "; to[1] = 0.7f * in[i % 101] - 5.05f; approximate(" + std::to_string(i) +
                  ", to[0], to[1], to + 2); to += 3 * 8192;\n";
    }
    Trial trial(source + "}\n" + kernel + "}}");
    trial.write("k.toml",
                std::regex_replace(trial.read("k.toml"), std::regex("2048"), std::to_string(3 * points * all.size())));
    std::string choice;
    for (std::size_t i = 0; i < all.size(); ++i)
        choice += (i == 0 ? "fast-math:call@" : ",call@") + std::to_string(i + 2);

    const std::vector<float> out = trial.outputOf({choice});
    const float* point = out.data();
    for (const Bound& bound : all) {
        int checked = 0;
        for (int i = 0; i < points && !HasFailure(); ++i, point += 3)
            checked += checkBound(bound, point[0], point[1], point[2]) ? 1 : 0;
        ASSERT_GT(checked, 0.99 * points) << bound.code;
    }
}

/// The emulator's approximations are better than a card's, so the bounds also face an H200's results.
TEST(FastMath, BoundsHoldForRecordedResults) {
    constexpr std::size_t recordStride = 11;
    const std::string records = must(readFile(sourcePath("tests/emulator/fixtures/recorded.txt")));
    const auto asFloat = [](std::uint64_t bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); };
    const std::vector<std::uint64_t> xs = operandValues("f0");
    const std::vector<std::uint64_t> ys = operandValues("f1");
    for (const Bound& bound : bounds()) {
        if (bound.recordedForm.empty())
            continue;
        std::istringstream results(records.substr(records.find('\t', records.find("\n" + bound.recordedForm + "\t"))));
        int checked = 0;
        for (std::size_t i = 0; i < xs.size(); i += recordStride) {
            std::uint64_t result = 0;
            results >> std::hex >> result;
            const float x = asFloat(xs[i]);
            checked += checkBound(bound, bound.recordedForm.starts_with("min") ? std::clamp(x, -3.14F, 3.14F) : x,
                                  bound.code == "x / y" ? asFloat(ys[i]) : 1, asFloat(result) * bound.recordedFactor)
                           ? 1
                           : 0;
        }
        EXPECT_GT(checked, 50) << bound.code;
    }
}

TEST(FastMath, KeepsTypesAndSignsAndComposes) {
    Trial trial(R"(#include <cmath>
#define RATIO(a, b) ((a) / (b))
#define TWICE(v) ((v) + (v))
#define ROOT sqrtf
template <class T> __device__ int sizeOf(T) { return sizeof(T); }
template <class T> __device__ T third(T x) { return x / 3; }
template <class T> __device__ T fifth(T x) { return x/5; }
__global__ void k(const float* in, float* out, int n) {
    float x = in[1], y = in[2], sum = 0, s, c;
    double d = in[3];
    out[0] = sizeOf(x / n) + 10 * sizeOf(d / x) + 100 * sizeOf(std::exp(x)) + 1000 * sizeOf(log(n) * pow(x, 2));
    out[1] = powf(-x, 2) + powf(-x, 3) + powf(x - x, y - y) + cbrtf(-y);
    out[2] = TWICE(x / y) + ROOT(x);
    out[3] = RATIO(x, y);
    out[4] = third(x) + third(n) + fifth(x) + fifth(d);
    out[5] = x / 4;
    y /= x + 1;
    d /=in[4];
    sincosf(x, &s, &c);
    for (int i = 0; i < n; i++)
        sum += in[i]/x;
    out[6] = y + d + s * c + sum;
})");
    const std::vector<float> exact = trial.outputOf({});
    const auto expectNear = [&](const std::vector<std::string>& plan, const std::vector<float>& expected,
                                double share) {
        const std::vector<float> out = trial.outputOf(plan);
        for (int i = 0; i < 7; ++i)
            EXPECT_NEAR(out[i], expected[i], share * std::abs(expected[i])) << i << "\n" << trial.run(plan).patch;
    };
    expectNear({"fast-math:k", "fast-math:call@17"}, exact, 1e-5);
    const std::vector<std::vector<std::string>> others{
        {"precision:k:math=narrow"}, {"precision:d:to=f32:math=narrow", "merge:k.x,y", "perforate-loop:loop@20"}};
    for (std::vector<std::string> plan : others) {
        const std::vector<float> expected = trial.outputOf(plan);
        plan.emplace_back("fast-math:k");
        expectNear(plan, expected, 2e-3);
    }

    EXPECT_THAT(trial.run({"fast-math:call@17"}).patch, HasSubstr("+    y /= leeway::fast(x + 1);"));
    EXPECT_THAT(trial.run({"fast-math:k"}).ptx.text(), Not(HasSubstr("sqrt.rn")));
    EXPECT_THAT(trial.run({"fast-math:k"}).remarks,
                Contains(HasSubstr("skips an operation on line 14: it is in the body of a macro")));
    EXPECT_THAT(trial.answerOf("fast-math", "call@14"), HasSubstr("in the body of a macro"));
    EXPECT_THAT(trial.answerOf("fast-math", "call@6"), HasSubstr("in every instance of its template"));
    EXPECT_THAT(trial.answerOf("fast-math", "call@16"), HasSubstr("turns it into a multiplication"));
}

} // namespace
} // namespace leeway::testing
