#include "core/job/step_walker.h"

#include "tests/job/jobs.h"
#include "tests/testing.h"

#include <cmath>
#include <cstring>

namespace leeway {
namespace {

using namespace leeway::testing;
using enum ScalarType;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Writes down what it is asked to do. Storage N lies at 1000 (N + 1), and every element reads as 3.
class StepLog : public StepTarget {
public:
    std::vector<std::string> lines;
    Result<void> launchResult;

    [[nodiscard]] std::uint64_t address(BufferIndex storage) const override { return 1000 * (storage + 1); }
    Result<void> launch(const Launch& launch) override {
        std::string line = launch.loweredName;
        for (const std::vector<std::uint8_t>& argument : launch.arguments)
            line += " " + decimal(std::as_bytes(std::span(argument)));
        lines.push_back(line);
        return launchResult;
    }
    Result<void> copy(BufferIndex from, BufferIndex to) override {
        lines.push_back("copy " + std::to_string(from) + " " + std::to_string(to));
        return {};
    }
    Result<void> fill(BufferIndex storage, std::span<const std::byte> element) override {
        lines.push_back("fill " + std::to_string(storage) + " " + decimal(element));
        return {};
    }
    Result<void> read(BufferIndex storage, std::uint64_t offsetBytes, std::span<std::byte> into) override {
        lines.push_back("read " + std::to_string(storage) + " " + std::to_string(offsetBytes));
        into[0] = std::byte{3};
        return {};
    }

private:
    static std::string decimal(std::span<const std::byte> bytes) {
        std::uint64_t value = 0;
        std::memcpy(&value, bytes.data(), bytes.size());
        return std::to_string(value);
    }
};

Job jobOf(std::vector<Step> steps) {
    return {.code = {.loweredNames = {{"k", "_Z1k"}}},
            .buffers = {{"a", I32, {10}},
                        {"b", I32, {10}},
                        {"c", F16, {10}},
                        {.name = "s", .type = I32, .shape = {10}, .symbol = "coef"}},
            .steps = std::move(steps),
            .variableCount = 2};
}

std::string refusal(decltype(Step::action) action) {
    StepLog log;
    std::string error = errorOf(walkSteps(jobOf({at(7, std::move(action))}), log));
    EXPECT_THAT(log.lines, ElementsAre());
    return error;
}

TEST(StepWalker, SwapsRenameTheStorageOfLaterSteps) {
    StepLog log;
    const Job job = jobOf({at(1, RepeatStep{number(3),
                                            0,
                                            {at(2, launchOf("k", 1, 1, {pointer(0, 2), scalar(I32, variable(0))})),
                                             at(3, SwapStep{0, 1})}}),
                           at(4, CopyStep{0, 1}), at(5, FillStep{0, number(-1)}), at(6, CopyStep{1, 1})});
    EXPECT_THAT(must(walkSteps(job, log)), ElementsAre(1, 0, 2, 3));
    EXPECT_THAT(log.lines, ElementsAre("_Z1k 1008 0", "_Z1k 2008 1", "_Z1k 1008 2", "copy 1 0", "fill 1 4294967295"));
}

TEST(StepWalker, AValueReadDecidesLaterSteps) {
    StepLog log;
    must(walkSteps(
        jobOf({at(1, ReadStep{1, 1, number(9)}), at(2, RepeatStep{variable(1), {}, {at(3, FillStep{2, number(1)})}}),
               at(4, RepeatStep{number(0), {}, {at(5, launchOf("k", 0, 0))}})}),
        log));
    EXPECT_THAT(log.lines, ElementsAre("read 1 36", "fill 2 15360", "fill 2 15360", "fill 2 15360"));
}

TEST(StepWalker, LaunchesKeepToCudasLimits) {
    EXPECT_EQ(refusal(launchOf("k", 0, 1)), "w.toml:7: grid.x is 0, but must be a whole number from 1 to 2147483647");
    EXPECT_THAT(refusal(launchOf("k", NAN, 1)), HasSubstr("grid.x is nan"));
    EXPECT_THAT(refusal(launchOf("k", 1, 1025)),
                HasSubstr("block.x is 1025, but must be a whole number from 1 to 1024"));
    EXPECT_THAT(refusal(launchOf("k", 1, 1, {}, -4)), HasSubstr("shared_bytes is -4"));
    LaunchStep step = launchOf("k", 1, 64);
    step.block[1] = number(32);
    EXPECT_EQ(refusal(step), "w.toml:7: a block of 64 x 32 x 1 has 2048 threads, but CUDA allows 1024");
    step.grid[2] = number(65536);
    EXPECT_THAT(refusal(step), HasSubstr("grid.z is 65536, but must be a whole number from 1 to 65535"));
    step.grid[0] = {.terms = {{.number = 2.5}}, .text = "n / 32", .where = {"w.toml", 9}};
    EXPECT_THAT(refusal(step), AllOf(HasSubstr("w.toml:9: grid.x is n / 32 = 2.5, but"), HasSubstr("ceil()")));
}

TEST(StepWalker, ValuesAndOffsetsMustFit) {
    EXPECT_EQ(refusal(launchOf("k", 1, 1, {pointer(0, 10), scalar(U32, number(-1))})),
              "w.toml:7: argument 2 of 'k' is -1, but u32 cannot hold that");
    EXPECT_THAT(refusal(launchOf("k", 1, 1, {pointer(0, 11)})), HasSubstr("the offset into 'a' is 11"));
    EXPECT_THAT(refusal(ReadStep{0, 0, number(10)}),
                HasSubstr("read from 'a' is 10, but must be a whole number from 0 to 9"));
    EXPECT_THAT(refusal(FillStep{2, number(1e5)}), HasSubstr("fill 'c' with is 100000, but f16 cannot hold that"));
    EXPECT_THAT(refusal(RepeatStep{number(-1)}), HasSubstr("repeat is -1"));
}

TEST(StepWalker, SwapsAndCopiesNeedBuffersThatMatch) {
    EXPECT_THAT(refusal(SwapStep{0, 2}), HasSubstr("w.toml:7: cannot swap: 'a' is i32 [10], but 'c' is f16 [10]"));
    EXPECT_THAT(refusal(CopyStep{2, 0}), HasSubstr("cannot copy: 'c' is f16 [10], but 'a' is i32 [10]"));
    EXPECT_THAT(refusal(SwapStep{0, 3}), HasSubstr("cannot swap 's': it is the variable 'coef'"));
}

TEST(StepWalker, AMalformedJobIsRefused) {
    EXPECT_THAT(refusal(launchOf("other", 1, 1)), HasSubstr("no kernel 'other'"));
    EXPECT_THAT(refusal(FillStep{4}), HasSubstr("no buffer number 4"));
    EXPECT_THAT(refusal(FillStep{0, variable(2)}), HasSubstr("no variable number 2"));
    EXPECT_THAT(refusal(FillStep{0, {.terms = {{}, {.op = Expression::Op::Add}, {}}}}),
                HasSubstr("do not make one value"));
    Argument narrow = pointer(0);
    narrow.bytes.resize(4);
    EXPECT_THAT(refusal(launchOf("k", 1, 1, {narrow})), HasSubstr("lies outside its argument of 4 bytes"));
}

TEST(StepWalker, TooManyStepsAreRefusedBeforeAnyRunsWhereThatCanBeKnown) {
    const Step inner = at(8, RepeatStep{number(1001), {}, {at(9, launchOf("k", 1, 1))}});
    EXPECT_THAT(refusal(RepeatStep{number(1000), {}, {inner}}),
                HasSubstr("w.toml:7: the workload would run more than the limit of 1000000 steps"));
    EXPECT_THAT(refusal(RepeatStep{number(1e5), 0, {at(8, RepeatStep{variable(0)})}}),
                HasSubstr("w.toml:8: the workload would run more than"));
}

TEST(StepWalker, ATargetsErrorEndsTheWalkAndGetsTheStepsPlace) {
    StepLog log;
    log.launchResult = failure(ErrorKind::KernelFault, "it broke");
    EXPECT_EQ(errorOf(walkSteps(jobOf({at(1, RepeatStep{number(2), {}, {at(2, launchOf("k", 1, 1))}})}), log)),
              "w.toml:2: it broke");
    EXPECT_EQ(log.lines.size(), 1U);
}

TEST(InitialData, IsTiledAndCutAlongEveryAxis) {
    const Array tile = arrayOf(I16, {2, 2, 3}, {0, 1, 2, 10, 11, 12, 100, 101, 102, 110, 111, 112});
    for (const Shape& shape : std::vector<Shape>{{2, 2, 3}, {5, 2, 3}, {1, 1, 1}, {3, 7, 2}, {1, 5, 17}, {2, 0, 3}}) {
        const JobBuffer buffer{"a", I16, shape, tile};
        std::vector<std::int16_t> got(elementCount(shape));
        writeInitialData(buffer, std::as_writable_bytes(std::span(got)));
        for (std::size_t i = 0; i < got.size(); ++i)
            ASSERT_EQ(got[i], i / shape[2] / shape[1] % 2 * 100 + i / shape[2] % shape[1] % 2 * 10 + i % shape[2] % 3);
    }
}

} // namespace
} // namespace leeway
