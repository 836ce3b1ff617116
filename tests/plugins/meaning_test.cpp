// Code in which a careless rewrite would compile and mean something else. Every value is a small whole number, which
// f16 holds exactly, so each choice must either be declined or change no result.

#include "tests/trial.h"

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

void expectHarmless(Trial& trial, const std::vector<std::string>& plan) {
    EXPECT_EQ(trial.outputOf(plan), trial.outputOf({})) << trial.run(plan).patch;
}

void expectSameFromNvcc(Trial& trial, const std::vector<std::string>& plan) {
    EXPECT_THAT(must(trial.explorer().exportPatch(must(parsePlan(plan)))).findings,
                ::testing::Contains(HasSubstr("bit for bit")));
}

TEST(Meaning, CallsReachTheSameCodeAndSeeTheSameValues) {
    Trial trial(R"(constexpr float TWO = 2;
struct Stack {
    float top;
    int size;
    __device__ float pop() { --size; return top; }
    template <int N> __device__ float get() const { return top + N; }
};
struct Counted { float value; mutable int reads; __device__ float get() const { ++reads; return value; } };
__device__ float2 operator*(float a, float2 b) { return {a * b.x, a * b.y}; }
__device__ void step(float& a, float by) { a += by; }
__device__ void step(double& a, double by) { a += 2 * by; }
__device__ void copy(float* to, const float* from) { to[0] = from[0]; }
__device__ void twice(float& a, const float& b) { a += b; a += b; }
__device__ void raise(float* all, const float& by) { all[0] += by; all[1] += by; }
__device__ void exchange(float& v, bool put) { __shared__ float box[32]; if (put) box[threadIdx.x] = v; else v = box[threadIdx.x]; }
__device__ float first(Stack* stacks) { return stacks[0].get<0>(); }
template <typename T> __device__ void grow(T& v) { v += 1; }
__device__ auto square(float side) -> decltype(side * side) { return side * side; }
__global__ void k(const float* in, float* out, int n) {
    out += 32 * threadIdx.x;
    struct Local { __device__ float get() const { float inner = 3; return inner; } };
    float s = TWO, a[2] = {1, 2}, b[2] = {3, 4}, self = 1, pair[2] = {2, 3}, given = 5, taken = 0, grown = 1, scale = 2;
    double d = 1;
    float2 v = {1, 2};
    __align__(16) float loaded[8];
    step(s, 1.0f), step(d, 1.0f);
    s *= TWO;
    copy(a, b);
    twice(self, self);
    float* alias = pair;
    raise(alias, pair[0]);
    exchange(given, true), exchange(taken, false);
    grow<float>(grown), grow(n);
    Stack stack = {7, 20}, stacks[1] = {};
    out[stack.size] = stack.pop();
    Counted counted = {1, 0};
    counted.get();
    for (int i = 0; i < n / 5; i++) reinterpret_cast<float4*>(loaded)[i] = make_float4(i, 1, 2, 3);
    for (int i = 0; i < 8; i++) out[12] += TWO;
    const auto scaled = [&](auto x) { return scale * x; };
    out[0] = s, out[1] = d, out[2] = a[1], out[3] = self, out[4] = pair[1], out[5] = taken, out[6] = grown + n;
    out[7] = counted.reads, out[8] = loaded[n % 8], out[9] = scaled(v).y + Local().get() + first(stacks) + square(3);
})");
    for (const std::string site : {"k.s", "k.d", "k.a", "k.self", "k.pair", "k.v", "k.loaded"})
        EXPECT_EQ(trial.answerOf("precision", site), "offered") << site;
    EXPECT_THAT(trial.answerOf("precision", "k.given"), HasSubstr("has a shared or static variable"));
    EXPECT_THAT(trial.answerOf("precision", "square.side"), HasSubstr("before its function's body"));
    const std::vector<std::string> plan{"precision:k", "perforate-loop:loop@39"};
    expectHarmless(trial, plan);
    expectSameFromNvcc(trial, plan);
}

TEST(Meaning, AConstReferenceIsNoCopyWhereThatShows) {
    Trial trial(R"(#pragma pack(push, 1)
struct Packed { char tag; float value; };
#pragma pack(pop)
__device__ float sumOfFour(const float& first) { const float4 v = reinterpret_cast<const float4&>(first); return v.x + v.w; }
__device__ float later(const float& value) { __syncthreads(); return value; }
__device__ void order(float& a, float& b) { if (a > b) { const float t = a; a = b; b = t; } }
__global__ void k(const float* in, float* out, int n) {
    __shared__ __align__(16) float punned[32], awaited[64], sorted[64], flat[32][32];
    __shared__ int votes[32];
    const int t = threadIdx.x;
    punned[t] = t, awaited[t] = t, sorted[t] = t % 3, sorted[32 + t] = 1, votes[t] = 0;
    for (int i = t; i < 1024; i += 32) flat[0][i] = i;
    const int& mine = votes[t];
    __syncthreads();
    atomicAdd(&votes[t / 2], 1);
    order(sorted[t], sorted[32 + t]);
    __syncthreads();
    float sum = 0;
    float& same = sum;
    for (int i = 0; i < 8; i++) { same += 1; sum += 1; }
    out[t] = sumOfFour(punned[t & ~3]) + later(awaited[t ^ 1]) + mine + sorted[t] + flat[t][1] + sum;
    out[32 + t] = sumOfFour(in[4 * t]) + in[t] + (reinterpret_cast<const Packed*>(in)[t].value > 0);
})");
    EXPECT_THAT(trial.answerOf("precision", "k.punned"), HasSubstr("its bytes are used as another type"));
    EXPECT_THAT(trial.answerOf("swizzle", "k.punned"), HasSubstr("may lead to its neighbours"));
    EXPECT_THAT(trial.answerOf("replicate", "k.votes"), HasSubstr("other than by reading it"));
    EXPECT_THAT(trial.run({"precision:awaited"}).patch, HasSubstr("later(const value_type& value)"));
    EXPECT_THAT(trial.refusalOf({"perforate-loop:loop@20"}), HasSubstr("add rescale=false"));
    expectHarmless(trial, {"swizzle:sorted,flat:hash=pad", "bypass-cache:in:warps=0", "precision:awaited"});
}

TEST(Meaning, InstancesOutsideTheWorkloadHaveASay) {
    Trial trial(R"(#include <cuda_fp16.h>
template <typename T, bool Vector> __global__ void k(const T* in, T* out, int n) {
    __shared__ __align__(16) float staged[4];
    if constexpr (Vector) *reinterpret_cast<float4*>(staged) = make_float4(1, 2, 3, 4);
    else staged[0] = 1;
    float sum = staged[0];
    T result = sum;
    out[0] = result;
}
void launch(__half* data) { k<__half, true><<<1, 1>>>(data, data, 1); })",
                "k<float, false>");
    EXPECT_THAT(trial.answerOf("precision", "k.staged"), HasSubstr("its bytes are used as another type (line 4)"));
    expectSameFromNvcc(trial, {"precision:sum,result"});
}

} // namespace
} // namespace leeway::testing
