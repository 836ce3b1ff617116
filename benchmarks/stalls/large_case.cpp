#include "benchmarks/stalls/large_case.h"

#include "core/support/files.h"
#include "tests/testing.h"

#include <fmt/core.h>

#include <random>

namespace leeway::stalls {

namespace {

constexpr int valueCount = 120;
constexpr int roundCount = 14;

const char* const largeWorkload = R"(format = 1
source = "large.cu"
buffers.picture = {type = "f32", shape = [2160, 3840, 3], output = true}
buffers.seeds = {type = "f32", shape = [4096], uniform = [0, 1]}
buffers.sums = {type = "f32", shape = [2048], output = true}
steps = [{kernel = "shade", grid = [90, 2160], block = [128], args = ["picture"]},
         {kernel = "lengthy", grid = [16], block = [128], args = ["sums", "seeds"]}]
)";

std::string largeSource() {
    std::string text = R"(__global__ void shade(float* picture) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    float light = (column % 3 + 1) * (column * 2e-5f + blockIdx.y * 4e-5f);
    picture[blockIdx.y * 11520 + column] = light;
}
__global__ void lengthy(float* sums, const float* seeds) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
)";
    for (int value = 0; value < valueCount; ++value)
        text += fmt::format("    float v{0} = seeds[id + {0}];\n", value);
    for (int round = 1; round <= roundCount; ++round) {
        for (int value = 0; value < valueCount; ++value) {
            const int other = (value + round) % valueCount;
            text +=
                fmt::format("    v{0} = fminf(fabsf(v{0} * 0.7f - v{1}) + 0.01f * v{0}, 2.0f) * 0.9f;\n", value, other);
            if (value % 6 == 0)
                text += fmt::format("    if (v{0} > 0.5f) sums[id] += v{1};\n", value, other);
        }
    }
    for (int value = 0; value < valueCount; ++value)
        text += fmt::format("    sums[id] += v{};\n", value);
    return text + "}\n";
}

} // namespace

std::filesystem::path writeLargeWorkload(const std::filesystem::path& folder) {
    testing::must(writeFile(folder / "large.cu", largeSource()));
    testing::must(writeFile(folder / "large.toml", largeWorkload));
    return folder / "large.toml";
}

void fillUp(Exploration& exploration, std::size_t variants) {
    std::mt19937 random(1);
    std::uniform_real_distribution factor(0.5, 2.0);
    const Variant model = exploration.variants.back();
    for (int index = 0; exploration.variants.size() < variants; ++index) {
        Variant copy = model;
        copy.name = fmt::format("copy {}", index);
        for (const int value : {index % 25, 25 + index / 25}) {
            copy.plan.push_back(model.plan.front());
            copy.plan.back().sites = {fmt::format("lengthy.v{}", value)};
        }
        copy.figures.speedup *= factor(random);
        copy.figures.error = copy.figures.error.value_or(1) * factor(random) * factor(random);
        exploration.variants.insert(exploration.variants.end() - 1, std::move(copy));
    }
}

} // namespace leeway::stalls
