#include "core/draft/init/drafter.h"

#include "core/workload/workload.h"
#include "tests/trial.h"

namespace leeway::draft {
namespace {

using testing::emulatorEnvironment;
using testing::errorOf;
using ::testing::HasSubstr;
using testing::must;
using ::testing::Not;

/// A trial that ran out of time would change the draft, and with it the result of a test on a busy computer.
constexpr int aDay = 86'400;

class Drafting : public ::testing::Test {
protected:
    Result<Drafted> tryDraft(const std::string& source, const std::string& kernel = "") {
        must(writeFile(folder / "k.cu", source));
        Environment environment = emulatorEnvironment();
        environment.runOptions.timeout = Seconds(aDay);
        return draftWorkload({folder / "k.cu", folder / "k.toml", kernel}, environment);
    }

    /// The text of a draft that must run at the first try.
    std::string draft(const std::string& source, const std::string& kernel = "") {
        const Drafted drafted = must(tryDraft(source, kernel));
        EXPECT_EQ(describe(drafted), "The draft runs on the emulator.") << drafted.text;
        EXPECT_EQ(drafted.trials, 1) << drafted.text;
        return drafted.text;
    }

    ProcessResult leeway(Command words) const {
        words.insert(words.begin(), programFolder() / "leeway");
        words.insert(words.end(), {"--timeout", std::to_string(aDay)});
        return must(runProcess(words, folder));
    }

    ScratchFolder scratch = must(ScratchFolder::create());
    std::filesystem::path folder = scratch.path();
};

TEST_F(Drafting, AProductGetsItsShapesFromTheIndicesAndRunsAtOtherSizes) {
    const std::string text = draft(R"(
__global__ void product(double* c, const double* a, const double* b, int m, int n, int depth) {
    const int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m || col >= n) return;
    double sum = 0;
    for (int k = 0; k < depth; k++) sum += a[row * depth + k] * b[k * n + col];
    c[row * n + col] = sum;
})");
    EXPECT_THAT(text, HasSubstr("[buffers.c]\ntype = \"f64\"\nshape = [\"m\", \"n\"] # guess: from the indices\n"
                                "output = true\n"));
    EXPECT_THAT(text, HasSubstr(R"(shape = ["m", "depth"])"));
    EXPECT_THAT(text, HasSubstr(R"(shape = ["depth", "n"])"));
    EXPECT_THAT(text, HasSubstr(R"x(grid = ["ceil(n / 32)", "ceil(m / 8)"])x"));
    EXPECT_FALSE(exists(folder / "k.toml"));

    const Exploration odd{folder / "k.toml", text, {"m=3", "n=37", "depth=5"}};
    Explorer explorer = must(Explorer::open(odd, emulatorEnvironment()));
    const std::vector<JobBuffer> inputs =
        must(makeBuffers(must(parseWorkload(text, odd.workloadPath, odd.settings)), Size::Quality));
    double corner = 0;
    for (int k = 0; k < 5; ++k)
        corner += inputs[1].initial->at(2 * 5 + k) * inputs[2].initial->at(k * 37 + 36);
    EXPECT_NEAR(must(explorer.evaluate({})).outputs.at("c").at(3 * 37 - 1), corner, 1e-12);
}

TEST_F(Drafting, FollowsTheHostsLaunchWithoutRunningIt) {
    const std::string text = draft(R"(#include <cstdlib>
struct Size { int width, height; };
__constant__ float gain;
__constant__ float taps[3];
__global__ void rows(float* out, const float4* in, Size size, float bias) {
    extern __shared__ float line[];
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    line[threadIdx.x] = x < size.width ? in[y * size.width + x].x : 0;
    if (x < size.width && y < size.height) out[y * size.width + x] = gain * taps[x % 3] * line[threadIdx.x] + bias;
}
int up(int a, int b) { return (a + b - 1) / b; }
void launch(float* out, float4* in, int w, int h) {
    dim3 block(96), grid;
    grid.x = up(w, block.x);
    grid.y = h;
    rows<<<grid, block, block.x * sizeof(float)>>>(out, in, Size{w, h}, 0.25f);
    if (h > 1) launch(out, in, up(w, 2), up(h, 2));
}
int main(int argc, char** argv) {
    system("touch ran");
    int w = 200;
    if (argc > 1) w = atoi(argv[1]);
    const float loud = 3;
    cudaMemcpyToSymbol(gain, &loud, 4);
    launch(0, 0, w, 50);
})");
    for (const char* line : {"size_width = 200\n", "size_height = 50\n", "bias = 0.25\n", "gain_value = 3.0\n",
                             "block = [96, 1]\n", "grid = [\"ceil(size_width / 96)\", \"size_height\"]\n",
                             "shared_bytes = 384\n", R"(shape = ["size_height", "size_width", 4])",
                             "shape = [3]\nsymbol = \"taps\"\n", R"({width = "size_width", height = "size_height"})"})
        EXPECT_THAT(text, HasSubstr(line));
    EXPECT_FALSE(exists(folder / "ran"));
}

TEST_F(Drafting, IndicesInBuffersAndStructsStayInRange) {
    const std::string text = draft(R"(
struct Entry { int column; float value; };
__device__ float at(const float* x, int i) { return x[i]; }
__global__ void sparse(float* y, unsigned* counts, const int* starts, const Entry* entries, const float* x,
                       const unsigned char* label, int n) {
    for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < n; row += gridDim.x * blockDim.x) {
        for (int j = starts[row]; j < starts[row + 1]; j++) y[row] += entries[j].value * at(x, entries[j].column);
        atomicAdd(&counts[label[row]], 1);
    }
})");
    for (const char* line :
         {R"(shape = ["n + 1"])", R"x(expr = "min(4 * i, 4 * n)")x", R"(type = "struct Entry")",
          R"(column = {uniform = [0, "n"]})", "shape = [256] # guess: from the indices\noutput = true"})
        EXPECT_THAT(text, HasSubstr(line));
}

TEST_F(Drafting, TakesTheBlockFromATileAndSharedMemoryFromItsIndices) {
    const std::string text = draft(R"(
template <typename T, int Tile> __global__ void flip(T* out, const T* in, int n) {
    extern __shared__ T tile[];
    const int x = blockIdx.x * Tile + threadIdx.x, y = blockIdx.y * Tile + threadIdx.y;
    tile[threadIdx.y * Tile + threadIdx.x] = in[y * n + x];
    __syncthreads();
    if (x < n && y < n) out[y * n + x] = tile[threadIdx.x * Tile + threadIdx.y];
})",
                                   "flip<double, 8>");
    for (const char* line : {"block = [8, 8]", "shared_bytes = 512", R"(shape = ["n", "n"])", R"(type = "f64")"})
        EXPECT_THAT(text, HasSubstr(line));
}

TEST_F(Drafting, MendsWhatTheSourceDoesNotShow) {
    const Drafted drafted = must(tryDraft(R"(
__global__ void odd(float* out, const float* in, const float* halo, int n) {
    extern __shared__ float scratch[];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    scratch[int(threadIdx.x * 3.0f)] = in[int(i * 2.5f)] + halo[i - 3];
    out[i] = logf(scratch[int(threadIdx.x * 3.0f)] - 0.9f);
})"));
    EXPECT_EQ(drafted.verdict, Verdict::Runs) << drafted.text;
    for (const char* line : {"grown until the kernel ran", R"({"$buffer" = "halo", offset = )", "uniform = [0.5, 1.5]"})
        EXPECT_THAT(drafted.text, HasSubstr(line));
    EXPECT_THAT(drafted.text, Not(HasSubstr("non_finite")));
}

TEST_F(Drafting, TheCommandsTimeoutEndsTrialsThatNeverWould) {
    must(writeFile(folder / "k.cu", "__global__ void spin(volatile int* a) { for (;;) a[0] = a[0] + 1; }"));
    const ProcessResult spun =
        must(runProcess({programFolder() / "leeway", "init", "k.cu", "--timeout", "0.06"}, folder));
    EXPECT_EQ(spun.status, 3);
    EXPECT_THAT(spun.errorOutput, HasSubstr("does not run yet"));
    EXPECT_THAT(spun.output, HasSubstr("[buffers.a]"));
}

TEST_F(Drafting, TheCommandChoosesAKernelOverwritesNothingAndSaysWhatFails) {
    must(writeFile(folder / "src/inc/scale.h", "#define SCALE 2\n"));
    must(writeFile(folder / "src/k.cu", R"(#include <scale.h>
namespace ns { template <class T> __global__ void twice(T* a, int i) { a[threadIdx.x + i] *= SCALE; } }
__global__ void deep(float** rows) { rows[0][threadIdx.x] = 1; }
void both() { ns::twice<float><<<1, 32>>>(0, 0); ns::twice<int><<<1, 64>>>(0, 0); }
)"));
    EXPECT_EQ(leeway({"init", "src/k.cu", "--list"}).output,
              "src/k.cu:2: ns::twice<float>\nsrc/k.cu:2: ns::twice<int>\nsrc/k.cu:3: deep\n");
    must(writeFile(folder / "w.toml", "mine"));
    const ProcessResult refused = leeway({"init", "src/k.cu", "-o", "w.toml"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.errorOutput, HasSubstr("--force"));
    EXPECT_EQ(leeway({"init", "src/k.cu", "-o", "src/k.cu", "--force"}).status, 2);
    EXPECT_EQ(must(readFile(folder / "w.toml")), "mine");

    EXPECT_EQ(leeway({"init", "src/k.cu", "-o", "w.toml", "--force", "--kernel", "ns::twice<int>"}).status, 0);
    EXPECT_THAT(must(readFile(folder / "w.toml")), HasSubstr(R"(options = ["-Isrc/inc"])"));
    EXPECT_THAT(must(readFile(folder / "w.toml")), HasSubstr("block = [64]"));
    EXPECT_EQ(leeway({"run", "w.toml", "--backend", "emulator"}).status, 0);

    const ProcessResult failed = leeway({"init", "src/k.cu", "-Isrc/inc", "--kernel", "deep"});
    EXPECT_EQ(failed.status, 3);
    EXPECT_THAT(failed.output, HasSubstr("[buffers.rows]"));
    EXPECT_THAT(failed.errorOutput, HasSubstr("does not run yet: src/k.cu:3"));
    EXPECT_THAT(errorOf(tryDraft("__global__ void one(int* a) {}", "onr")), HasSubstr("did you mean 'one'"));
    EXPECT_THAT(errorOf(tryDraft("int main() {}")), HasSubstr("no __global__ function"));
}

} // namespace
} // namespace leeway::draft
