#include "tests/trial.h"

#include <cmath>

namespace leeway::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const auto r = toF16;
const auto in = Trial::input;

/// The first results of a plan, which nvcc must give too for the exported patch.
std::vector<float> checkedOutput(Trial& trial, const std::vector<std::string>& plan, std::size_t count) {
    const ExportedPatch patch = must(trial.explorer().exportPatch(must(parsePlan(plan))));
    EXPECT_THAT(patch.findings, Contains(HasSubstr("bit for bit"))) << patch.text;
    std::vector<float> out = trial.outputOf(plan);
    out.resize(count);
    return out;
}

TEST(Aliases, EachWriteInAHelperRoundsForThatCallerAlone) {
    Trial trial(R"(__device__ void grow(float& sum, float by);
template <typename T> __device__ void shrink(T* values) { T third = values[0] / 3; values[1] = third; values[1] += third; }
template <int N, typename T> __device__ void fill(T (&values)[N], const T* from) { for (int i = 0; i < N; i++) values[i] = from[i]; }
__device__ float last(const float* values, int n) { const float* end = values + n; return max(*--end, 0.f); }
__device__ int last(const int* values, int n) { return -1; }
__global__ void k(const float* in, float* out, int n) {
    if (threadIdx.x > 0) return;
    float low = in[1], plain = in[1], list[3];
    grow(low, in[2]);
    grow(plain, in[2]);
    grow(out[2], in[2]);
    fill<3, float>(list, in + 4);
    shrink(list + 1);
    out[0] = low, out[1] = plain, out[3] = last(list, 3), out[4] = last(in, 3) + last(&n, 1);
}
__device__ void grow(float& sum, float by) {
    sum += by;
    sum /= 3;
}
)");
    const float third = r(in(5)) / 3;
    const std::vector<float> expected{r(r(r(in(1)) + in(2)) / 3), (in(1) + in(2)) / 3, in(2) / 3, r(r(third) + third),
                                      in(2) - 1};
    EXPECT_EQ(checkedOutput(trial, {"precision:low,list"}, 5), expected);
    EXPECT_EQ(trial.outputOf({"merge:low,list"}), trial.outputOf({"precision:low,list"}));
    EXPECT_THAT(trial.run({"precision:low"}).patch,
                HasSubstr("+template <typename sum_type>\n+__device__ void grow(sum_type& sum, float by) {\n"));
    EXPECT_THAT(trial.siteIds(), Not(Contains("grow.sum")));
}

TEST(Aliases, ArraysThatSwapChangeTogether) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    __shared__ float a[32], b[32];
    float *from = a, *to, own = in[3];
    to = b;
    float& mine = own;
    from[threadIdx.x] = in[threadIdx.x];
    for (int i = 0; i < 3; i++) {
        __syncthreads();
        to[threadIdx.x] = from[threadIdx.x ^ 1] / 3;
        float* spare = from;
        from = to;
        to = spare;
    }
    mine /= 7;
    out[2 * threadIdx.x] = from == b ? max(from[threadIdx.x], 0.f) : 0;
    out[2 * threadIdx.x + 1] = own;
})");
    EXPECT_THAT(checkedOutput(trial, {"precision:a,own"}, 2),
                ElementsAre(r(r(r(r(in(1)) / 3) / 3) / 3), r(r(in(3)) / 7)));
    EXPECT_THAT(trial.run({"precision:a"}).remarks, Contains(HasSubstr("'b' changes with 'k.a'")));
    EXPECT_EQ(trial.run({"precision:a", "precision:b"}).patch, trial.run({"precision:a"}).patch);
    EXPECT_THAT(trial.refusalOf({"precision:a", "precision:b:to=bf16"}), HasSubstr("conflicts"));
}

TEST(Aliases, VectorsAndStructsChangeWholeOrByMember) {
    Trial trial(R"(struct Body {
    float3 at;
    float mass, load[2];
    int id;
    __device__ float weight() const { return mass * id; }
    __device__ float& operator[](int i) { return load[i]; }
};
__device__ void operator+=(float3& a, const float3& b) { a.x += b.x; a.y += b.y; a.z += b.z; }
__device__ void halve(float3& a) { a.y /= 3; a.y /= 3; }
__global__ void k(const float* in, float* out, int n) {
    __shared__ float4 tile[32];
    tile[threadIdx.x] = reinterpret_cast<const float4*>(in)[threadIdx.x];
    __syncthreads();
    if (threadIdx.x > 0) return;
    const float4& next = tile[1];
    float3 sum{in[1], in[2], in[3]};
    sum += make_float3(next.x, next.y, next.z);
    halve(sum);
    Body body = {sum, in[9], {}, 3};
    body[1] = in[10];
    body.mass /= 7;
    const Body copy = body;
    sum = {in[11], sum.y, max(sum.z, 0.f)};
    out[0] = sum.x, out[1] = sum.y, out[2] = sum.z, out[3] = body.weight(), out[4] = copy.load[1], out[5] = body.at.x;
})");
    EXPECT_THAT(trial.siteIds(), ::testing::IsSupersetOf({"k.sum", "k.sum.y", "k.body.at", "k.body.load", "k.tile.w"}));
    EXPECT_THAT(trial.siteIds(), Not(Contains("k.body.id")));
    const auto b = toBf16;
    EXPECT_THAT(checkedOutput(trial, {"precision:sum.y,body.mass", "precision:sum.z:to=bf16"}, 6),
                ElementsAre(in(11), r(r(r(r(in(2)) + in(5)) / 3) / 3), b(b(in(3)) + in(6)), r(r(in(9)) / 7) * 3, in(10),
                            in(1) + in(4)));
    EXPECT_THAT(checkedOutput(trial, {"precision:tile,body", "merge:sum"}, 6),
                ElementsAre(r(in(11)), r(r(r(r(in(2)) + r(in(5))) / 3) / 3), r(r(in(3)) + r(in(6))),
                            r(r(in(9)) / 7) * 3, r(in(10)), r(r(in(1)) + r(in(4)))));
    EXPECT_EQ(trial.run({"precision:tile"}).figures.kernels[0].resources.staticSharedBytes, 32 * 4 * 2);
    EXPECT_EQ(trial.run({"precision:sum.x,sum"}).patch, trial.run({"precision:sum"}).patch);
    EXPECT_THAT(trial.refusalOf({"precision:sum", "precision:sum.x:to=bf16"}), HasSubstr("the type of 'sum.x'"));
}

TEST(Aliases, ALibraryIsLentTheDeclaredType) {
    Trial trial(R"(#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
namespace cg = cooperative_groups;
__global__ void k(const float* in, float* out, int n) {
    __shared__ cub::BlockReduce<float, 32>::TempStorage room;
    float whole, most = in[threadIdx.x], items[2];
    __align__(16) float four[4];
    const float part = modff(in[1] * 1000, &whole);
    most = cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), most, cg::greater<float>());
    cub::LoadDirectBlocked(threadIdx.x, in, items);
    const float least = cub::BlockReduce<float, 32>(room).Reduce(items, cuda::minimum<>());
    *reinterpret_cast<float4*>(four) = reinterpret_cast<const float4*>(in)[1];
    if (threadIdx.x == 0)
        out[0] = whole, out[1] = part, out[2] = most, out[3] = least, out[4] = four[n / 5], out[5] = sizeof four;
})");
    float most = 0;
    for (int i = 0; i < Trial::threads; ++i)
        most = std::max(most, in(i));
    const float scaled = in(1) * 1000;
    std::vector<float> out = trial.outputOf({"precision:whole,most,items,four"});
    out.resize(6);
    EXPECT_THAT(out, ElementsAre(r(std::trunc(scaled)), scaled - std::trunc(scaled), r(most), r(in(0)), r(in(6)), 16));
}

TEST(Aliases, ParametersAndDynamicSharedMemoryGetAStandIn) {
    Trial trial(R"(__constant__ float gain[2] = {3, 7};
__device__ float scaled(const float x, float2 by) {
    by.x /= gain[1];
    return x * by.x;
}
__global__ void k(const float* in, float* out, int n) {
    extern __shared__ float rows[];
    float* upper = &rows[32];
    rows[threadIdx.x] = in[threadIdx.x];
    upper[threadIdx.x] = in[threadIdx.x] / gain[0];
    __syncthreads();
    out[threadIdx.x] = scaled(rows[33] + rows[2], make_float2(in[3], 0));
})");
    trial.write("k.toml", trial.read("k.toml") + "shared_bytes = 256\n");
    const std::vector<std::string> plan{"precision:rows", "precision:scaled.x,by.x:to=bf16"};
    EXPECT_THAT(checkedOutput(trial, plan, 1),
                ElementsAre(toBf16(r(in(1) / 3) + r(in(2))) * toBf16(toBf16(in(3)) / 7)));
    EXPECT_THAT(trial.run(plan).remarks, Contains(HasSubstr("less dynamic shared memory")));
}

TEST(Aliases, WhatCouldMeanSomethingElseIsDeclined) {
    Trial trial(R"(struct Holder { float* at; __device__ void hold(float* p) { at = p; } };
__device__ float* middle(float* values) { return values + 1; }
__device__ const float& larger(const float& a, const float& b) { return a > b ? a : b; }
__device__ void maybe(float* p) { if (p) *p = 1; }
__device__ float other() { extern __shared__ int bits[]; return bits[0]; }
__global__ void k(const float* in, float* out, int n) {
    __shared__ float total, punned[4];
    extern __shared__ float overlaid[];
    float either[2] = {}, returned[2] = {}, held = 0, kept = 1,  optional = 0, ordered = 0, cast[4] = {};
    float2 walked = {};
    atomicAdd(&total, 1.f);
    *reinterpret_cast<float4*>(punned) = {};
    const float* source = n > 0 ? either : in;
    Holder holder;
    holder.hold(&held);
    const float& best = larger(kept, in[0]);
    maybe(&optional);
    maybe(nullptr);
    float* first = &walked.x;
    float2* pairs = (float2*)cast;
    out[0] = (modff(in[0], &ordered), ordered) + *source + *middle(returned) + *holder.at + best + first[1] + pairs->x;
    out[1] = n < 0 ? overlaid[0] + other() : 0;
})");
    const std::map<std::string, std::string> reasons{
        {"k.total", "its address goes to 'atomicAdd', which needs its present type (line 11)"},
        {"k.punned", "its bytes are used as another type"},
        {"k.overlaid", "another extern __shared__ array lies in the same memory"},
        {"k.either", "shares a pointer with 'in'"},
        {"k.returned", "'values' would have to change with it, but its address is returned (line 2)"},
        {"k.held", "its address goes to 'hold'"},
        {"k.kept", "its address is returned"},

        {"k.optional", "a call gives it a null pointer"},
        {"k.ordered", "its address goes to 'modff'"},
        {"k.cast", "its bytes are used as another type"},
        {"k.walked.y", "a pointer to one of its members is taken"}};
    for (const auto& [site, reason] : reasons)
        EXPECT_THAT(trial.answerOf("precision", site), HasSubstr(reason)) << site;
}

} // namespace
} // namespace leeway::testing
