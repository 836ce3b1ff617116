#include "tests/trial.h"

#include <cmath>

namespace leeway::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(Loading, AWholeProgramLosesItsHostCode) {
    Trial trial("\xEF\xBB\xBF// caf\xE9\n"
                R"(#include <cfloat>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <limits>
#include <vector>
#include <cuda_fp16.h>
#include <omp.h>
using namespace std;
using namespace std::chrono;
typedef struct { float gain; } Settings, *SettingsPointer;
enum { Bias = 3 };
namespace maths {
template <typename T> struct Traits { static constexpr int scale = 1; };
template <> struct Traits<float> { static constexpr int scale = 2; };
struct Doubler {
    std::vector<float> history() const { return {1.f}; }
    __device__ float apply(float x) const;
    friend ostream& operator<<(ostream& stream, const Doubler&) { return stream << 2; }
};
}
__device__ float maths::Doubler::apply(float x) const { return x * Traits<float>::scale; }
static std::vector<int> hostTable;
namespace api { using namespace maths; }
namespace shorter = api;
extern "C" {
__global__ void k(const float* in, float* out, int n) {
    const uint32_t t = threadIdx.x;
    Settings settings{float(M_PI)};
    #ifdef __linux__
    out[t] = shorter::Doubler().apply(in[t]) + Bias * std::is_same<float, float>::value;
#endif
    out[32 + t] = std::sqrt(in[t]) < FLT_MAX ? settings.gain : 0;
    out[64 + t] = __half2float(__float2half(in[t]));
    out[96 + t] = -std::numeric_limits<float>::max();
}
}
int main() {
#pragma omp parallel for
    for (int i = 0; i < 2; i++) cout << steady_clock::now().time_since_epoch().count();
    cudaThreadSynchronize();
    undeclared_in_host_code();
}
)");
    const std::vector<float> out = trial.outputOf({});
    EXPECT_EQ(out[5], Trial::input(5) * 2 + 3);
    EXPECT_EQ(out[32], static_cast<float>(M_PI));
    EXPECT_EQ(out[69], toF16(Trial::input(5)));
    EXPECT_EQ(out[96], -std::numeric_limits<float>::max());
}

TEST(Loading, AnEditedHeaderIsNotServedFromTheCache) {
    Trial trial("#include <gain.h>\n#include <gain.h>\n"
                "__global__ void k(const float* in, float* out, int n) { out[threadIdx.x] = gain(); }\n",
                "k", "'-Iinc'");
    trial.write("inc/gain.h", "#pragma once\n#include \"deep/value.h\"\n__device__ float gain() { return VALUE; }\n");
    for (const int value : {3, 4}) {
        trial.write("inc/deep/value.h", "#define VALUE " + std::to_string(value));
        EXPECT_EQ(must(must(trial.open()).evaluate({})).outputs.at("out").at(0), value);
    }
}

TEST(Loading, TemplateInstancesAreNamedAsInCpp) {
    Trial trial(R"(namespace ns {
template <typename T, int Gain> __global__ void scale(const T* in, T* out, int n) {
    T value = in[threadIdx.x];
    out[threadIdx.x] = value * Gain;
}
})",
                "ns::scale<float, 4>");
    EXPECT_EQ(trial.outputOf({"precision:ns::scale<float, 4>.value"})[1], toF16(Trial::input(1)) * 4);
    EXPECT_THAT(trial.run({"precision:value"}).plan[0].sites, ::testing::ElementsAre("ns::scale.value"));
}

TEST(Loading, SpecialisationsThatOnlyAnAliasReachesAreKept) {
    Trial trial(R"(#include <string>
template <typename T, int Rank> struct Wider { using type = char; };
template <int Rank> struct Wider<float, Rank> { using type = double; };
template <> struct Wider<char, 0> { using type = short; };
template <> struct Wider<std::string, 0> { using type = std::wstring; };
template <typename T> using WiderOf = typename Wider<T, 0>::type;
template <typename T> constexpr int rank = 0;
template <typename T> constexpr int rank<T*> = 1;
__global__ void k(const float* in, float* out, int n) {
    out[0] = sizeof(WiderOf<float>) * 100 + sizeof(WiderOf<char>) * 10 + rank<int*>;
})");
    EXPECT_EQ(trial.outputOf({})[0], 821);
}

TEST(Loading, TheIdiomsOfRealProgramsLoadWithNvrtc) {
    std::string source = R"(#include <mpi.h>
#include <helper_cuda.h>
#include <GL/glew.h>
#include <cstddef>
typedef unsigned long long uint64_t;
typedef unsigned int uint;
#include "parts/kernel.cuh"
template <int N> struct Endless { enum { value = Endless<N + 1>::value }; };
void k(float* in, float* out, int n, int blockSize) {
    MPI_Comm world = Endless<0>::value;
    k<<<1, blockSize, 128>>>((const float*)in, out, n);
    checkCudaErrors(cudaThreadSynchronize());
})";
    Trial trial(source);
    trial.write("parts/helper.cuh", "\xEF\xBB\xBF#if defined(__CUDACC__) && \\\r\n    !defined(OTHER)\r\n"
                                    "template <class T> __device__ T twice(T x) { T y = x + x; return y; } // \xFC\r\n"
                                    "#endif\r\n");
    trial.write("parts/kernel.cuh", R"(#include "helper.cuh"
struct Pair { char tag; double value; };
__constant__ float bias[2] = {1, 5};
__global__ void k(const float* in, float* out, int n) {
    extern __shared__ float tile[];
    const uint t = threadIdx.x;
    tile[t] = twice(in[t]);
    __syncthreads();
    out[t] = tile[31 - t] + bias[1];
    out[32] = offsetof(Pair, value) + sizeof(uint64_t) + sizeof(")"
                                    "\xE9"
                                    R"(");
})");
    trial.write("k.toml", trial.read("k.toml") + "shared_bytes = 128\n");
    const std::vector<float> out = trial.outputOf({});
    EXPECT_EQ(out[1], Trial::input(30) * 2 + 5);
    EXPECT_EQ(out[32], 8 + 8 + 2);
    EXPECT_THAT(trial.siteIds(), ::testing::Contains("twice.y"));
    EXPECT_THAT(trial.run({}).remarks, ::testing::Each(::testing::Not(HasSubstr("NVRTC refuses"))));
}

TEST(Loading, CubAndCooperativeGroupsLoadAndToggle) {
    Trial trial(R"(#include <cstdint>
#include <cooperative_groups.h>
#include <cub/warp/warp_reduce.cuh>
namespace cg = cooperative_groups;
__device__ int kindOf(long) { return 1; }
__device__ int kindOf(long long) { return 2; }
__global__ void k(const float* in, float* out, int n) {
    __shared__ cub::WarpReduce<int>::TempStorage storage;
    float gain = in[0];
    const int sum = cub::WarpReduce<int>(storage).Sum(cg::this_thread_block().thread_rank());
    if (threadIdx.x == 0) { out[0] = sum * gain; out[1] = kindOf(int64_t(n)); }
})");
    EXPECT_EQ(trial.outputOf({})[0], 496 * Trial::input(0));
    EXPECT_EQ(trial.outputOf({})[1], 1);
    EXPECT_EQ(trial.outputOf({"precision:gain"})[0], 496 * toF16(Trial::input(0)));
    EXPECT_THAT(trial.run({}).remarks, ::testing::Each(::testing::Not(HasSubstr("NVRTC refuses"))));
}

TEST(Loading, AnArrayMayBeSizedFromAConstFloat) {
    Trial trial(R"(const float radius = 2.5f;
const int width = (int)(radius * 2);
__global__ void k(const float* in, float* out, int n) {
    const float half = 1.5f;
    __shared__ float tile[width];
    float taps[int(half * 2)] = {in[0]};
    out[0] = sizeof tile * 100 + sizeof taps;
})");
    EXPECT_EQ(trial.outputOf({})[0], 2012);
    EXPECT_THAT(trial.siteIds(), ::testing::Contains("k.taps"));
}

TEST(Loading, AnInstanceMayBeNamedThroughTypedefsAndMacros) {
    const std::string source = R"(#include <climits>
#include <cstdint>
typedef float real;
template <typename T, typename Index, int Bits> __global__ void k(const T* in, T* out, int n) {
    out[0] = sizeof(Index) * Bits;
})";
    for (const char* options : {"", "'--compiler=nvcc'"})
        EXPECT_EQ(Trial(source, "k<real, uint16_t, CHAR_BIT>", options).outputOf({})[0], 16) << options;
}

TEST(Loading, AnExplorationKeepsTheOptionsOfCompileCommands) {
    Trial trial("#include <gain.h>\n__global__ void k(const float* in, float* out, int n) { out[0] = GAIN * A * B; }\n",
                "k", "'-DB=7'");
    trial.write("inc/gain.h", "#define GAIN 2\n");
    trial.write("build/compile_commands.json",
                R"([{"directory": ".", "file": "../k.cu", "command": "nvcc -I../inc -DA=3 -DB=5 -c ../k.cu"}])");
    EXPECT_EQ(trial.outputOf({})[0], 42);
    EXPECT_THAT(trial.run({}).remarks, ::testing::Contains(HasSubstr("Options from build/compile_commands.json")));

    must(saveExploration(trial.folder() / "k.leeway", trial.explorer().exploration()));
    for (const char* gone : {"build", "inc", "k.cu"})
        remove_all(trial.folder() / gone);
    Explorer reopened = must(Explorer::open(must(loadExploration(trial.folder() / "k.leeway")), emulatorEnvironment()));
    EXPECT_EQ(must(reopened.evaluate({})).outputs.at("out").at(0), 42);
    EXPECT_EQ(reopened.exploration().sources, trial.explorer().exploration().sources);
}

TEST(Loading, ASymbolOfAnotherTypeIsRefused) {
    const Trial trial(
        "__constant__ float coef[2];\n__global__ void k(const float* in, float* out, int n) { out[0] = coef[1]; }");
    const std::string workload = trial.read("k.toml") + "[buffers.c]\nvalues = [1, 2]\nsymbol = 'coef'\n";
    trial.write("k.toml", workload + "type = 'f32'\n");
    EXPECT_EQ(must(must(trial.open()).evaluate({})).outputs.at("out").at(0), 2);
    trial.write("k.toml", workload + "type = 'i32'\n");
    EXPECT_THAT(errorOf(trial.open()), HasSubstr("buffer 'c' holds i32, but the symbol 'coef' is 'float[2]'"));
}

TEST(Loading, AnErrorInTheKernelNamesItsLineAndTheMissingHeader) {
    const Trial trial("#include \"helpers.h\"\n__global__ void k(const float* in, float* out, int n) {\n"
                      "    out[0] = helper(in[0]);\n}\n");
    EXPECT_THAT(errorOf(trial.open()), AllOf(HasSubstr("k.cu:3: use of undeclared identifier 'helper'"),
                                             HasSubstr("'helpers.h' was not found")));
}

TEST(Loading, AHeaderThatOnlyTheHostMissesIsARemark) {
    Trial trial("#include <timer.h>\n__global__ void k(const float* in, float* out, int n) { out[0] = 1; }\n");
    EXPECT_THAT(trial.run({}).remarks, ::testing::Contains(HasSubstr("k.cu:1: the header 'timer.h' was not found")));
}

TEST(Loading, AnUnknownKernelGetsTheNearestName) {
    const Trial trial("__global__ void stencil(const float* in, float* out, int n) {}\n", "stencl");
    EXPECT_THAT(errorOf(trial.open()), AllOf(HasSubstr("k.toml:18: k.cu defines no kernel named 'stencl'"),
                                             HasSubstr("did you mean 'stencil'?")));
}

TEST(Loading, AFaultInAVariantNamesTheUnpatchedLine) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    float sum = 0;
    int visits = 0;
    for (int i = 0; i < n; i++) {
        sum += in[i];
        visits++;
    }
    out[(n - visits) * 1000] = sum;
})");
    EXPECT_THAT(trial.refusalOf({"perforate-loop:loop@4:scheme=drop:rescale=false"}), ::testing::StartsWith("k.cu:8:"));
}

TEST(Loading, PtxRunsButIsNotRewritten) {
    Trial trial("__global__ void k(const float* in, float* out, int n) { float x = in[n]; out[threadIdx.x] = x; }\n");
    trial.write("k.ptx", std::string(trial.run({}).ptx.text()));
    std::string workload = trial.read("k.toml");
    trial.write("k.toml", workload.replace(workload.find("k.cu"), 4, "k.ptx"));
    Explorer explorer = must(trial.open());
    EXPECT_EQ(must(explorer.evaluate({})).outputs.at("out").at(3), Trial::input(10));
    EXPECT_THAT(errorOf(explorer.evaluate({must(parseChoice("precision:x"))})), HasSubstr("but not rewritten"));
}

} // namespace
} // namespace leeway::testing
