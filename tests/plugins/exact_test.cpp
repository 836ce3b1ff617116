// The techniques that change where data lies or how it is loaded, and no result.

#include "tests/trial.h"

namespace leeway::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

std::uint64_t conflictsOf(const Variant& variant) {
    return variant.figures.counters->bankConflicts;
}

/// The variant, whose outputs must be the baseline's.
Variant exactly(Trial& trial, const std::vector<std::string>& plan) {
    Variant variant = trial.run(plan);
    EXPECT_TRUE(variant.outputs == trial.run({}).outputs) << variant.patch;
    return variant;
}

TEST(Swizzle, CuresTheConflictsThatTheTraceShowsAndMakesNoOthers) {
    Trial trial(R"(#define SIDE 1 << 5
__global__ void k(const float* in, float* out, int n) {
    __shared__ float square[32][SIDE], flat[1024], odd[33 * 32];
    __shared__ double wide[32][16];
    __shared__ short small[32 * 64];
    const int t = threadIdx.x;
    for (int i = 0; i < 32; i++) {
        square[i][t] = flat[32 * i + t] = odd[33 * i + t] = in[32 * i + t];
        small[64 * t + i] = 32 * i + t;
        wide[t][i % 16] = i * t;
    }
    __syncthreads();
#pragma unroll 1
    for (int i = 0; i < n; i++)
        out[32 * i + t] = square[t][i] + flat[32 * t + i] + odd[33 * t + i] + small[64 * t + i] + wide[t][i];
})");
    ASSERT_GT(conflictsOf(trial.run({})), 2 * 10 * 31U);
    for (const std::string hash : {"auto", "xor", "pad"})
        EXPECT_EQ(conflictsOf(exactly(trial, {"swizzle:square,flat,odd,wide,small:hash=" + hash})), 0U) << hash;

    EXPECT_THAT(trial.run({"swizzle:square"}).patch,
                HasSubstr("+    __shared__ float square[32][(SIDE) + 1], flat[1024],"));
    EXPECT_THAT(trial.run({"swizzle:flat"}).patch,
                HasSubstr("leeway::swizzled<float[1024], leeway::xor_hash<5, 31>> flat;"));
    const Variant needless = trial.run({"swizzle:odd"});
    EXPECT_THAT(needless.patch, IsEmpty());
    EXPECT_THAT(needless.remarks, Contains(HasSubstr("'k.odd' is left as it is")));
    EXPECT_EQ(trial.outputOf({"swizzle:flat,square", "precision:flat,square"}),
              trial.outputOf({"precision:flat,square"}));
    EXPECT_FALSE(
        must(trial.explorer().exportPatch(must(parsePlan(std::vector<std::string>{"swizzle:square,small:hash=xor"}))))
            .differs);
}

TEST(Replicate, CountsTheSameWithAnyNumberOfCopies) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    __shared__ int bins[40];
    __shared__ unsigned pairs[3][5];
    for (int i = threadIdx.x; i < 40; i += 32)
        bins[i] = 7;
    if (threadIdx.x < 15)
        pairs[threadIdx.x / 5][threadIdx.x % 5] = 0;
    __syncthreads();
    for (int i = threadIdx.x; i < 2048; i += 32) {
        atomicAdd(bins + int(in[i]), 2);
        atomicSub(&bins[39], 1);
        atomicAdd(&pairs[i % 3][int(in[i]) / 3], 1);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < 40; i += 32)
        out[i] = max(bins[i], -5000);
    out[40 + threadIdx.x] = pairs[1][threadIdx.x % 5];
})");
    ASSERT_EQ(trial.outputOf({})[39], 7 - 2048);
    for (const int copies : {3, 32}) {
        const Variant variant = exactly(trial, {"replicate:bins,pairs:copies=" + std::to_string(copies)});
        EXPECT_EQ(variant.figures.kernels[0].resources.staticSharedBytes, copies * (40 + 15) * 4);
    }
    const Variant swept = exactly(trial, {"replicate:bins"});
    EXPECT_EQ(toString(swept.plan.front()), "replicate:k.bins:copies=auto");
    EXPECT_THAT(swept.remarks,
                Contains(AllOf(HasSubstr("modelled speed-ups"), HasSubstr("copies=2 "), HasSubstr("copies=32 "))));
    EXPECT_THAT(trial.refusalOf({"replicate:bins:copies=33"}),
                HasSubstr("'copies' must be auto or a whole number from 2 to 32"));
    EXPECT_THAT(trial.refusalOf({"replicate:bins:copies=2", "swizzle:bins:hash=xor"}),
                HasSubstr("where the elements of 'bins' lie"));
    EXPECT_EQ(trial.answerOf("precision", "k.bins"), "it holds no floating-point values");
}

TEST(SharedArrays, AreDeclinedWhereTheirLayoutOrASingleCountMatters) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    __shared__ int tickets[4], most[4], plain[4], bumped[4], large[8000];
    __shared__ __align__(16) float punned[8], rows[2][4];
    extern __shared__ int sized[];
    const int ticket = atomicAdd(&tickets[0], 1);
    atomicAdd(&most[0], 1), atomicMax(&most[0], 3), atomicAdd(&bumped[0], 1), atomicAdd(&large[n], 1);
    bumped[1]++;
    *reinterpret_cast<float4*>(&punned[4]) = {};
    float* row = rows[1];
    out[0] = ticket + plain[n % 4] + row[0] + large[0] + (n < 0 ? sized[0] : 0);
})");
    const std::map<std::pair<std::string, std::string>, std::string> reasons{
        {{"replicate", "k.tickets"}, "the value that the atomic returns is used (line 5)"},
        {{"replicate", "k.most"}, "an atomic that does not add"},
        {{"replicate", "k.plain"}, "it is no histogram"},
        {{"replicate", "k.bumped"}, "other than by reading it, setting it or adding to it atomically (line 7)"},
        {{"replicate", "k.large"}, "48 KiB"},
        {{"swizzle", "k.tickets"}, "offered"},
        {{"swizzle", "k.punned"}, "a pointer into it is taken"},
        {{"swizzle", "k.rows"}, "through a pointer"},
        {{"swizzle", "k.sized"}, "dynamic shared memory"}};
    for (const auto& [question, reason] : reasons)
        EXPECT_THAT(trial.answerOf(question.first, question.second), HasSubstr(reason)) << question.second;
}

TEST(BypassCache, ChangesTheLoadsOfOneBufferWhereverItsPointerGoes) {
    Trial trial(R"(#define SQUARE(x) ((x) * (x))
__device__ float second(const float* values) { return values[1]; }
__global__ void k(const float* in, float* out, int n) {
    __shared__ float staged[2];
    staged[1] = n;
    const float* row = in + 8 * threadIdx.x;
    const float4 four = reinterpret_cast<const float4*>(row)[1];
    const char byte = reinterpret_cast<const char*>(row)[2];
    out[threadIdx.x] = SQUARE(*row) + second(row) + second(staged) + __ldg(&row[2]) + four.w + byte;
    __syncthreads();
    for (int i = 0; i < n; i++)
        out[threadIdx.x] = out[threadIdx.x] / 3 + in[i];
})");
    std::string workload = trial.read("k.toml");
    trial.write("k.toml", workload.replace(workload.find("[32]"), 4, "[128]"));
    const Variant two = exactly(trial, {"bypass-cache:in:warps=2"});
    EXPECT_THAT(two.patch,
                AllOf(HasSubstr("return leeway::cached_by<2>(values[1]);"),
                      HasSubstr("SQUARE(leeway::cached_by<2>(*row))"), HasSubstr("leeway::ldg_cached_by<2>(&row[2])"),
                      HasSubstr("= out[threadIdx.x] / 3 + leeway::")));
    EXPECT_THAT(two.ptx.text(),
                AllOf(HasSubstr("ld.global.cg.v4"), Not(HasSubstr("ld.global.nc")), Not(HasSubstr("isspacep"))));
    EXPECT_THAT(exactly(trial, {"bypass-cache:out:warps=0"}).patch,
                HasSubstr("written_cached_by<0>(out[threadIdx.x]) / 3"));
    EXPECT_THAT(exactly(trial, {"bypass-cache:in"}).remarks,
                Contains(AllOf(HasSubstr("warps=0 "), HasSubstr("warps=2 "), Not(HasSubstr("warps=4")))));
    EXPECT_FALSE(must(trial.explorer().exportPatch(two.plan)).differs);
}

} // namespace
} // namespace leeway::testing
