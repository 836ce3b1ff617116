// Running only what a fault can reach must give what running everything does.

#include "core/explore/faults/fault_subject.h"
#include "gpu-backends/emulator/emulator.h"
#include "tests/trial.h"

#include <set>

namespace leeway::testing {
namespace {

const char* const reachSource = R"(
__constant__ float gains[4];
__device__ int tickets;
#define I (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void smooth(float* to, const float* from, int n, float gain) {
    __shared__ float tile[34];
    for (int j = threadIdx.x; j < 34; j += 32)
        tile[j] = from[min(max((int)blockIdx.x * 32 + j - 1, 0), n - 1)];
    __syncthreads();
    to[I] = gain * fmaxf(tile[threadIdx.x], 0.5f * (tile[threadIdx.x + 1] + tile[threadIdx.x + 2]));
}
__global__ void vote(int* bins, float* sum, const float* from) {
    atomicAdd(&bins[(int)(from[I] * 64) & 63], 1);
    const float pair = from[I] + __shfl_xor_sync(~0u, from[I], 1);
    if (blockIdx.x % 3 == 0)
        atomicAdd(sum, pair);
}
__global__ void queue(int* order, const float* from) {
    if (from[I] > 0.9f)
        order[atomicAdd(&tickets, 1)] = I;
}
// Neighbouring blocks write bytes of the same words.
__global__ void bytes(unsigned char* to, const float* from) {
    to[threadIdx.x * gridDim.x + blockIdx.x] = from[I] * gains[I % 4] * 50;
}
// Each block reads what the one before it wrote.
__global__ void chain(float* values) { values[I] = fminf(values[I], blockIdx.x ? values[I - 32] + 0.1f : 1); }
__global__ void decide(int* count, float* scale, const float* from) {
    count[0] = 1 + (int)(from[0] + from[100]);
    scale[threadIdx.x] = from[threadIdx.x] + 0.5f;
}
__global__ void fetch(float* to, cudaTextureObject_t from) { to[I] = tex1D<float>(from, (I + 200) % 256 + 0.5f) > 0.5f; }
__global__ void borrow(float* to, const float* from) {
    volatile float* own = (float*)malloc(16);
    own[1] = from[I];
    to[I] = own[1];
    if (threadIdx.x % 2)
        free((void*)own);
})";

const char* const reachBuffers = R"(
[buffers]
a = {type = "f32", shape = [256], uniform = [0, 1], output = true}
b = {type = "f32", shape = [256]}
bins = {type = "i32", shape = [256], output = true}
sum = {type = "f32", shape = [1], output = true}
small = {type = "u8", shape = [256], output = true}
count = {type = "i32", shape = [1]}
scale = {type = "f32", shape = [4]}
gains = {type = "f32", shape = [4], symbol = "gains", fill = 1}
)";

std::string launching(const std::string& kernel, const std::string& arguments, const std::string& grid = "8") {
    return "{kernel = '" + kernel + "', grid = [" + grid + "], block = [32], args = [" + arguments + "]},";
}

struct Reach {
    std::string name;
    std::string steps;
    bool skipsBlocks = true;
};

std::vector<Reach> reaches() {
    const std::string smoothing = launching("smooth", "'b', 'a', 256, 1") + "{swap = ['a', 'b']},";
    const std::string deciding = "{kernel = 'decide', grid = [1], block = [4], args = ['count', 'scale', 'a']},";
    return {
        {"SharedMemoryAndSwaps", "{repeat = 5, steps = [" + smoothing + "]}"},
        {"Atomics", smoothing + launching("vote", "'bins', 'sum', 'a'")},
        {"AtomicsWithResults", launching("queue", "'bins', 'a'") + launching("queue", "'bins', 'a'")},
        {"BlocksThatReadEachOther", launching("chain", "'a'") + launching("chain", "'a'")},
        {"CopiesFillsAndConstants", deciding + "{copy = {from = 'scale', to = 'gains'}}," +
                                        launching("smooth", "'b', 'a', 256, 1") + launching("bytes", "'small', 'b'") +
                                        "{fill = {buffer = 'b', value = 0.5}}, {copy = {from = 'b', to = 'a'}}," +
                                        smoothing},
        {"ReadsThatSteer",
         deciding +
             "{read = {name = 'n', buffer = 'count', at = 0}}, {read = {name = 'g', buffer = 'scale', at = 1}},"
             "{repeat = 'n', steps = [" +
             launching("smooth", "'b', 'a', 256, 'g'", "'2 * n'") +
             "{swap = ['a', 'b']}]}, {fill = {buffer = 'sum', value = 'g > 1'}}"},
        {"Textures", smoothing + launching("fetch", "'a', {'$texture' = 'a', memory = 'array'}")},
        {"Heap", launching("borrow", "'b', 'a'") + launching("borrow", "'a', 'b'"), false},
    };
}

void PrintTo(const Reach& reach, std::ostream* out) {
    *out << reach.name;
}

class Shortcut : public ::testing::TestWithParam<Reach> {};

TEST_P(Shortcut, GivesWhatWholeRunsGive) {
    Trial trial(reachSource);
    trial.write("k.toml", "format = 1\nsource = 'k.cu'\nsteps = [" + GetParam().steps + "]" + reachBuffers);
    Job job = must(prepareFaults(trial.explorer(), {}, FaultGroup::All)).job;
    const FaultOrder prepared = *job.faults;
    const auto run = [&](std::uint64_t first, std::uint64_t count, int threads, bool rerunsAll) {
        job.faults =
            std::make_shared<FaultOrder>(FaultOrder{FaultGroup::All, 7, first, count, prepared.measures, rerunsAll});
        return *must(emulator::emulate(job, {.run = {.threads = threads}})).faults;
    };
    const FaultOutcomes whole = run(0, 1500, 1, true);
    const FaultOutcomes early = run(0, 600, 3, false);
    const FaultOutcomes late = run(600, 900, 1, false);
    std::set<FaultOutcome> outcomes;
    for (std::size_t number = 0; number < 1500; ++number) {
        const Injection& quick = number < 600 ? early.injections.at(number) : late.injections.at(number - 600);
        ASSERT_TRUE(quick == whole.injections.at(number)) << "injection " << number;
        outcomes.insert(quick.outcome);
    }
    EXPECT_GE(outcomes.size(), 3U);
    EXPECT_EQ(2 * (early.blocksRun + late.blocksRun) < whole.blocksRun, GetParam().skipsBlocks);
}

INSTANTIATE_TEST_SUITE_P(Faults, Shortcut, ::testing::ValuesIn(reaches()), ::testing::PrintToStringParamName());

} // namespace
} // namespace leeway::testing
