// `math=narrow`. The generated kernels check its arithmetic bit for bit; these check what it reaches.

#include "tests/trial.h"

#include <cmath>
#include <regex>
#include <set>

namespace leeway::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSubsetOf;
using ::testing::Not;

std::set<std::string> opcodesOn(const std::string& type, const Variant& variant) {
    const std::regex opcode(R"(\b[a-z][a-z0-9.]*\.)" + type + R"([a-z0-9.]*)");
    const std::string ptx(variant.ptx.text());
    return {std::sregex_token_iterator(ptx.begin(), ptx.end(), opcode), {}};
}

/// The same kernel in double and, as a person would edit it, in float.
std::string kernelIn(const std::string& type, const std::string& f) {
    const std::string text = R"(#include <algorithm>
#include <cmath>
#define SQUARE(v) ((v) * (v))
#define GROWN(v) (0.3@ * (v) + (v))
#define RELU(v) ((v) > 0 ? (v) : 0)
#define SCALE(x, by) x = x * by
#define PI 3.14159265358979@
struct Span { REAL low, high; int tag; };
template <class T> __device__ T third(T x) { return x / 3; }
__device__ void grow(REAL& x) { x *= 1.1@; }
__device__ REAL bell(REAL d) {
    const REAL slope = 0.31938153@;
    REAL k = 1.0@ / (1.0@ + 0.2316419@ * fabs(d));
    d = exp(-0.5@ * d * d) * (k * (slope + k * -0.356563782@));
    if (d > 0.1@) return 1.0@ - d;
    return d;
}
__global__ void k(const float* in, float* out, int n) {
    __shared__ REAL tile[32];
    const int t = threadIdx.x;
    REAL sum = 0.0@, x = in[t], y;
    tile[t] = x / 7.0@;
    __syncthreads();
    for (int i = 0; i < n; i++) sum += tile[i] * x / (REAL)(i + 1);
    y = SQUARE(x + 0.1@) + GROWN(tile[1]) + RELU(x - 5.3@);
    SCALE(y, 0.3@);
    REAL larger = x > 5.1@ ? x : 0;
    grow(larger);
    REAL2 v = make_REAL2(x * 0.7@, y);
    v.x += pow(x, TWO) + std::max(x, y) + std::sqrt((REAL)n) + fmax(v.y, 0.0@);
    Span span = {x / 3, y / 3, t};
    span.high -= span.low * PI;
    auto product = x * y;
    out += 8 * t;
    out[0] = bell(sum * 0.01@);
    out[1] = third(y);
    out[2] = larger;
    out[3] = v.x;
    out[4] = span.high;
    out[5] = (int)(product * 1.7@);
    out[6] = __shfl_xor_sync(~0u, sum, 1);
    out[7] = log(x) * erf(y / 99) + cbrt(x) - tanh(x / 9) * floor(y) + atan2(x, y) + rsqrt(x);
})";
    const auto with = [](const std::string& in, const char* from, const std::string& to) {
        return std::regex_replace(in, std::regex(from), to);
    };
    return with(with(with(text, "REAL", type), "@", f), "TWO", f.empty() ? "2" : "2.0f");
}

TEST(Narrow, TurnsADoubleKernelIntoTheFloatOneThatAPersonWouldWrite) {
    Trial doubles(kernelIn("double", ""), "k", "'--fmad=false'");
    Trial floats(kernelIn("float", "f"), "k", "'--fmad=false'");
    const std::string choice = "precision:k:to=f32:math=narrow";
    EXPECT_NE(doubles.outputOf({}), floats.outputOf({}));
    EXPECT_EQ(doubles.outputOf({choice}), floats.outputOf({}));

    const Variant variant = doubles.run({choice});
    EXPECT_THAT(opcodesOn("f64", variant), ElementsAre());
    EXPECT_THAT(variant.patch, HasSubstr("+    float k = 1.0f / (1.0f + 0.2316419f * fabs(d));"));
    EXPECT_THAT(variant.patch, HasSubstr("+    __shared__ float tile[32];"));
    EXPECT_THAT(doubles.explorer().inventory().sites, Contains(::testing::Truly([](const SiteOffers& entry) {
                    return entry.site.id == "k" && entry.offers.at(0).suggested ==
                                                       decltype(Offer::suggested){{"to", "f32"}, {"math", "narrow"}};
                })));
}

TEST(Narrow, LeavesOnlyTheConversionsAtBuffersAndParameters) {
    Trial trial(R"(__global__ void k(const double* in, double* out, double alpha) {
    for (int i = 0; i < 9; i++)
        out[threadIdx.x] += alpha * in[i + threadIdx.x] - in[i];
})",
                "k", "'--fmad=false'");
    trial.write("k.toml", std::regex_replace(trial.read("k.toml"), std::regex("f32"), "f64"));
    const Variant variant = trial.run({"precision:k:to=f32:math=narrow"});
    EXPECT_THAT(opcodesOn("f64", variant),
                IsSubsetOf({"ld.param.f64", "ld.global.f64", "st.global.f64", "cvt.rn.f32.f64", "cvt.f64.f32"}));
    for (int t = 0; t < Trial::threads; ++t) {
        float sum = 0;
        for (int i = 0; i < 9; ++i)
            sum += 10 * Trial::input(i + t) - Trial::input(i);
        EXPECT_EQ(variant.outputs.at("out").at(t), sum);
    }
}

TEST(Narrow, LeavesNoDoubleOnTheWayToAStoredBuffer) {
    Trial trial(R"(__global__ void k(const double* in, double* out, int n) {
    const double mean = (in[threadIdx.x] + in[threadIdx.x + 1]) * 0.5;
    out[threadIdx.x] = mean;
    out[32 + threadIdx.x] = mean * in[n];
})");
    trial.write("k.toml", std::regex_replace(trial.read("k.toml"), std::regex("f32"), "f64"));
    const auto in = [](int i) { return toF16((i * 37 % 101 + 1) / 7.0); };
    for (const std::string to : {"f32", "f16"}) {
        const Variant variant = trial.run({"precision:k:math=narrow:to=" + to, "storage:in,out"});
        EXPECT_THAT(opcodesOn("f64", variant), ElementsAre()) << to;
        const float sum = to == "f32" ? in(3) + in(4) : toF16(in(3) + in(4));
        EXPECT_EQ(variant.outputs.at("out").at(3), toF16(sum / 2));
        EXPECT_EQ(variant.outputs.at("out").at(35), toF16(sum / 2 * in(10)));
    }
}

TEST(Narrow, TakesAVariableALoopAHelperOrACall) {
    Trial trial(R"(__device__ float third(float v) { return v / 3; }
__device__ float seventh(float v) { return v / 7; }
__global__ void k(const float* in, float* out, int n) {
    float x = in[1], sum = 0;
    float2 v = {in[1], in[1]};
    out[0] = x / 3 - in[2] / 7;
    for (int i = 3; i < 5; i++) sum += seventh(in[i]) + third(in[i]);
    out[1] = sum / 3;
    out[2] = third(in[1]);
    out[3] = sqrtf(in[1]) / 3;
    out[4] = v.x / 3;
    out[5] = v.y / 3;
})");
    const auto r = toF16;
    const auto in = Trial::input;
    const std::vector<float> exact = trial.outputOf({});
    const auto expectOnly = [&](const std::string& site, const std::map<int, float>& changed) {
        std::vector<float> expected = exact;
        for (const auto& [at, value] : changed)
            expected[at] = value;
        EXPECT_EQ(trial.outputOf({"precision:" + site + ":math=narrow"}), expected) << site;
    };
    expectOnly("x", {{0, r(r(r(in(1)) / 3) - r(r(in(2)) / 7))}});
    expectOnly("v.y", {{5, r(r(in(1)) / 3)}});
    expectOnly("call@10.14", {{3, r(std::sqrt(r(in(1)))) / 3}});
    expectOnly("third",
               {{1, ((in(3) / 7 + r(r(in(3)) / 3)) + (in(4) / 7 + r(r(in(4)) / 3))) / 3}, {2, r(r(in(1)) / 3)}});

    // `third` is also called from outside the loop.
    const auto term = [&](int i) { return r(r(r(in(i)) / 7) + r(in(i) / 3)); };
    expectOnly("loop@7", {{1, r(term(3) + term(4)) / 3}});
    EXPECT_THAT(trial.run({"precision:loop@7:math=narrow"}).remarks,
                Contains(HasSubstr("'third' still computes in its declared types: other code calls it too")));
    EXPECT_THAT(trial.refusalOf({"precision:loop@7"}),
                HasSubstr("'loop@7' has no variable to store as f16\n  add math=narrow"));
    EXPECT_THAT(trial.refusalOf({"precision:k:to=f32:math=narrow"}), HasSubstr("'k' is f32 already"));
}

TEST(Narrow, KeepsTheTypesThatOtherCodeSees) {
    Trial trial(R"(#define RELU(v) ((v) > 0 ? (v) : 0)
#define HIDDEN (in[0] * in[1])
#define SIZE_OF_SQUARE(v) sizeOf((v) * (v))
template <class T> __device__ int sizeOf(T) { return sizeof(T); }
template <class T> __device__ T halved(T x) { return x / 2; }
template <class T> __device__ int sizeOfHalf(T x) { return sizeOf(x / 2); }
__device__ int which(float) { return 1; }
__device__ int which(double) { return 2; }
struct Box { double side; __device__ Box(double s) : side(s * 2) {} };
constexpr __device__ double twice(double x) { return x * 2; }
__global__ void k(const float* in, float* out, int n) {
    double x = n / 4.0, a = 1, b = 2;
    const auto square = [](double v) { return v * v; };
    Box box(x);
    (n > 0 ? a : b) = 3;
    static_assert(twice(2) == 4, "");
    out[0] = sizeOf(x * 2) + 10 * which(x) + 100 * which(float(x) * 2) + 1000 * sizeOf(square(x));
    out[1] = halved(n + 1) + halved(x);
    out[2] = RELU(x * 0.5);
    out[3] = SIZE_OF_SQUARE(x + 1) + sizeOfHalf(x) + sizeOfHalf(in[0]) + box.side + a + twice(x);
    out[4] = HIDDEN;
    if (threadIdx.x == 0) printf("%g %g", x * 2, x);
})");
    const Variant baseline = trial.run({});
    for (const std::string format : {"f32", "f16"}) {
        const Variant variant = trial.run({"precision:k:math=narrow:to=" + format});
        EXPECT_TRUE(variant.outputs == baseline.outputs) << variant.patch;
        EXPECT_EQ(variant.printed, "5 2.5");
        EXPECT_THAT(variant.remarks,
                    Contains("Arithmetic on line 5 stays in its declared type: another instance of its "
                             "template does not compute in floating point there."));
        EXPECT_THAT(variant.remarks,
                    Contains(HasSubstr("line 10 stays in its declared type: its function is constexpr")));
    }
}

TEST(Narrow, ComposesWithStorageAndMerge) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    float w[2] = {in[40], in[41]};
    for (int i = 0; i < 2; i++)
        out[threadIdx.x] += w[i] * in[threadIdx.x + i] / (in[i] > 1 ? in[i] : 3);
})");
    const std::vector<float> out =
        trial.outputOf({"precision:loop@3:math=narrow", "storage:in,out", "merge:w:as=bf16"});
    const auto r = toF16;
    const auto in = [&](int i) { return r(Trial::input(i)); };
    for (int t = 0; t < Trial::threads; ++t)
        EXPECT_EQ(out[t], r(r(r(toBf16(in(40)) * in(t)) / 3) + r(r(toBf16(in(41)) * in(t + 1)) / in(1))));
}

/// Products of few bits, plus something far smaller, lie just beside a tie: rounding twice would show.
TEST(Narrow, FusesAlikeOnEveryCard) {
    const Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    for (int i = threadIdx.x; i < 1024; i += 32) {
        out[i] = in[i] * in[i + 7] + (i % 2 ? 1e-7f : -1e-7f);
        out[1024 + i] = in[i] * in[i + 1] - in[i + 2] * in[i + 3];
    }
})");
    for (const auto& [device, format, opcode] :
         {std::tuple("t4", "f16", "fma.rn.f16"), std::tuple("t4", "bf16", "fma.rm.f32"),
          std::tuple("a100-pcie-40gb", "bf16", "fma.rn.bf16")}) {
        Explorer explorer = must(Explorer::open(trial.workload(), {}, emulatorEnvironment(device)));
        const Variant variant =
            must(explorer.evaluate({must(parseChoice(std::string("precision:k:math=narrow:to=") + format))}));
        EXPECT_THAT(variant.ptx.text(), HasSubstr(opcode));
        EXPECT_THAT(variant.ptx.text(), Not(HasSubstr("fma.rn.f32")));
        const auto r = format[0] == 'f' ? toF16 : toBf16;
        const auto in = [&](int i) -> double { return r(Trial::input(i)); };
        const Array& out = variant.outputs.at("out");
        for (int i = 0; i < 1024; ++i) {
            ASSERT_EQ(out.at(i), r(in(i)*in(i + 7) + r(i % 2 != 0 ? 1e-7F : -1e-7F))) << device << " " << i;
            ASSERT_EQ(out.at(1024 + i), r(in(i)*in(i + 1) - r(in(i + 2) * in(i + 3)))) << device << " " << i;
        }
    }
}

} // namespace
} // namespace leeway::testing
