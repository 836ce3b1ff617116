#include "core/explore/buffer_study.h"
#include "tests/trial.h"

#include <cmath>

namespace leeway::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

double valueAt(long index) {
    return static_cast<double>(index * index % 251);
}

/// One load of one thread, by the rules in docs/techniques/approximate-load.md.
struct PredictedLoad {
    std::string predictor;
    double rate = 0;
    long numberBytes = 4;
    long channels = 1; ///< Of a pixel or a vector.
    bool isInLoop = false;
    std::optional<double> last;
    double step = 0;
    bool wasLoaded = false;

    [[nodiscard]] long lineOf(long index) const { return index * numberBytes / 128; }
    [[nodiscard]] double skippedOf(double parts, long line) const {
        const double goldenRatio = 2654435769.0 / 4294967296.0;
        return std::ceil(rate * parts - std::fmod(static_cast<double>(line + 1) * goldenRatio, 1));
    }
    [[nodiscard]] bool isInKeptSector(long index) const {
        const long sector = index * numberBytes / 32 % 4;
        return lineOf(index) == 0 || sector == 0 || static_cast<double>(sector) < 4 - skippedOf(4, lineOf(index));
    }

    double operator()(long index) {
        const bool byLines = predictor == "zero" || (isInLoop && predictor != "neighbour" && last);
        const bool isLoaded = byLines ? skippedOf(1, lineOf(index)) < 1 : isInKeptSector(index);
        double value = valueAt(index);
        if (!isLoaded && byLines) {
            value = predictor == "zero" ? 0 : *last + (predictor == "stride" ? step : 0);
        } else if (!isLoaded) {
            long kept = index;
            while (!isInKeptSector(kept))
                kept -= channels;
            value = valueAt(kept);
        }
        if (isLoaded && wasLoaded)
            step = value - *last;
        last = value;
        wasLoaded = isLoaded;
        return value;
    }
};

/// What a copy gives, where each thread's numbers lie `stride` apart.
std::vector<double> copied(const PredictedLoad& fresh, long count, long stride) {
    std::vector<PredictedLoad> loads(stride, fresh);
    std::vector<double> out(count);
    for (long index = 0; index < count; ++index)
        out[index] = loads[index % stride](index);
    return out;
}

TEST(ApproximateLoad, EachPredictorEqualsItsDefinitionAndSavesItsShareOfSectors) {
    Trial trial(R"(#define ID (blockIdx.x * blockDim.x + threadIdx.x)
#define TWICE(x, y) (0.5f * (x) + (y))
__host__ __device__ float fetch(const float* from, int at) { return from[at]; }
__global__ void once(float* out, const float* in, int n) { if (ID < n) out[ID] = 2 * TWICE(in[ID], 0); }
__global__ void looped(float* out, const float* in, int n) { for (int i = ID; i < n; i += 64) out[i] = __ldg(in + i); }
__global__ void helped(float* out, const float* in, int n) { out[ID] = fetch(in, ID); }
__global__ void vectors(float4* out, const float4* in, int n) { for (int i = ID; i < n / 4; i += 64) out[i] = in[i]; }
template <class T> __global__ void pixels(T* out, const T* in, int n) { out[ID] = in[ID]; }
)");
    trial.write("k.toml", R"(format = 1
source = "k.cu"
steps = [{kernel = "once", grid = [16], block = [256], args = ["once", "in", 4075]},
         {kernel = "looped", grid = [1], block = [64], args = ["looped", "in", 4096]},
         {kernel = "helped", grid = [16], block = [256], args = ["helped", "in", 4096]},
         {kernel = "vectors", grid = [1], block = [64], args = ["vectors", "in", 4096]},
         {kernel = "pixels<double>", grid = [12], block = [256], args = ["pixels", "rgb", 3072]}]
[buffers]
in = {type = "f32", shape = [4096], expr = "i * i % 251"}
rgb = {type = "f64", shape = [1024, 3], expr = "i * i % 251"}
once = {type = "f32", shape = [4075], output = true}
looped = {type = "f32", shape = [4096], output = true}
helped = {type = "f32", shape = [4096], output = true}
vectors = {type = "f32", shape = [4096], output = true}
pixels = {type = "f64", shape = [3072], output = true}
)");
    const auto sectorsOf = [](const Variant& variant) {
        return static_cast<double>(variant.figures.counters->globalLoadSectors);
    };
    const Variant baseline = trial.run({});
    for (const auto& [predictor, rate] :
         {std::pair("last", 0.25), {"stride", 0.3}, {"neighbour", 0.5}, {"neighbour", 1}, {"zero", 0.1}}) {
        const Variant variant =
            trial.run({"approximate-load:in,rgb:predict=" + std::string(predictor) + ":rate=" + std::to_string(rate)});
        const PredictedLoad plain{predictor, rate};
        const std::map<std::string, std::vector<double>> expected{
            {"once", copied(plain, 4075, 4075)},
            {"looped", copied({predictor, rate, 4, 1, true}, 4096, 64)},
            {"helped", copied(plain, 4096, 4096)},
            {"vectors", copied({predictor, rate, 4, 4, true}, 4096, 256)},
            {"pixels", copied({predictor, rate, 8, 3}, 3072, 3072)}};
        for (const auto& [name, values] : expected)
            for (std::size_t at = 0; at < values.size(); ++at)
                ASSERT_EQ(variant.outputs.at(name).at(at), values[at]) << predictor << ' ' << name << ' ' << at;
        EXPECT_NEAR(1 - sectorsOf(variant) / sectorsOf(baseline), std::min(rate, 0.75), 0.02) << predictor;
    }
    // The inputs are exact in 16 bits.
    EXPECT_EQ(trial.run({"approximate-load:in:rate=0", "storage:in"}).figures.error, 0);
    const ExportedPatch patch =
        must(trial.explorer().exportPatch(must(parsePlan(std::vector<std::string>{"approximate-load:in,rgb"}))));
    EXPECT_THAT(patch.findings, Contains(HasSubstr("bit for bit")));
    EXPECT_THAT(trial.refusalOf({"approximate-load:in:rate=25%"}), HasSubstr("'25%' is not a share from 0 to 1"));
    EXPECT_THAT(trial.refusalOf({"approximate-load:in", "perforate-input:in"}), HasSubstr("both change this load"));
}

TEST(ApproximateLoad, SaysWhyNot) {
    Trial trial(R"(__device__ float either(const float* from, int at) { return from[at]; }
__global__ void k(float* out, const int* index, const float* place, const float* weights, const float* first,
                  const float* second, const float* partly) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[index[i]] += out[int(place[i])] * weights[1] + either(first, i) + either(second, i) + partly[i] + __ldcs(partly + i);
}
__global__ void busy(float* out, const float* angle) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = angle[i];
    for (int step = 0; step < 400; step++)
        x = __sinf(x);
    out[i] = x;
}
__global__ void chain(float* out, const float* seed) {
    float x = seed[threadIdx.x];
    for (int step = 0; step < 4000; step++)
        x = x * x + 0.1f;
    out[threadIdx.x] = x;
}
)");
    trial.write("k.toml", R"(format = 1
source = "k.cu"
steps = [{kernel = "k", grid = [1], block = [64], args = ["out", "index", "place", "weights", "first", "second", "partly"]},
         {kernel = "busy", grid = ["n / 256"], block = [256], args = ["out", "angle"]},
         {kernel = "chain", grid = [1], block = [32], args = ["out", "seed"]}]
params = {n = 256}
timing = {n = 1048576}
[buffers]
out = {type = "f32", shape = ["n"], output = true}
angle = {type = "f32", shape = ["n"]}
index = {type = "i32", shape = [64], expr = "i"}
place = {type = "f32", shape = [64], expr = "i"}
weights = {type = "f32", shape = [3]}
first = {type = "f32", shape = [64]}
second = {type = "f32", shape = [64]}
partly = {type = "f32", shape = [64]}
seed = {type = "f32", shape = [32]}
)");
    for (const auto& [buffer, reason] : {std::pair("out", "'k' may also write it where it is the parameter 'out'"),
                                         {"index", "does not hold floating-point numbers"},
                                         {"place", "decide an index, a loop or a barrier (k.cu:5)"},
                                         {"weights", "its pattern is full"},
                                         {"first", "also reads other memory"}})
        EXPECT_THAT(trial.answerOf("approximate-load", buffer), HasSubstr(reason));
    EXPECT_THAT(
        trial.run({"approximate-load:partly:predict=stride"}).remarks,
        ::testing::IsSupersetOf({HasSubstr("k.cu:5: 'partly' is read exactly"), HasSubstr("acts as neighbour")}));

    EXPECT_THAT(trial.refusalOf({"approximate-load:seed"}), HasSubstr("by the latency of its own instructions"));
    const auto limited = HasSubstr("the model finds 'busy' limited by special");
    EXPECT_THAT(trial.refusalOf({"approximate-load:angle"}), limited);
    const std::vector<Offer> offers = must(studyBuffers(trial.explorer(), {}, Seconds{300})).offers.at("angle");
    EXPECT_THAT(std::ranges::find(offers, "approximate-load", &Offer::technique)->declined.value_or(""), limited);
}

} // namespace
} // namespace leeway::testing
