#include "core/explore/ranges/ranges.h"

#include "tests/trial.h"

#include <fmt/format.h>

namespace leeway {
namespace {

using ::testing::HasSubstr;
using testing::must;
using testing::Trial;

std::shared_ptr<const Ranges> rangesIn(Trial& trial) {
    return must(rangesOf(trial.explorer().parts()));
}

/// As `accumulator@7 reaches_branch@9`.
std::string flagsOf(const Ranges& ranges, const std::string& site) {
    std::vector<std::string> flags;
    for (const ValueFlag& flag : ranges.sites.at(site).flags)
        flags.push_back(std::string(nameOf(flag.kind)) + (flag.where.line ? fmt::format("@{}", flag.where.line) : ""));
    return fmt::format("{}", fmt::join(flags, " "));
}

/// The minimum, the maximum and the smallest magnitude.
std::array<double, 3> boundsOf(const Ranges& ranges, const std::string& site) {
    const SeenValues seen = ranges.sites.at(site).range.value_or(SeenValues{});
    return {seen.minimum, seen.maximum, seen.smallestMagnitude};
}

constexpr const char* manyKinds = R"(struct Body { float3 at; float mass; int id; };
__device__ void halve(float& value) { value /= 2; }
__device__ float twice(float given) { return 2 * given; }
__global__ void k(const float* in, float* out, int n) {
    const int t = threadIdx.x;
    float centred = t - 7.5f;
    float big = 4096.0f * t;
    float justFits = 65519.0f;
    float tiny = 1e-9f * (t + 1);
    float passing = t == 3 ? 1e-12f : t;
    double wide = 1e300 * t;
    float list[4];
    for (int i = 0; i < 4; ++i)
        list[i] = -i * t;
    float2 pair = make_float2(t, 100 + t);
    Body body;
    body.at = make_float3(1, 2, t + 3);
    body.mass = 0.5f;
    body.id = t;
    __shared__ float tile[32];
    tile[t] = t + 1;
    float halved = 8;
    halve(halved);
    float sine, cosine;
    sincosf(0 * in[t], &sine, &cosine);
    float infinite = t ? 1.0f : -INFINITY;
    float unused = 0;
    if (n > 100) { float never = in[t]; unused = never; }
    __syncthreads();
    out[t] = centred;
    out[32 + t] = big + justFits + tiny + passing + list[t % 4] + pair.y + body.at.z * body.mass + tile[31 - t] + halved +
                  cosine + twice(t) + unused + (infinite > 0) + (wide > 1) > 0;
})";

void expectRangesOfManyKinds(const Ranges& ranges) {
    using Bounds = std::array<double, 3>;
    ASSERT_FALSE(ranges.runFailure) << toString(*ranges.runFailure);
    const std::pair<const char*, Bounds> expected[] = {{"k.centred", {-7.5, 23.5, 0.5}},
                                                       {"k.big", {0, 4096 * 31, 4096}},
                                                       {"k.wide", {0, 1e300 * 31, 1e300}},
                                                       {"k.list", {-93, 0, 1}},
                                                       {"k.pair.x", {0, 31, 1}},
                                                       {"k.pair.y", {100, 131, 100}},
                                                       {"k.pair", {0, 131, 1}},
                                                       {"k.body.at", {1, 34, 1}},
                                                       {"k.body.mass", {0.5, 0.5, 0.5}},
                                                       {"k.tile", {1, 32, 1}},
                                                       {"k.halved", {4, 8, 4}},
                                                       {"k.cosine", {1, 1, 1}},
                                                       {"twice.given", {0, 31, 1}},
                                                       {"k.infinite", {1, 1, 1}},
                                                       {"out", {-7.5, 23.5, 0.5}},
                                                       {"in", {1.0F / 7, 101.0F / 7, 1.0F / 7}}};
    for (const auto& [site, bounds] : expected)
        EXPECT_EQ(boundsOf(ranges, site), bounds) << site;
}

TEST(Ranges, AreThoseOfTheValuesWritten) {
    Trial trial(manyKinds);
    const auto ranges = rangesIn(trial);
    expectRangesOfManyKinds(*ranges);
    EXPECT_EQ(rangeText(ranges->sites.at("k.centred")), "-7.5 to 23.5, smallest magnitude 0.5");
    EXPECT_EQ(rangeText(ranges->sites.at("k.infinite")), "always 1, or not finite");
    EXPECT_EQ(rangeText(ranges->sites.at("k.never")), "no range: no number is written to it in this run");

    EXPECT_EQ(flagsOf(*ranges, "k.big"), "overflows_f16");
    EXPECT_EQ(flagsOf(*ranges, "k.tiny"), "underflows_f16");
    for (const char* harmless : {"k.justFits", "k.passing", "k.infinite", "out"})
        EXPECT_EQ(flagsOf(*ranges, harmless), "") << harmless;
    EXPECT_TRUE(ranges->sites.at("k.big").needsBf16());
    EXPECT_FALSE(ranges->sites.at("k.wide").needsBf16());
    EXPECT_EQ(rangesIn(trial), ranges);
}

TEST(Ranges, AreRecordedThroughNvccToo) {
    Trial trial(manyKinds, "k", "'--compiler=nvcc'");
    expectRangesOfManyKinds(*rangesIn(trial));
}

TEST(Ranges, FlagWhatValuesReach) {
    Trial trial(R"(__device__ float clamped(float v, float most) { return fminf(v, most); }
__device__ int cellOf(float position) { return (int)floorf(position); }
__device__ void pick(float from, int* into) { *into = (int)from; }
__device__ void meet() { __syncthreads(); }
__global__ void k(const float* in, float* out, int n) {
    const int t = threadIdx.x;
    float x = in[t], colour = in[t + 1], offset = in[t + 2];
    out[cellOf(clamped(x, 9))] = clamped(colour, 1);
    int slot;
    pick(offset, &slot);
    float loaded = *(in + slot);
    float2 p = make_float2(in[1], in[2]);
    out[64 + (int)p.x] = p.y + loaded;
    float size = in[t], tolerance = in[5], rest = in[6];
    while (size > 1) size /= 2;
    for (int i = 0; i < n; ++i) { if (tolerance * i > 9) break; out[100 + i] = 1; }
    bool goesOn = true;
    for (int i = 0; goesOn; ++i) if (rest < i) goesOn = false;
    float gate = in[0], sign = in[t], skipped = in[t];
    if (gate > 0) meet();
    out[200 + t] = sign > 3 ? 1.0f : 2.0f;
    if (skipped > 3) for (int i = 0; i < n; ++i) out[300 + i] = 1;
    float late = in[3], carried = in[4], walker = 0;
    p.x += late;
    for (int i = 0; i < n; ++i) { out[400 + (int)walker] = p.x; walker = carried; }
})");
    const auto ranges = rangesIn(trial);
    const std::pair<const char*, const char*> expected[] = {{"k.x", "reaches_address@8"},
                                                            {"cellOf.position", "reaches_address@8"},
                                                            {"k.colour", ""},
                                                            {"k.offset", "reaches_address@11"},
                                                            {"k.loaded", ""},
                                                            {"k.late", ""},
                                                            {"k.carried", "reaches_address@25"},
                                                            {"k.p.x", "reaches_address@13"},
                                                            {"k.p.y", ""},
                                                            {"k.p", "reaches_address@13"},
                                                            {"k.size", "reaches_loop_bound@15"},
                                                            {"k.tolerance", "reaches_loop_bound@16"},
                                                            {"k.gate", "reaches_barrier@20"},
                                                            {"k.rest", "reaches_loop_bound@18 reaches_branch@18"},
                                                            {"k.sign", "reaches_branch@21"},
                                                            {"k.skipped", "reaches_branch@22"},
                                                            {"out", ""}};
    for (const auto& [site, flags] : expected)
        EXPECT_EQ(flagsOf(*ranges, site), flags) << site;
    EXPECT_TRUE(ranges->sites.at("in").steersControl());
    EXPECT_FALSE(ranges->sites.at("k.sign").steersControl());
}

TEST(Ranges, FlagAccumulators) {
    Trial trial(R"(__device__ void addTo(float& total, float part) { total += part; }
__device__ float3 pulled(float3 force, float by) { force.x += by; return force; }
__global__ void k(const float* in, float* out, int n) {
    float sum = 0, spelled = 0, fused = 0, viaReference = 0, most = 0, once = in[0], reset;
    float3 force = make_float3(0, 0, 0);
    float each[10] = {}, rows[4] = {}, bins[16] = {};
    once += 1;
    for (int i = 0; i < n; ++i) {
        sum += in[i];
        spelled = in[i] + spelled;
        fused = fmaf(in[i], 2, fused);
        addTo(viaReference, in[i]);
        force = pulled(force, in[i]);
        most = fmaxf(most, in[i]);
        float fresh = in[i];
        fresh += 1;
        reset = in[i];
        reset += 1;
        each[i] += fresh * reset;
        for (int j = 0; j < 4; ++j) rows[j] += in[i + j];
    }
    atomicAdd(out, sum + spelled + fused + viaReference + force.x + most + once + each[1] + rows[2] + bins[0]);
})");
    const auto ranges = rangesIn(trial);
    const std::pair<const char*, int> sums[] = {{"k.sum", 9},           {"k.spelled", 10}, {"k.fused", 11},
                                                {"k.rows", 20},         {"k.force.x", 13}, {"pulled.force.x", 2},
                                                {"k.viaReference", 12}, {"out", 22}};
    for (const auto& [site, line] : sums)
        EXPECT_EQ(flagsOf(*ranges, site), fmt::format("accumulator@{}", line)) << site;
    for (const char* other : {"k.most", "k.once", "k.fresh", "k.reset", "k.each", "k.bins", "in"})
        EXPECT_EQ(flagsOf(*ranges, other), "") << other;
}

TEST(Ranges, OfBuffersCoverEveryStepAndFollowSwaps) {
    Trial trial("__global__ void k(const float* from, float* to, float factor) { to[threadIdx.x] = from[threadIdx.x] * "
                "factor; }");
    trial.write("k.toml", R"(format = 1
source = "k.cu"
[buffers]
a = {type = "f32", shape = [32], fill = 1, output = true}
b = {type = "f32", shape = [32], fill = 1}
[[steps]]
repeat = 4
index = "t"
steps = [{kernel = "k", grid = [1], block = [32], args = ["a", "b", "t < 2 ? 512 : 1 / 512"]}, {swap = ["a", "b"]}]
)");
    const auto ranges = rangesIn(trial);
    for (const char* buffer : {"a", "b"}) {
        EXPECT_EQ(boundsOf(*ranges, buffer), (std::array<double, 3>{1, 512 * 512, 1}));
        EXPECT_EQ(flagsOf(*ranges, buffer), "overflows_f16");
    }
}

TEST(Ranges, KeepTheFlagsOfTheSourceWhenTheRunFaults) {
    Trial trial(
        "__global__ void k(const float* in, float* out, int n) {\n float far = in[0] * 1e6f;\n out[(int)far] = 1; }");
    const auto ranges = rangesIn(trial);
    ASSERT_TRUE(ranges->runFailure);
    EXPECT_THAT(toString(*ranges->runFailure), HasSubstr("k.cu:3: out-of-bounds write"));
    EXPECT_EQ(flagsOf(*ranges, "k.far"), "reaches_address@3");
    EXPECT_EQ(rangeText(ranges->sites.at("k.far")), "no range: the run did not finish");
}

} // namespace
} // namespace leeway
