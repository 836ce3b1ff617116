// Texture fetches, against the formulas of the CUDA programming guide.

#include "tests/emulator/running.h"

#include <cmath>
#include <numeric>

namespace leeway::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using enum Texture::AddressMode;
using enum Texture::Filter;

template <typename T>
Argument addTexture(Job& job, const std::vector<T>& texels, const Texture& texture) {
    const BufferIndex buffer = addBuffer(job, "texels", texels).addresses.front().buffer;
    return {.bytes = std::vector<std::uint8_t>(8), .textures = {{0, buffer, texture}}};
}

JobCode codeWith(const std::string& body) {
    return compileCuda(
        "extern \"C\" __global__ void k(float* out, cudaTextureObject_t tex) { const int t = threadIdx.x; " + body +
        "}");
}

template <typename T>
Job textureJob(const std::string& body, std::uint32_t threads, std::uint64_t results, const std::vector<T>& texels,
               const Texture& texture) {
    Job job{codeWith(body)};
    addLaunch(job, "k", {}, {threads},
              {addBuffer(job, "out", ScalarType::F32, results), addTexture(job, texels, texture)});
    return job;
}

std::vector<float> floatsOf(const Job& job) {
    return valuesOf<float>(runEveryWay(job), "out");
}

/// The guide's way: first the address mode acts on the coordinate, and then the filter on the texels.
double sampled(const std::vector<float>& texels, const Texture& texture, const float* coordinates, int axis,
               std::size_t slice = 0) {
    if (axis < 0)
        return texels[slice];
    const int n = static_cast<int>(texture.extents[axis]);
    const Texture::AddressMode mode = texture.addressModes[axis];
    double x = coordinates[axis];
    const double whole = std::floor(x);
    if (mode == Wrap || mode == Mirror)
        x = mode == Wrap || std::fmod(whole, 2) == 0 ? x - whole : 1 - (x - whole);
    x *= texture.normalizedCoordinates ? n : 1;
    const auto texel = [&](double index) {
        const int i = static_cast<int>(index);
        if (mode == Border && (i < 0 || i >= n))
            return 0.0;
        return sampled(texels, texture, coordinates, axis - 1,
                       slice * n + (mode == Wrap ? (i + n) % n : std::clamp(i, 0, n - 1)));
    };
    if (texture.filter == Point)
        return texel(std::floor(x));
    const double i = std::floor(x - 0.5);
    const double alpha = std::round((x - 0.5 - i) * 256) / 256;
    return (1 - alpha) * texel(i) + alpha * texel(i + 1);
}

TEST(Textures, EveryFilterAndAddressModeInEachDimension) {
    constexpr std::uint32_t count = 256;
    const JobCode code = compileCuda(R"(
        extern "C" __global__ void k(float* out, cudaTextureObject_t tex, const float3* at, int dimensions) {
            const float3 p = at[threadIdx.x];
            out[threadIdx.x] = dimensions == 1 ? tex1D<float>(tex, p.x)
                             : dimensions == 2 ? tex2DLod<float>(tex, p.x, p.y, 0) : tex3D<float>(tex, p.x, p.y, p.z);
        })");
    for (std::uint32_t index = 0; index < 3 * 2 * 6; ++index) {
        const std::uint32_t dimensions = index % 3 + 1;
        const auto mode = std::array{Clamp, Border, Clamp, Border, Wrap, Mirror}[index / 6];
        const Texture texture{.dimensions = dimensions,
                              .extents = {7, dimensions > 1 ? 5U : 1U, dimensions > 2 ? 3U : 1U},
                              .filter = index / 3 % 2 ? Linear : Point,
                              .addressModes = {mode, Clamp, mode},
                              .normalizedCoordinates = index >= 12};
        const std::vector<float> texels = randomFloats(texture.extents[0] * texture.extents[1] * texture.extents[2]);
        std::vector<float> at = randomFloats(3 * count);
        for (float& x : at)
            x = texture.normalizedCoordinates ? 4 * x - 1.5F : 10 * x - 2;
        Job job{code};
        addLaunch(job, "k", {}, {count},
                  {addBuffer(job, "out", ScalarType::F32, count), addTexture(job, texels, texture),
                   addBuffer(job, "at", at), byValue(dimensions)});
        const std::vector<float> out = floatsOf(job);
        for (std::size_t i = 0; i < count; ++i)
            ASSERT_NEAR(out[i], sampled(texels, texture, &at[3 * i], static_cast<int>(dimensions) - 1), 1e-7)
                << "texture " << index << ", fetch " << i;
    }
}

TEST(Textures, WeightsHaveEightBits) {
    const Texture texture{.dimensions = 1, .extents = {2, 1, 1}, .filter = Linear};
    EXPECT_THAT(
        floatsOf(textureJob("out[t] = tex1D<float>(tex, 0.5f + t / 3.f);", 4, 4, std::vector{0.F, 256.F}, texture)),
        ElementsAre(0, 85, 171, 256));
}

TEST(Textures, LinearMemoryGivesZeroBeyondItsEnds) {
    const Job job = textureJob("const char2 v = tex1Dfetch<char2>(tex, t - 1); out[t] = 1000 * v.x + v.y;", 4, 4,
                               std::vector<std::int8_t>{1, -2, -128, 127}, {.extents = {2, 1, 1}, .channels = 2});
    EXPECT_THAT(floatsOf(job), ElementsAre(0, 998, -127873, 0));
}

TEST(Textures, IntegersAreReadAsNormalizedFloats) {
    const std::string body = "((float4*)out)[0] = tex1Dfetch<float4>(tex, 0);";
    const Texture texture{.channels = 4, .readsNormalized = true};
    EXPECT_THAT(floatsOf(textureJob(body, 1, 4, std::vector<std::uint8_t>{0, 51, 255, 1}, texture)),
                ElementsAre(0, 0.2F, 1, 1 / 255.F));
    EXPECT_THAT(floatsOf(textureJob(body, 1, 4, std::vector<std::int16_t>{-32768, -32767, 32767, 2}, texture)),
                ElementsAre(-1, -1, 1, 2 / 32767.F));
}

TEST(Textures, GatherLayersQueriesAndHalves) {
    std::vector<float> texels(4 * 3 * 2);
    std::iota(texels.begin(), texels.end(), 0);
    // The guide's example: 1.99805 rounds to 2 in fixed point, so the columns are 2 and 3.
    EXPECT_THAT(floatsOf(textureJob("((float4*)out)[0] = tex2Dgather<float4>(tex, 2.49805f, 1, 1);", 1, 4, texels,
                                    {.dimensions = 2, .extents = {4, 3, 1}, .channels = 2})),
                ElementsAre(13, 15, 7, 5));
    EXPECT_THAT(floatsOf(textureJob(R"(out[0] = tex2DLayered<float>(tex, 1.5f, 2.5f, 1);
                                       int width, height, layers;
                                       asm("txq.width.b32 %0, [%3]; txq.height.b32 %1, [%3]; txq.array_size.b32 %2, [%3];"
                                           : "=r"(width), "=r"(height), "=r"(layers) : "l"(tex));
                                       out[1] = 100 * width + 10 * height + layers;)",
                                    1, 2, texels, {.dimensions = 2, .layered = true, .extents = {4, 3, 2}})),
                ElementsAre(21, 432));
    const Job halves = textureJob(R"(int* bits = (int*)out;
        asm("tex.1d.v2.f16x2.s32 {%0, %1}, [%2, {%3}];" : "=r"(bits[0]), "=r"(bits[1]) : "l"(tex), "r"(t));)",
                                  1, 2, texels, {.extents = {6, 1, 1}, .channels = 4});
    EXPECT_THAT(valuesOf<std::uint16_t>(runEveryWay(halves), "out"), ElementsAre(0, 0x3C00, 0x4000, 0x4200));
}

TEST(Textures, AnArrayIsACopyFromBeforeTheLaunch) {
    Job job{codeWith("out[t] = 1 + t; __syncthreads(); out[t] += tex1D<float>(tex, 1 - t);")};
    const Argument texture = addTexture(job, std::vector{10.F, 20.F}, {.dimensions = 1, .extents = {2, 1, 1}});
    const Argument pointer{.bytes = texture.bytes, .addresses = {{}}};
    addLaunch(job, "k", {}, {2}, {pointer, texture});
    addLaunch(job, "k", {}, {2}, {pointer, texture});
    EXPECT_THAT(valuesOf<float>(runEveryWay(job), "texels"), ElementsAre(1 + (2 + 10), 2 + (1 + 20)));
}

TEST(Textures, FetchesCountAsGlobalLoads) {
    const JobResult result = runEveryWay(
        textureJob("out[t] = tex1Dfetch<float>(tex, 2 * t);", 32, 32, randomFloats(64), {.extents = {64, 1, 1}}));
    EXPECT_EQ(result.launches.at(0).counters->globalLoadSectors, 64 * 4 / 32);
}

TEST(Textures, AFetchThatDoesNotFitItsTextureIsAFault) {
    const auto faultOf = [](const std::string& fetch) {
        const auto result = emulator::emulate(textureJob("out[t] = " + fetch + ";", 1, 1, std::vector{1.F}, {}));
        EXPECT_TRUE(!result && result.error().kind == ErrorKind::KernelFault);
        return errorOf(result);
    };
    EXPECT_THAT(faultOf("tex1Dfetch<float>(t, 0)"), HasSubstr("/k.cu:1: the texture object is null"));
    EXPECT_THAT(faultOf("tex1Dfetch<float>(t + 5, 0)"), HasSubstr("0x5 is not a texture object"));
    EXPECT_THAT(faultOf("tex2D<float>(tex, 0, 0)"),
                HasSubstr("this fetch reads a 2-D array, but the texture of buffer 'texels' is linear memory"));
    EXPECT_THAT(faultOf("tex1Dfetch<int>(tex, 0)"),
                HasSubstr("this fetch reads integers, but the texture of buffer 'texels' gives floats"));
}

} // namespace
} // namespace leeway::testing
