// Faults in kernels that are short enough for each one's outcome to be worked out by hand.

#include "core/job/fault_order.h"
#include "gpu-backends/emulator/emulator.h"
#include "tests/emulator/jobs.h"
#include "tests/testing.h"

#include <cmath>
#include <set>

namespace leeway::testing {
namespace {

using enum FaultOutcome;

/// `k(out)`, where `out` is one word.
Job wordJob(const std::string& body, Dim3 grid = {}, Dim3 block = {}) {
    Job job{ptxCode(".visible .entry k(.param .u64 out) {\n"
                    ".reg .u64 at; .reg .u32 a, b; .reg .f32 x, y; .reg .b16 h; .reg .pred p;\n" +
                    body + "\nret; }")};
    addLaunch(job, "k", grid, block, {addBuffer(job, "out", ScalarType::U32, 1)});
    return job;
}

FaultOutcomes injectInto(Job job, const FaultOrder& order) {
    job.goal = JobGoal::Faults;
    job.faults = std::make_shared<FaultOrder>(order);
    return *must(emulator::emulate(job)).faults;
}

/// To within four standard deviations of a binomial count.
void expectShare(const std::vector<Injection>& injections, double share, auto holds) {
    const auto runs = static_cast<double>(injections.size());
    EXPECT_NEAR(std::ranges::count_if(injections, holds), runs * share, 4 * std::sqrt(runs * share * (1 - share)));
}

TEST(Injection, AMaskHidesItsBitsAndAPointerHasNoGoodNeighbour) {
    const Job job = wordJob("ld.param.u64 at, [out]; mov.u32 a, 77; and.b32 b, a, 255; st.global.u32 [at], b;");
    const auto injections = injectInto(job, {.count = 3000, .measures = {{"out", "max_abs"}}}).injections;
    ASSERT_EQ(injections.size(), 3000U);
    for (const Injection& one : injections) {
        const bool isHidden = one.at.instruction == 1 && one.bit >= 8;
        ASSERT_EQ(one.outcome, one.at.instruction == 0 ? Crashed : isHidden ? Masked : Corrupted);
        ASSERT_EQ(one.error, one.outcome == Corrupted ? std::ldexp(1, one.bit) : 0);
    }
    for (const auto& [outcome, share] : {std::pair{Masked, 1 / 4.0}, {Corrupted, 5 / 12.0}, {Crashed, 1 / 3.0}})
        expectShare(injections, share, [wanted = outcome](const Injection& one) { return one.outcome == wanted; });
    expectShare(injections, 1 / 6.0, [](const Injection& one) { return one.bit >= 32; });
}

TEST(Injection, EveryResultOfEveryThreadIsAsLikely) {
    // Of the 40 threads in each of 3 blocks, 10 make `h`, and the loop runs 1 to 40 times.
    const Job job = wordJob("mov.u32 a, %tid.x; setp.lt.u32 p, a, 10; @p cvt.u16.u32 h, a;\n"
                            "again: setp.ne.u32 p, a, 0; min.u32 b, a, 50; sub.u32 a, b, 1; @p bra again;",
                            {3}, {40});
    const FaultOutcomes outcomes = injectInto(job, {.count = 2000});
    const std::array<std::uint64_t, 8> targets{120, 120, 30, 2460, 2460, 2460, 0, 0};
    ASSERT_EQ(outcomes.profile.size(), targets.size());
    for (std::uint32_t at = 0; at < targets.size(); ++at) {
        EXPECT_EQ(outcomes.profile[at].targets, targets[at]);
        expectShare(outcomes.injections, targets[at] / 7650.0,
                    [&](const Injection& one) { return one.at.instruction == at; });
    }
    for (const Injection& one : outcomes.injections)
        ASSERT_LT(one.bit, std::to_array<std::uint32_t>({32, 1, 16, 1, 32, 32})[one.at.instruction]);
}

TEST(Injection, EveryThreadIsAsLikely) {
    // Only the last 10 threads of the last block store their value, each to a word of its own.
    Job job{ptxCode(R"(.visible .entry k(.param .u64 out) { .reg .u64 at; .reg .u32 a, b; .reg .f32 x; .reg .pred p;
        mov.u32 a, %tid.x; mov.u32 b, %ctaid.x; mad.lo.u32 a, b, 40, a; setp.ge.u32 p, a, 70;
        cvt.rn.f32.u32 x, a; ld.param.u64 at, [out]; mad.wide.u32 at, a, 4, at; @p st.global.f32 [at], x; ret; })")};
    addLaunch(job, "k", {2}, {40}, {addBuffer(job, "out", ScalarType::F32, 80)});
    expectShare(injectInto(job, {FaultGroup::Float, 0, 0, 2000}).injections, 1 / 8.0,
                [](const Injection& one) { return one.outcome == Corrupted; });
}

TEST(Injection, ARunIsHungAtTenTimesItsLength) {
    // n trips take 2 + 3n instructions, so 4 take 14, and more than 46 take more than 140.
    const Job job = wordJob("mov.u32 a, 4; again: sub.u32 a, a, 1; setp.ne.u32 p, a, 0; @p bra again;");
    std::set<std::uint32_t> bits;
    for (const Injection& one : injectInto(job, {.count = 3000}).injections) {
        if (one.at.instruction != 0)
            continue;
        bits.insert(one.bit);
        const std::uint32_t trips = 4U ^ 1U << one.bit;
        ASSERT_EQ(one.outcome, trips == 0 || trips > 46 ? Hung : Masked) << trips;
    }
    EXPECT_EQ(bits.size(), 32U);
}

TEST(Injection, ADeadlockIsAHang) {
    // Each warp goes by its first lane. There are 16 barriers.
    const auto injections = injectInto(wordJob("mov.u32 a, 0; bar.sync a, 64;", {}, {33}), {.count = 3000}).injections;
    for (const Injection& one : injections)
        ASSERT_THAT(one.outcome, ::testing::AnyOf(Masked, one.bit < 4 ? Hung : Crashed));
    expectShare(injections, 2 / 33.0 / 8, [](const Injection& one) { return one.outcome == Hung; });
}

TEST(Injection, AnOverwrittenReturnAddressIsACrash) {
    // `f` calls itself once. If instruction 7 holds, the inner call writes over the whole of the outer one's frame.
    const auto jobWith = [](const std::string& comparison) {
        Job job{ptxCode(R"(.func f(.param .u64 above) { .local .align 8 .b8 own[8]; .reg .u64 at, mine; .reg .pred p;
            ld.param.u64 at, [above]; mov.u64 mine, own; setp.ne.u64 p, at, 0; @p bra inner;
            { .param .u64 next; st.param.u64 [next], mine; call f, (next); } ret;
            inner: setp.)" +
                        comparison + R"(.u64 p, at, 0; @!p ret;
            again: st.local.u32 [at], 0x7fffffff; add.u64 at, at, 4; setp.lt.u64 p, at, mine; @p bra again; ret; }
            .visible .entry k(.param .u64 out) { .param .u64 none; st.param.u64 [none], 0; call f, (none); ret; })")};
        addLaunch(job, "k", {}, {}, {addBuffer(job, "out", ScalarType::U32, 1)});
        return job;
    };
    std::set<FaultOutcome> outcomes;
    for (const Injection& one : injectInto(jobWith("eq"), {.count = 100}).injections)
        if (one.at.instruction == 7)
            outcomes.insert(one.outcome);
    EXPECT_THAT(outcomes, ::testing::ElementsAre(Crashed));
    EXPECT_THAT(errorOf(emulator::emulate(jobWith("ne"))),
                ::testing::StartsWith("k.ptx:3: this function's return address has been overwritten"));
}

TEST(Injection, AGroupHasOnlyItsOwnInstructions) {
    const Job job = wordJob("ld.param.u64 at, [out]; ld.global.f32 x, [at]; mov.f32 y, 0f3F800000; add.f32 y, x, y;"
                            "setp.gt.f32 p, y, x; cvt.rzi.u32.f32 a, y; cvt.rn.f32.u32 x, a; st.global.f32 [at], x;");
    const auto struck = [&](FaultGroup group) {
        std::set<std::uint32_t> instructions;
        for (const Injection& one : injectInto(job, {group, 0, 0, 200}).injections)
            instructions.insert(one.at.instruction);
        return instructions;
    };
    EXPECT_THAT(struck(FaultGroup::All), ::testing::ElementsAre(0, 1, 2, 3, 4, 5, 6));
    EXPECT_THAT(struck(FaultGroup::Float), ::testing::ElementsAre(3, 6));
    EXPECT_THAT(struck(FaultGroup::Load), ::testing::ElementsAre(1));
}

TEST(Injection, ACorruptionIsScoredAsItsCodesRead) {
    Job job{ptxCode(".visible .entry k(.param .u64 out) { .reg .u64 at; .reg .u32 a;"
                    "ld.param.u64 at, [out]; ld.global.u8 a, [at]; st.global.u8 [at], a; ret; }")};
    addLaunch(job, "k", {}, {}, {addBuffer(job, "out", ScalarType::U8, 1)});
    std::vector<float> values(256);
    for (int code = 0; code < 256; ++code)
        values[code] = code == 128 ? NAN : code / 4.0F;
    const Array decoding{ScalarType::F32, {256}, Blob(std::string(reinterpret_cast<const char*>(values.data()), 1024))};
    for (const Injection& one :
         injectInto(job, {FaultGroup::Load, 0, 0, 200, {{"out", "max_abs", {}, {}, decoding}}}).injections)
        ASSERT_EQ(one.error, one.bit > 7 ? 0 : one.bit == 7 ? HUGE_VAL : std::ldexp(0.25, one.bit));
}

TEST(Injection, AFaultOfTheRunItselfIsAnError) {
    Job job = wordJob("ld.param.u64 at, [out]; st.global.u32 [at + 4], a;");
    job.goal = JobGoal::Faults;
    job.faults = std::make_shared<FaultOrder>(FaultOrder{.count = 1});
    EXPECT_THAT(errorOf(emulator::emulate(job)), ::testing::HasSubstr("out-of-bounds write"));
}

} // namespace
} // namespace leeway::testing
