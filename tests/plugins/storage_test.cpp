#include "tests/trial.h"

#include <fmt/core.h>

#include <cmath>
#include <regex>

namespace leeway::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

/// Rounds to nearest even in a binary format, with the C library's own arithmetic.
double roundedTo(double value, int digits, int leastExponent, double largest, bool saturates) {
    int exponent = 0;
    std::frexp(value, &exponent);
    const double unit = std::ldexp(1.0, std::max(exponent - 1, leastExponent) - digits + 1);
    const double rounded = value - std::remainder(value, unit);
    return std::abs(rounded) <= largest ? rounded : std::copysign(saturates ? largest : HUGE_VAL, value);
}

struct TypeCase {
    std::string declared;
    std::string to;
    std::function<double(double)> round; ///< Empty where the patch chooses a scale.
};

std::vector<TypeCase> everyType() {
    const auto f16 = [](double x) { return roundedTo(x, 11, -14, 65504, false); };
    const auto bf16 = [](double x) { return roundedTo(x, 8, -126, 3.38e38, false); };
    const auto e4m3 = [](double x) { return roundedTo(x, 4, -6, 448, true); };
    const auto e5m2 = [](double x) { return roundedTo(x, 3, -14, 57344, true); };
    std::vector<TypeCase> cases{{"f64", "f32", [](double x) { return static_cast<float>(x); }},
                                {"i32", "i16", [](double x) { return std::clamp(x, -32768.0, 32767.0); }},
                                {"i32", "i8", [](double x) { return std::clamp(x, -128.0, 127.0); }}};
    for (const char* declared : {"f32", "f64"})
        cases.insert(cases.end(), {{declared, "f16", f16},
                                   {declared, "bf16", bf16},
                                   {declared, "e4m3", e4m3},
                                   {declared, "e5m2", e5m2},
                                   {declared, "i16"},
                                   {declared, "i8"}});
    return cases;
}

/// The rounding of the scaled type that a patch gives a parameter. It must span the values with no more than 1% to
/// spare.
std::function<double(double)> scaledRounding(const std::string& patch, const std::string& parameter,
                                             const TypeCase& one, double span) {
    std::smatch found;
    EXPECT_TRUE(std::regex_search(patch, found, std::regex(R"(, (\d+), (-?\d+), (-?\d+)>\* )" + parameter + "\\b")));
    const double step = std::ldexp(std::stod(found[1]), std::stoi(found[2]));
    const double zero = std::stod(found[3]);
    const double half = one.to == "i8" ? 128 : 32768;
    EXPECT_NEAR(step * (2 * half - 1) / span, 1.005, 0.005) << parameter;
    const auto wide = [isFloat = one.declared == "f32"](double x) { return isFloat ? static_cast<float>(x) : x; };
    return [=](double x) {
        return wide(std::clamp(std::rint(wide(x * wide(1 / step))), zero - half, zero + half - 1) * step);
    };
}

class StorageOnEachCard : public ::testing::TestWithParam<const char*> {};

TEST_P(StorageOnEachCard, EqualsACpuEvaluationWithTheSameRoundings) {
    const std::vector<TypeCase> cases = everyType();
    std::string parameters, body, buffers, arguments;
    std::vector<std::string> plan;
    for (std::size_t c = 0; c < cases.size(); ++c) {
        const std::string& type = cases[c].declared;
        parameters += fmt::format("{}{}* b{}", c ? ", " : "",
                                  type == "f32"   ? "float"
                                  : type == "f64" ? "double"
                                                  : "int",
                                  c);
        body += fmt::format("b{}[i] *= 3;\n", c);
        // From below each format's subnormals to beyond its largest number, with ties among them.
        buffers += fmt::format("b{} = {{type = '{}', shape = [1024], output = true, expr = '{}'}}\n", c, type,
                               type == "i32" ? "(i - 500) * (i % 90)" : "(i - 512.25 + i % 2 / 7) * 2 ^ (i % 44 - 36)");
        arguments += fmt::format("{}'b{}'", c ? ", " : "", c);
        plan.push_back(fmt::format("storage:b{}:to={}", c, cases[c].to));
    }
    const Trial trial(fmt::format("__global__ void k({}) {{ int i = threadIdx.x;\n{}}}\n", parameters, body));
    trial.write("k.toml", fmt::format("format = 1\nsource = 'k.cu'\n[buffers]\n{}[[steps]]\nkernel = 'k'\ngrid = [1]\n"
                                      "block = [1024]\nargs = [{}]\n",
                                      buffers, arguments));
    Explorer explorer = must(Explorer::open(trial.workload(), {}, emulatorEnvironment(GetParam())));
    const Variant variant = must(explorer.evaluate(must(parsePlan(plan))));

    for (std::size_t c = 0; c < cases.size(); ++c) {
        const TypeCase& one = cases[c];
        const std::string name = fmt::format("b{}", c);
        const auto declared = [&](double x) { return one.declared == "f32" ? static_cast<float>(x) : x; };
        std::vector<double> inputs(1024);
        for (int i = 0; i < 1024; ++i)
            inputs[i] = one.declared == "i32" ? (i - 500) * (i % 90)
                                              : declared(std::ldexp(i - 512.25 + i % 2 / 7.0, i % 44 - 36));
        const auto [least, most] = std::ranges::minmax(inputs);
        const auto round = one.round ? one.round : scaledRounding(variant.patch, name, one, 3 * (most - least));
        for (int i = 0; i < 1024; ++i)
            ASSERT_EQ(variant.outputs.at(name).at(i), round(declared(round(inputs[i]) * 3)))
                << one.declared << " as " << one.to << ", from " << inputs[i];
    }
}

INSTANTIATE_TEST_SUITE_P(Architectures, StorageOnEachCard, ::testing::Values("t4", "a100-pcie-40gb", "h100-sxm"));

TEST(Storage, F16HalvesAStreamingKernelsSectors) {
    Trial trial("__global__ void k(const float* in, float* out, int n) {\n"
                "    for (int i = threadIdx.x; i < 2048; i += 32) out[i] = 2 * in[i];\n}\n");
    EXPECT_EQ(trial.run({}).figures.counters->globalSectors(), 2 * 2048 * 4 / 32);
    const Variant variant = trial.run({"storage:in,out"});
    EXPECT_EQ(variant.figures.counters->globalSectors(), 2 * 2048 * 2 / 32);
    EXPECT_EQ(variant.figures.conversion.value().bytes, 2 * 2048 * (4 + 2));
    EXPECT_THAT(variant.patch, HasSubstr("+__global__ void k(const leeway::stored_f16<float>* in, "
                                         "leeway::stored_f16<float>* out, int n) {"));
}

constexpr const char* roundabout = R"(
#define REAL float
#define RAISE(place, to) place = fmaxf(place, to)
#define AT(i) in[i]
__device__ float which(float) { return 1; }
template <class T> __device__ float which(T) { return 100; }
__device__ float first(const REAL* from);
__device__ float first(const REAL* from) { return *from; }
template <class T> __device__ T second(const T* __restrict__ from) { return from[1]; }
__host__ __device__ void bump(float& place) { place += 1; }
__device__ float* row(float* start, int r) { return start + 32 * r; }
__device__ float twice(const float& value) { return 2 * value; }
__device__ float4 operator+(const float4& a, const float4& b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
__global__ void other(float* p) { bump(*p); }
__global__ void k(const REAL* __restrict__ in, float out[], int n) {
    const int t = threadIdx.x;
    const float *p = in + t, scale = 0.5f, *q = nullptr;
    q = t % 2 ? p + 1 : &in[n];
    auto copy = p[0];
    copy += 0x1p-14f;
    float* mine = row(out, 0) + t;
    *mine = first(p) + second(q) + which(in[t]) + twice(in[2]) + twice(scale) + (copy - *p) * 0x1p14f;
    bump(*mine);
    float& near = out[32 + t];
    near = t > 3 ? in[t] : scale;
    near++;
    RAISE(out[64 + t], AT(t) * scale);
    out[96 + t] = __ldg(p) + __ldcs(&in[3]) + (q - in) + [=] { return q[0]; }();
    const float4 four = reinterpret_cast<const float4*>(in)[t];
    float4* to = (float4*)(out + 128);
    to[t] = four + __ldg((const float4*)in + 1) + ((const float4*)in)[2];
    to[t].y -= 1;
    float (*rows)[32] = (float (*)[32])out;
    rows[8][t] = rows[9][t] = min(in[t], in[t + 1]);
    __stcg(out + 320 + t, four.w);
}
)";

TEST(Storage, FollowsAliasesHelpersCastsAndMacros) {
    Trial trial(roundabout);
    // Small whole numbers, which each format holds exactly, so that any error is a change of meaning.
    trial.write("k.toml", std::regex_replace(trial.read("k.toml"), std::regex("expr = .*"), "expr = 'i * 7 % 11'"));
    const Variant variant = trial.run({"storage:in:to=e4m3", "storage:out"});
    EXPECT_EQ(variant.figures.error, 0);
    EXPECT_THAT(variant.patch, HasSubstr("void bump_approx(leeway::stored_f16<float>& place)"));
    EXPECT_EQ(trial.run({"storage:in,out:to=bf16", "bypass-cache:in:warps=0", "precision:scale"}).figures.error, 0);
}

TEST(Storage, ChangesBuffersThatSwapOrShareAParameterTogether) {
    Trial trial("__global__ void k(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x] / 3; }\n"
                "__global__ void last(const float* in, double* out) { out[threadIdx.x] = in[threadIdx.x]; }\n");
    trial.write("k.toml", R"(format = 1
source = "k.cu"
buffers.a = {type = "f32", shape = [4], fill = 100}
buffers.b = {type = "f32", shape = [4]}
buffers.c = {type = "f64", shape = [4], output = true}
steps = [{repeat = 2, steps = [{kernel = "k", grid = [1], block = [4], args = ["a", "b"]}, {swap = ["a", "b"]}]},
         {kernel = "last", grid = [1], block = [4], args = ["a", "c"]}]
)");
    const Variant variant = trial.run({"storage:b"});
    EXPECT_EQ(variant.outputs.at("c").at(0), toF16(toF16(100 / 3.0F) / 3));
    EXPECT_THAT(variant.remarks, Contains(HasSubstr("storage changes 'a' along with 'b'")));
    EXPECT_THAT(trial.refusalOf({"storage:a", "storage:b:to=bf16"}), HasSubstr("both decide how 'a' is stored"));
    EXPECT_THAT(trial.refusalOf({"storage:a:to=f32"}), HasSubstr("'a' is f32, and f32 is no narrower"));
}

TEST(Storage, DeclinesWhatCouldChangeItsMeaning) {
    Trial trial(R"(struct Held { float* p; };
__constant__ float fixed[32];
typedef float* Pointer;
__device__ float get(const float* p) { return *p; }
__global__ void k(float* a, float* b, float* c, Held d, Pointer e, volatile float* f, float* g, float* h, float* i,
                  cudaTextureObject_t j, float* l, int* m) {
    __shared__ float tile[32];
    atomicAdd(a, 1.0f);
    a[1] = *(int*)b;
    a[2] = get(c) + get(tile);
    a[3] = sizeof(*g) + *d.p + *e + *f + fixed[0] + tex1Dfetch<float>(j, 0);
    memcpy(h, tile, 8);
    Held kept{i};
    asm("st.f32 [%0], 0f00000000;" :: "l"(l));
    *m = 1;
})");
    std::string buffers;
    for (const char name : std::string("abcdefghijl"))
        buffers += fmt::format("{} = {{type = 'f32', shape = [32], output = true}}\n", name);
    trial.write("k.toml", "format = 1\nsource = 'k.cu'\n[buffers]\n" + buffers + R"(m = {type = "i32", shape = [1]}
s = {type = "f32", shape = [32], symbol = "fixed"}
[[steps]]
kernel = "k"
grid = [1]
block = [1]
args = ["a", "b", "c", {p = "d"}, "e", "f", "g", "h", "i", {"$texture" = "j"}, "l", "m"]
)");
    const std::map<std::string, std::string> expected{
        {"a", "its address is given to 'atomicAdd' (k.cu:8)"},
        {"b", "a pointer to it is cast to another type (k.cu:9)"},
        {"c", "a pointer to it is mixed with one that cannot be followed to a buffer (k.cu:10)"},
        {"d", "'k' takes it in 'Held d', which is no pointer to numbers or vectors (k.cu:5)"},
        {"e", "a typedef or a macro hides the type that a pointer to it points at (k.cu:5)"},
        {"f", "it is reached through a pointer to volatile (k.cu:5)"},
        {"g", "its type is asked for, by sizeof or decltype (k.cu:11)"},
        {"h", "its address is given to 'memcpy' (k.cu:12)"},
        {"i", "its address goes where it cannot be followed (k.cu:13)"},
        {"j", "'k' reads it through a texture (k.cu:5)"},
        {"l", "inline assembly is given its address (k.cu:14)"},
        {"m", "offered"},
        {"s", "it is the variable 'fixed', and only memory behind a pointer can change"}};
    for (const auto& [buffer, answer] : expected)
        EXPECT_EQ(trial.answerOf("storage", buffer), answer);
    EXPECT_THAT(trial.refusalOf({"storage:m"}), HasSubstr("'m' holds integers, so it cannot be f16"));
}

} // namespace
} // namespace leeway::testing
