// The runner's texture objects, against the driver's test double.

#include "core/support/process.h"
#include "gpu-backends/cuda/cuda_backend.h"
#include "tests/cuda/driver_double.h"
#include "tests/cuda/test_kernels.h"

namespace leeway {
namespace {

using namespace leeway::testing;
using enum ScalarType;
using ::testing::ElementsAre;

Argument textureOf(BufferIndex buffer, std::uint32_t dimensions) {
    return {.bytes = std::vector<std::uint8_t>(8),
            .textures = {{0, buffer, {.dimensions = dimensions, .extents = {2, 1, 1}}}}};
}

Job texturedJobOf(std::vector<Step> steps) {
    return {compileKernels(sourcePath("tests/cuda/kernels.cu"), {"addTexels"}),
            {{"a", F32, {2}, arrayOf(F32, {2}, {1, 2}), "", true}, {"b", F32, {2}, {}, "", true}},
            std::move(steps),
            0,
            JobGoal::OutputsAndTime};
}

/// Adds a texture of one buffer to another, and traps if the sum passes `most`.
Step add(BufferIndex to, BufferIndex from, std::uint32_t dimensions, double most) {
    return at(1, launchOf("addTexels", 1, 2, {pointer(to), textureOf(from, dimensions), scalar(F32, number(most))}));
}

TEST(CudaTextures, FollowSwapsAndEveryKindOfWrite) {
    const DriverDouble driver;
    const auto backend = must(makeCudaBackend());
    for (const std::uint32_t dimensions : {0U, 1U}) {
        // After the repeat a is 5, 10 and b is 3, 6. The bounds catch a timed repeat that starts from a stale array.
        const Job job =
            texturedJobOf({add(1, 0, dimensions, 2), at(2, SwapStep{0, 1}),
                           at(3, RepeatStep{number(3), {}, {add(1, 0, dimensions, 10), at(4, SwapStep{0, 1})}}),
                           add(1, 0, dimensions, 16), at(5, CopyStep{1, 0}), add(1, 0, dimensions, 32),
                           at(6, FillStep{0, number(100)}), add(1, 0, dimensions, 132)});
        const JobResult result = must(backend->run({&job, 1}, {}, {}).at(0));
        EXPECT_THAT(valuesOf(result.outputs.at("b")), ElementsAre(116, 132));
        EXPECT_TRUE(result.time);
    }
}

TEST(CudaTextures, AnArrayThatNothingChangesIsFilledOutsideTheTimedWork) {
    const DriverDouble driver;
    const Job job = texturedJobOf({at(1, RepeatStep{number(4), {}, {add(1, 0, 1, 8)}})});
    // Each operation takes the double a microsecond.
    EXPECT_FLOAT_EQ(must(must(makeCudaBackend())->run({&job, 1}, {}, {}).at(0)).time->medianMs, 0.004);
}

TEST(CudaTextures, EveryKindThatGpuCheckPacksIsMadeAsTheJobSays) {
    const DriverDouble driver;
    const ScratchFolder scratch = must(ScratchFolder::create());
    const auto outputsOn = [&](const std::string& backend) {
        const ProcessResult ran =
            must(runProcess({programFolder() / "leeway", "run", sourcePath("app/gpu_check/textures.toml"), "--backend",
                             backend, "--save-outputs", backend},
                            scratch.path()));
        EXPECT_EQ(ran.status, 0) << ran.errorOutput;
        std::map<std::string, std::string> files;
        for (const auto& entry : std::filesystem::directory_iterator(scratch.path() / backend / "baseline"))
            files[entry.path().filename()] = contentHash(must(readFile(entry.path())));
        return files;
    };
    const auto emulated = outputsOn("emulator");
    EXPECT_EQ(emulated.size(), 7U);
    EXPECT_EQ(outputsOn("cuda"), emulated);
}

} // namespace
} // namespace leeway
