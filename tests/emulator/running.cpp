#include "tests/emulator/running.h"

#include "gpu-backends/emulator/jit/llvm/generator.h"

namespace leeway::testing {

namespace {

std::atomic<std::size_t> generated = 0;

emulator::jit::MachineCode generateAndCount(const emulator::jit::Kernel& kernel) {
    emulator::jit::MachineCode code = emulator::jit::generateWithLlvm(kernel);
    generated += code.entry != nullptr;
    return code;
}

} // namespace

Result<JobResult> runCompiled(const Job& job, const RunOptions& options, bool counts, int after) {
    generated = 0;
    std::optional<emulator::jit::CodeCache> code(&generateAndCount);
    Result<JobResult> result =
        emulator::emulate(job, {.run = options, .counts = counts, .jit = &*code, .compilesAfter = after});
    const std::size_t asked = code->compilations();
    code.reset();
    EXPECT_EQ(generated, asked) << "a kernel was left to the interpreter";
    return result;
}

void expectSameResults(const JobResult& expected, const JobResult& actual) {
    EXPECT_TRUE(expected.outputs == actual.outputs);
    EXPECT_EQ(expected.printed, actual.printed);
    ASSERT_EQ(expected.launches.size(), actual.launches.size());
    for (std::size_t i = 0; i < expected.launches.size(); ++i) {
        const LaunchProfile& one = expected.launches[i];
        const LaunchProfile& other = actual.launches[i];
        EXPECT_EQ(one.counters, other.counters);
        constexpr auto warps = &LaunchProfile::InstructionCount::warps;
        EXPECT_TRUE(std::ranges::equal(one.instructions, other.instructions, {}, warps, warps));
    }
}

JobResult runEveryWay(const Job& job) {
    const JobResult plain =
        must(emulator::emulate(job, {.run = {.threads = 1}, .unit = emulator::VectorUnit::Portable}));
    expectSameResults(plain, must(emulator::emulate(job, {.run = {.threads = 4}})));
    JobResult compiled = must(runCompiled(job, {.threads = 2}));
    expectSameResults(plain, compiled);
    return compiled;
}

} // namespace leeway::testing
