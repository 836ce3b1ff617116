#include "core/compile/cache.h"
#include "core/compile/compiler.h"
#include "core/compile/tool_log.h"
#include "core/compile/toolkit.h"
#include "tests/full_disk.h"
#include "tests/testing.h"

namespace leeway::testing {
namespace {

TEST(ToolLog, ResourcesAreReadForEachKernel) {
    const auto resources = readResources(R"(ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function 'first' for 'sm_90'
ptxas info    : Function properties for first
ptxas         .     96 bytes stack frame, 84 bytes spill stores, 88 bytes spill loads
ptxas info    : Used 40 registers, used 1 barriers, 96 bytes cumulative stack size, 6144 bytes smem
ptxas info    : Compiling entry function 'second' for 'sm_90'
ptxas info    : Function properties for second
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 8 registers, used 0 barriers, 372 bytes cmem[0]
)");
    EXPECT_EQ(resources.at("first"), (KernelResources{40, 84, 88, 96, 6144, 1}));
    EXPECT_EQ(resources.at("second"), (KernelResources{.registers = 8}));
}

TEST(Toolkit, AFullDiskIsNoErrorInTheCode) {
    const CompileRequest request{.name = "k.cu", .text = "__global__ void k() {}"};
    // With some room the source is written, and nvcc's own files are not.
    for (const rlim_t room : {0, 4096}) {
        const Result<Compiled> compiled =
            withFullDisk([&] { return compileWithNvcc(request, HostPass::Skip, {}); }, room);
        ASSERT_FALSE(compiled);
        EXPECT_EQ(compiled.error().kind, ErrorKind::BackendFailure) << errorOf(compiled);
    }
}

TEST(ToolLog, EachToolsErrorsAreLocated) {
    const auto first = [](const std::string& log) { return toString(readFirstError(log, "main.cu")); };
    EXPECT_EQ(first("a.cu(3): warning #1-D: unused\nmy (old).cu(12): error: no operator\n"),
              "my (old).cu:12: no operator");
    EXPECT_EQ(first("a.cu:1:10: fatal error: x.h: No such file\n"), "a.cu:1: x.h: No such file");
    EXPECT_EQ(first("ptxas k.ptx, line 7; error   : Unknown modifier\n"), "k.ptx:7: Unknown modifier");
    EXPECT_EQ(first("ptxas error   : too much shared data\n"), "main.cu: too much shared data");
}

TEST(Cache, ADamagedEntryIsAMiss) {
    const ScratchFolder scratch = must(ScratchFolder::create());
    Cache cache(scratch.path());
    cache.store("key", "value");
    EXPECT_EQ(cache.find("key"), "value");
    EXPECT_EQ(cache.find("other"), std::nullopt);
    const std::filesystem::path entry = *std::filesystem::directory_iterator(scratch.path());
    std::filesystem::resize_file(entry, file_size(entry) - 1);
    EXPECT_EQ(cache.find("key"), std::nullopt);
}

TEST(Cache, KeepsToItsLimitAndLeavesOtherFilesAlone) {
    const ScratchFolder scratch = must(ScratchFolder::create());
    must(writeFile(scratch.path() / "notes.txt", std::string(5000, 'x')));
    Cache(scratch.path()).store("old", std::string(2000, 'x'));
    Cache small(scratch.path(), 1000);
    small.store("new", "value");
    EXPECT_EQ(small.find("old"), std::nullopt);
    EXPECT_EQ(small.find("new"), "value");
    EXPECT_TRUE(exists(scratch.path() / "notes.txt"));
}

CompileRequest requestFor(Tool tool) {
    return {.tool = tool,
            .name = "k.cu",
            .text = "extern \"C\" __global__ void k(int* out) { *out = VALUE; }\n",
            .options = {.macros = {"-DVALUE=41"}}};
}

TEST(Compiler, GivesUpAtItsTimeLimit) {
    CompileRequest request = requestFor(Tool::Nvrtc);
    request.preamble = "#include <cub/block/block_reduce.cuh>\n";
    for (const Tool tool : {Tool::Nvrtc, Tool::Nvcc}) {
        request.tool = tool;
        if (tool == Tool::Nvrtc || hasNvcc()) {
            EXPECT_THAT(errorOf(Compiler({}, Seconds(0.001)).compile({&request, 1}, {})),
                        ::testing::StartsWith("k.cu: compiling it takes longer than the limit of 0.001 s"));
        }
    }
}

TEST(Compiler, NvccCanBeStoppedAndIsCached) {
    if (!hasNvcc())
        GTEST_SKIP() << "nvcc is not installed";
    const ScratchFolder scratch = must(ScratchFolder::create());
    Compiler compiler(scratch.path());
    const CompileRequest request = requestFor(Tool::Nvcc);
    std::stop_source stop;
    const Control stopping{stop.get_token(), [&](const Progress&) { stop.request_stop(); }};
    EXPECT_EQ(compiler.compile({&request, 1}, stopping).error().kind, ErrorKind::Cancelled);
    EXPECT_FALSE(compiler.findInCache(request));

    EXPECT_THAT(must(must(compiler.compile({&request, 1}, {})).front()).ptx, ::testing::HasSubstr(", 41;"));
    EXPECT_TRUE(compiler.findInCache(request));
}

} // namespace
} // namespace leeway::testing
