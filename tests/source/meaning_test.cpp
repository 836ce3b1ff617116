// What Leeway compiles must mean what nvcc would compile, so nvcc gives the expected values here.

#include "tests/source/opened.h"

#include <fmt/core.h>

namespace leeway::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

/// The body appends its findings to `out` with `put`. NVRTC's code must give the same as nvcc's from the whole file.
void expectSameAsNvcc(const std::string& top, const std::string& body) {
    const Trial trial(top + "\n#define put(...) (*out++ = (__VA_ARGS__))\n" +
                      "__global__ void k(const float* in, float* out, int n) {\n" + body + "\n}\n");
    Opened opened(trial);
    ASSERT_TRUE(opened.builder.canCrossCheck()) << opened.builder.baseline().remarks.at(0);
    const Program whole = must(opened.builder.throughNvcc(opened.builder.baseline(), {}));
    const Variant own = must(opened.evaluator.baseline({}));
    const Variant nvcc = must(opened.evaluator.evaluate({.program = whole}, {}));
    for (int i = 0; i < Trial::elements; ++i)
        EXPECT_EQ(own.outputs.at("out").at(i), nvcc.outputs.at("out").at(i)) << "finding " << i;
}

class Meaning : public ::testing::Test {
    void SetUp() override {
        if (!hasNvcc())
            GTEST_SKIP() << "nvcc is not installed";
    }
};

TEST_F(Meaning, EveryConditionGoesAsInNvccsDevicePass) {
    std::string body;
    for (const char* macro : {"__NVCC__",
                              "__CUDACC__",
                              "__CUDACC_RTC__",
                              "__CUDACC_VER_MAJOR__",
                              "__CUDACC_VER_MINOR__",
                              "__CUDACC_VER_BUILD__",
                              "__CUDA_API_VER_MAJOR__",
                              "__CUDA_ARCH__",
                              "__CUDA_ARCH_LIST__",
                              "__CUDA__",
                              "__NVPTX__",
                              "__clang__",
                              "__clang_major__",
                              "__GNUC__",
                              "__GNUC_MINOR__",
                              "__GLIBC__",
                              "__linux__",
                              "__x86_64__",
                              "__LP64__",
                              "__cplusplus",
                              "CUDA_VERSION",
                              "CUDART_VERSION",
                              "THREAD_NUM",
                              "BUFSIZ",
                              "UINT16_MAX",
                              "INT_MAX",
                              "RAND_MAX",
                              "FLT_DIG",
                              "EAGAIN",
                              "pow",
                              "uint"})
        body += fmt::format("#ifdef {0}\nput({0});\n#else\nput(-1);\n#endif\n"
                            "#if {0} > 9\nput(1);\n#elif {0}\nput(2);\n#else\nput(3);\n#endif\n",
                            macro);
    expectSameAsNvcc("#include <cerrno>", body);
}

TEST_F(Meaning, AHeadersMacrosHoldFromWhereItIsIncluded) {
    expectSameAsNvcc(R"(#ifdef CUDA_VERSION
#define EARLY 1
#else
#define EARLY 2
#endif
#define NDEBUG
#include <cassert>
#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <cuda.h>
#include <math_constants.h>
#define LIMIT(type, which) type##_##which
struct Pair { char tag; int value; };)",
                     R"(put(EARLY); put(CUDA_VERSION); assert(n < 0);
#if CUDA_VERSION >= 11000 && __has_include(<unistd.h>)
put(7);
#endif
static_assert(offsetof(Pair, value) == 4, "");
constexpr float endless = INFINITY;
put(LIMIT(FLT, MAX)); put(FLT_EPSILON); put(DBL_MIN * 1e300); put(M_PI); put(CUDART_PI_F); put(INT64_C(1) << 40);
put(endless > FLT_MAX); put(HUGE_VAL > DBL_MAX); put(__float_as_int(NAN) >> 20); put(SIZE_MAX);)");
}

TEST_F(Meaning, MathsFunctionsAndIntegerTypesAreTheHostLibrarys) {
    std::string body = "const float x = in[3]; const double d = in[4]; const int i = n - 7;\n";
    for (const char* name : {"pow", "std::pow", "atan2", "fmod", "fmin", "fmax", "fdim", "hypot", "copysign",
                             "remainder", "nextafter", "min", "max"})
        for (const char* arguments : {"x, x", "x, i", "i, x", "x, d", "i, i", "d, i"})
            if (name[0] != 'm' || std::string_view(arguments).find('i') == std::string_view::npos)
                body += fmt::format("put(Kind<decltype({}({}))>::value);\n", name, arguments);
    for (const char* call : {"sqrt(i)", "std::exp(i)", "floor(i)", "abs(x)", "std::abs(-1L)", "isnan(x)", "signbit(d)",
                             "std::isfinite(x)", "fma(x, x, i)", "lround(i)", "int64_t()", "std::uint64_t()",
                             "intptr_t()", "int_fast16_t()", "ssize_t()", "ulong()"})
        body += fmt::format("put(Kind<decltype({})>::value);\n", call);
    for (const char* type : {"float", "double", "short", "unsigned", "int64_t", "uint8_t"})
        body += fmt::format("{{ using L = std::numeric_limits<{0}>; put(L::digits); put(L::is_signed);"
                            "constexpr {0} all[] = {{L::min(), L::max(), L::lowest(), L::epsilon(), L::infinity()}};"
                            "for (int j = 0; j < sizeof all; ++j) put(((const char*)all)[j]); }}\n",
                            type);
    expectSameAsNvcc(
        R"(#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
template <class T> struct Kind : std::integral_constant<int, sizeof(T) + 100 * std::is_floating_point_v<T>> {};
template <> struct Kind<long> { static constexpr int value = 20; };
template <> struct Kind<unsigned long> { static constexpr int value = 21; };
__device__ int kindOf(float) { return 1; }
__device__ int kindOf(double) { return 2; })",
        body + "put(kindOf(pow(x, 2))); put(pow(x, 3) - x * x * x); put(pow(d, i)); put(std::clamp(x, 0.f, 1.f));");
}

TEST(Branches, FollowTheTimingSize) {
    Trial trial(R"(#if SIZE > 100
#define LARGE
#endif
__global__ void k(const float* in, float* out, int n) {
#if defined(LARGE) && defined(__GNUC__)
    __shared__ volatile float tile[64];
    out[0] = tile[n];
#endif
#ifdef __CUDACC_RTC__
    __shared__ volatile float other[1000];
    out[1] = other[n];
#endif
})");
    trial.write("k.toml", trial.read("k.toml") + "[defines]\nSIZE = 'n'\n[timing]\nn = 200\n");
    Opened opened(trial);
    const Build& baseline = opened.builder.baseline();
    EXPECT_EQ(baseline.program.resources.at("k").staticSharedBytes, 0);
    EXPECT_EQ(must(opened.builder.atTimingSize(baseline, {})).resources.at("k").staticSharedBytes, 256);
}

TEST_F(Meaning, TheCrossCheckTellsOfOtherOutputsAndRegisters) {
    // The device code has no host methods, which this can see.
    const Trial trial(R"(struct Shape { static void describe(); };
template <class T> constexpr auto isDescribed(int) -> decltype(T::describe(), true) { return true; }
template <class T> constexpr bool isDescribed(long) { return false; }
__global__ void k(const float* in, float* out, int n) { out[0] = 1 + isDescribed<Shape>(0) + isDescribed<int>(0); })");
    Opened opened(trial);
    EXPECT_THAT(opened.crossCheck(), Contains(HasSubstr("The outputs of nvcc's code differ from the baseline's")));

    Program other = opened.builder.baseline().program;
    EXPECT_EQ(opened.builder.compareRegisters(other), std::nullopt);
    const int own = std::exchange(other.resources.at("k").registers, 99);
    EXPECT_THAT(opened.builder.compareRegisters(other).value_or(""),
                HasSubstr(fmt::format("nvcc gives 'k' 99 registers, not {}.", own)));
}

TEST_F(Meaning, TheCrossCheckIsSilentWhenTheDeviceCodeAgrees) {
    const Trial trial("__global__ void k(const float* in, float* out, int n) { out[0] = in[n] * 3; }\n"
                      "int main() { return undeclared; }\n");
    EXPECT_THAT(Opened(trial).crossCheck(), ::testing::IsEmpty());
}

} // namespace
} // namespace leeway::testing
