#include "core/explore/errors/growth.h"
#include "core/explore/errors/lowering.h"
#include "core/explore/errors/rescore.h"
#include "core/workload/workload.h"
#include "tests/trial.h"

#include <algorithm>
#include <cmath>

namespace leeway {
namespace {

using ::testing::ElementsAre;
using testing::errorOf;
using ::testing::HasSubstr;
using testing::must;
using testing::toF16;
using testing::Trial;

Plan planOf(const std::string& choice) {
    return {must(parseChoice(choice))};
}

/// The NRMSE of 32 values.
double nrmseOf(auto exact, auto approximate) {
    double differences = 0;
    double squares = 0;
    for (int i = 0; i < 32; ++i) {
        differences += std::pow(static_cast<double>(approximate(i)) - exact(i), 2);
        squares += std::pow(static_cast<double>(exact(i)), 2);
    }
    return std::sqrt(differences / squares);
}

class CountingBackend : public Backend {
public:
    explicit CountingBackend(std::shared_ptr<Backend> real) : m_real(std::move(real)) {}
    [[nodiscard]] std::string name() const override { return m_real->name(); }
    [[nodiscard]] std::optional<GpuDescription> gpu() const override { return {}; }
    std::vector<Result<JobResult>> run(std::span<const Job> jobs, const RunOptions& options,
                                       const Control& control) override {
        runs += jobs.size();
        return m_real->run(jobs, options, control);
    }
    std::size_t runs = 0;

private:
    std::shared_ptr<Backend> m_real;
};

class Growth : public ::testing::Test {
protected:
    Explorer open(const std::string& steps, const std::string& top = "") {
        trial.write("k.toml", "format = 1\nsource = 'k.cu'\n" + top + "steps = [" + steps + R"(]
[buffers]
a = {type = "f32", shape = [32], expr = "i + 1", output = true}
b = {type = "f32", shape = [32]}
c = {type = "f32", shape = [32], expr = "i + 1"}
)");
        Environment environment = testing::emulatorEnvironment();
        environment.backend = backend = std::make_shared<CountingBackend>(environment.backend);
        return must(Explorer::open(trial.workload(), {}, environment));
    }

    /// Element `i` after some launches, with each product held in a type.
    template <typename Real>
    static auto after(std::uint64_t launches, Real factor, bool inF16 = false) {
        return [=](int i) {
            Real value = i + 1;
            for (std::uint64_t done = 0; done < launches; ++done)
                value = inF16 ? toF16(value * factor) : value * factor;
            return value;
        };
    }

    static void expectRoundingToF16(const ErrorGrowth& growth, const std::string& buffer) {
        const ErrorGrowth::Errors& errors = growth.curves.at(buffer).variant;
        ASSERT_EQ(errors.size(), growth.after.size());
        for (std::size_t point = 0; point < errors.size(); ++point)
            EXPECT_NEAR(errors[point].value(),
                        nrmseOf(after(growth.after[point], 1.01F), after(growth.after[point], 1.01F, true)), 1e-12)
                << growth.after[point];
    }

    Trial trial{"__global__ void k(const float* from, float* to) { float x = from[threadIdx.x] * 1.01f; "
                "to[threadIdx.x] = x; }"};
    std::string step = "{kernel = 'k', grid = [1], block = [32], args = ['a', 'b']}, {swap = ['a', 'b']}";
    std::shared_ptr<CountingBackend> backend;
};

TEST_F(Growth, FollowsSwapsInOneRunOfEachSide) {
    Explorer explorer = open("{repeat = 99, steps = [" + step + "]}");
    const Variant variant = must(explorer.evaluate(planOf("precision:x")));
    backend->runs = 0;
    const ErrorGrowth growth = must(errorGrowthOf(explorer.parts(), variant.plan));
    EXPECT_EQ(backend->runs, 2);
    EXPECT_EQ(growth.iterations, 99);
    ASSERT_EQ(growth.after.size(), 50);
    EXPECT_EQ(growth.after[1], 3);
    expectRoundingToF16(growth, "a");
    EXPECT_EQ(growth.curves.at("a").variant.back(), variant.figures.error);
}

TEST_F(Growth, GivesStoredBuffersInTheirDeclaredType) {
    Explorer explorer = open("{repeat = 5, steps = [" + step + "]}");
    expectRoundingToF16(must(errorGrowthOf(explorer.parts(), planOf("storage:a"))), "a");
    const Choice buffer{"storage", {"a"}, {{"to", "f16"}}};
    EXPECT_THAT(loweringChoicesOf(explorer.inventory()), ::testing::Contains(buffer));
    EXPECT_NEAR(must(lowerAlone(explorer.parts(), buffer)).error.value(),
                nrmseOf(after(5, 1.01F), after(5, 1.01F, true)), 1e-12);
}

TEST_F(Growth, CountsThePassesOfNestedAndSuccessiveRepeats) {
    Explorer explorer = open("{repeat = 3, index = 'o', steps = [{repeat = '2 + o', steps = [" + step +
                             "]}]}, {repeat = 2, steps = [" + step + "]}");
    const ErrorGrowth growth = must(errorGrowthOf(explorer.parts(), planOf("precision:x")));
    EXPECT_EQ(growth.iterations, 2 + 3 + 4 + 2);
    EXPECT_EQ(growth.after.size(), 11);
    expectRoundingToF16(growth, "a");
}

TEST_F(Growth, FollowsWhatChangesWhenOnlyALaterStepMakesTheOutput) {
    Explorer explorer = open("{repeat = 9, steps = [{kernel = 'k', grid = [1], block = [32], args = ['c', 'c']}]}, "
                             "{copy = {from = 'c', to = 'a'}}");
    const ErrorGrowth growth = must(errorGrowthOf(explorer.parts(), planOf("precision:x")));
    EXPECT_EQ(growth.curves.size(), 1);
    expectRoundingToF16(growth, "c");
}

TEST_F(Growth, ShowsTheBaselinesOwnAgainstDoubles) {
    Explorer explorer = open("{repeat = 10, steps = [" + step + "]}", "reference = 'f64'\n");
    const ErrorGrowth::Curve curve = must(errorGrowthOf(explorer.parts(), planOf("precision:x"))).curves.at("a");
    EXPECT_NEAR(curve.baseline[6].value(), nrmseOf(after(7, 1.01), after(7, 1.01F)), 1e-15);
    EXPECT_NEAR(curve.variant[6].value(), nrmseOf(after(7, 1.01), after(7, 1.01F, true)), 1e-12);
}

TEST(Lowering, GivesEachVariablesErrorAlone) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    float x = in[threadIdx.x];
    float exact = 2;
    float huge = 1e6f * n;
    float last = 2047.75f;
    double wide = exact;
    out[threadIdx.x] = x * wide * (huge / 1e7f);
    out[(int)last] = 0;
})");
    std::vector<Lowering> found;
    for (const Choice& choice : loweringChoicesOf(trial.explorer().inventory()))
        if (choice.technique == "precision")
            found.push_back(must(lowerAlone(trial.explorer().parts(), choice)));
    std::ranges::stable_sort(found, isWorse);
    std::vector<std::string> order;
    std::ranges::transform(found, std::back_inserter(order),
                           [](const Lowering& one) { return one.site() + ' ' + one.type(); });
    ASSERT_THAT(order, ElementsAre("k.last f16", "k.huge f16", "k.x f16", "k.exact f16", "k.wide f32"));
    EXPECT_THAT(toString(found[0].failure.value()), HasSubstr("k.cu:8: out-of-bounds write of element 2048"));
    EXPECT_FALSE(found[1].error);
    EXPECT_NEAR(found[2].error.value(), nrmseOf(Trial::input, [](int i) { return toF16(Trial::input(i)); }), 1e-12);
    EXPECT_EQ(found[3].error, 0);
    EXPECT_THAT(toStrings(loweringChoicesOf(trial.explorer().inventory(), "f32")),
                ElementsAre("precision:k.wide:to=f32"));
}

TEST(WideReference, EqualsAVersionInDoubles) {
    Trial trial(R"(#include <float.h>
#define SCALE 0.3f
struct Body { int id; float2 at; float mass; };
__constant__ float weights[2];
__device__ REAL soft(REAL x) { float exp = expf(-x); return __fdividef(1.f, 1 + exp); } // not a float3
template <typename T> __global__ void k(const T* in, Body* bodies, float4* out, float gain) {
    extern __shared__ float tile[];
    const int t = threadIdx.x;
    tile[t] = fminf(in[t] * SCALE, FLT_MAX);
    __syncthreads();
    const float near = tile[31 - t];
    bodies[t].mass = __fmaf_rn(bodies[t].at.y, gain, weights[1]) + bodies[t].id;
    out[t] = make_float4(soft(near), __sinf(near), rsqrtf(near + 1e-3F), __saturatef(near * 0x1.8p-2f) + (0xf - 15));
}
int main() { float host[4]; k<float><<<1, 32>>>(host, nullptr, nullptr, 1); })");
    trial.write("k.toml", R"(format = 1
source = "k.cu"
options = ["-DREAL=float"]
reference = "f64"
steps = [{kernel = "k<float>", grid = [1], block = [32], shared_bytes = 128, args = ["in", "bodies", "out", 0.1]}]
[buffers]
in = {type = "f32", shape = [32], expr = "(i * 37 % 101 + 1) / 7"}
out = {type = "f32", shape = [32, 4], output = true}
weights = {type = "f32", values = [0.5, 0.7], symbol = "weights"}
[buffers.bodies]
type = "struct Body"
shape = [32]
output = true
fields = {id = {expr = "i"}, at = {fill = 0.9}}
)");
    const Variant baseline = trial.run({});
    const auto referenceOf = [&](const char* output) { return baseline.figures.outputs.at(output).yardstick->values; };
    const Array out = referenceOf("out");
    ASSERT_EQ(out.type, ScalarType::F64);
    for (int t = 0; t < 32; ++t) {
        const double near = Trial::input(31 - t) * 0.3;
        const double expected[] = {1 / (1 + std::exp(-near)), std::sin(near), 1 / std::sqrt(near + 1e-3),
                                   std::min(near * 0.375, 1.0)};
        for (int lane = 0; lane < 4; ++lane)
            EXPECT_NEAR(out.at(4 * t + lane), expected[lane], 2e-15) << t << ' ' << lane;
        EXPECT_NEAR(referenceOf("bodies.mass").at(t), double{0.9F} * 0.1 + double{0.7F} + t, 1e-14);
    }
    EXPECT_EQ(baseline.outputs.at("out").type, ScalarType::F32);
    EXPECT_GT(baseline.figures.error.value(), 1e-9);
    EXPECT_LT(baseline.figures.error.value(), 1e-5);
    EXPECT_THAT(baseline.remarks, ::testing::Contains(HasSubstr("against an fp64 run")));
}

TEST(WideReference, RescoresAnExplorationAndBack) {
    Trial trial("__global__ void k(const float* in, float* out, int n) { float x = in[threadIdx.x] / 3; "
                "out[threadIdx.x] = x; }");
    Exploration plain = trial.explorer().exploration();
    plain.variants = {trial.run({}), trial.run({"precision:x"})};
    const Exploration wide = must(withReference(trial.explorer().parts(), plain, Reference::F64));
    const auto third = [](int i) { return Trial::input(i) / 3.0; };
    EXPECT_NEAR(wide.variants[0].figures.error.value(), nrmseOf(third, [](int i) { return Trial::input(i) / 3; }),
                1e-15);
    EXPECT_NEAR(wide.variants[1].figures.error.value(),
                nrmseOf(third, [](int i) { return toF16(Trial::input(i) / 3); }), 1e-12);

    must(saveExploration(trial.folder() / "x.leeway", wide));
    EXPECT_EQ(referenceOf(must(loadExploration(trial.folder() / "x.leeway"))), Reference::F64);
    const Exploration back = must(withReference(trial.explorer().parts(), wide, Reference::Baseline));
    EXPECT_EQ(back.settings, plain.settings);
    for (std::size_t at = 0; at < 2; ++at) {
        EXPECT_EQ(back.variants[at].figures.error, plain.variants[at].figures.error);
        EXPECT_EQ(back.variants[at].remarks, plain.variants[at].remarks);
    }
}

TEST(WideReference, IsRefusedWithTheLine) {
    const std::pair<const char*, const char*> cases[] = {
        {"out[0] = __float_as_int(in[0]);", "'__float_as_int' works on the bits of a float"},
        {"out[0] = *(const int*)in;", "memory is read as another type"},
        {"float x = in[0]; out[0] = reinterpret_cast<int&>(x);", "memory is read as another type"},
        {"union { float f; int i; } u; u.f = in[0]; out[0] = u.i;", "a union may give the bits"},
        {R"(float x; asm("ex2.approx.f32 %0, %1;" : "=f"(x) : "f"(in[0])); out[0] = x;)", "inline assembly"},
        {"if (n < 0) out[0] = tex1Dfetch<float>(n, 0);", "a texture cannot hold"},
        {"out[0] = PASTED(sqrt)(in[0]);", "'sqrtf' has no version for doubles"}};
    for (const auto& [body, reason] : cases) {
        Trial trial(
            std::string("#define PASTED(name) name##f\n__global__ void k(const float* in, float* out, int n) {\n") +
            body + "\n}");
        Explorer explorer =
            must(Explorer::open(trial.workload(), {settingFor(Reference::F64)}, testing::emulatorEnvironment()));
        EXPECT_THAT(errorOf(explorer.evaluate({})),
                    ::testing::AllOf(HasSubstr("k.cu:3: there can be no fp64 reference: "), HasSubstr(reason)));
    }
}

} // namespace
} // namespace leeway
