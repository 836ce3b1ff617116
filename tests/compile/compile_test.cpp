#include "core/compile/cache.h"
#include "core/compile/tool_log.h"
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

} // namespace
} // namespace leeway::testing
