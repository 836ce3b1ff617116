#include "core/job/job_folder.h"

#include "core/job/fault_order.h"
#include "tests/job/jobs.h"
#include "tests/testing.h"

#include <cmath>
#include <random>

namespace leeway {
namespace {

using namespace leeway::testing;
using enum ScalarType;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string notUtf8("caf\xe9 \0\xff", 7);

Job everyKindOfStep() {
    return {.code = {.ptx = Blob("ptx"),
                     .cubin = Blob(notUtf8),
                     .loweredNames = {{"größe<1>", "_Z1k"}},
                     .sourceFiles = {notUtf8}},
            .buffers = {{"a", F32, {4}, arrayOf(F32, {2}, {1, 2}), "", true}, {"b", F32, {4}}},
            .steps = {at(1, FillStep{0, number(-HUGE_VAL)}), at(2, FillStep{0, number(NAN)}),
                      at(3, FillStep{0, number(-0.0)}),
                      at(4, RepeatStep{number(2),
                                       0,
                                       {at(5, launchOf("größe<1>", 3, 32, {pointer(1, 2), scalar(F64, number(0.1))})),
                                        at(6, SwapStep{0, 1})}}),
                      at(7, CopyStep{1, 0}), at(8, ReadStep{0, 1, variable(0)})},
            .variableCount = 1,
            .goal = JobGoal::Time};
}

class JobFolder : public ::testing::Test {
protected:
    ScratchFolder scratch = must(ScratchFolder::create());
    std::filesystem::path folder = scratch.path();

    std::string errorAfterEdit(const std::string& from, const std::string& to) {
        must(writeJob(folder, "j", everyKindOfStep()));
        std::string text = must(readFile(folder / "j.job.json"));
        must(writeFile(folder / "j.job.json", text.replace(text.find(from), from.size(), to)));
        return errorOf(readJob(folder, "j"));
    }
};

TEST_F(JobFolder, AJobComesBackAsItWas) {
    const Job written = everyKindOfStep();
    must(writeJob(folder, "b.1", written));
    const Job job = must(readJob(folder, "b.1"));
    EXPECT_EQ(job.code.cubin.text(), notUtf8);
    EXPECT_EQ(job.code.loweredNames, written.code.loweredNames);
    EXPECT_THAT(job.code.sourceFiles, ElementsAre(notUtf8));
    EXPECT_EQ(job.buffers[0].initial, written.buffers[0].initial);
    EXPECT_EQ(job.buffers[1].initial, std::nullopt);
    EXPECT_EQ(job.goal, JobGoal::Time);
    const auto filled = [&](int step) { return evaluate(std::get<FillStep>(job.steps[step].action).value); };
    EXPECT_EQ(filled(0), -HUGE_VAL);
    EXPECT_TRUE(std::isnan(filled(1)));
    EXPECT_TRUE(std::signbit(filled(2)));
    const Step& launch = std::get<RepeatStep>(job.steps[3].action).steps[0];
    EXPECT_EQ(launch.where, (Location{"w.toml", 5}));
    EXPECT_EQ(evaluate(std::get<LaunchStep>(launch.action).arguments[1].numbers[0].value), 0.1);

    must(writeJob(folder, "a", job));
    EXPECT_EQ(must(readFile(folder / "a.job.json")), must(readFile(folder / "b.1.job.json")));
    EXPECT_THAT(must(listJobs(folder)), ElementsAre("a", "b.1"));
    EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder / "blobs")), 3);
}

TEST_F(JobFolder, AnOrderOfFaultsAndItsOutcomesComeBackAsTheyWere) {
    Job written = everyKindOfStep();
    written.goal = JobGoal::Faults;
    must(writeJob(folder, "none", written));
    EXPECT_THAT(errorOf(readJob(folder, "none")), HasSubstr("does not say which"));

    written.faults = std::make_shared<FaultOrder>(
        FaultOrder{FaultGroup::Load, UINT64_MAX, 7, 9, {{"a", "max_abs", 0.5, {{1, 3}}, arrayOf(F32, {2}, {5, 6})}}});
    must(writeJob(folder, "j", written));
    const Job job = must(readJob(folder, "j"));
    const FaultOrder& order = *job.faults;
    EXPECT_EQ(job.goal, JobGoal::Faults);
    EXPECT_EQ(std::tuple(order.group, order.seed, order.first, order.count),
              std::tuple(FaultGroup::Load, UINT64_MAX, 7U, 9U));
    EXPECT_THAT(order.measures.at(0).region, ElementsAre(ElementsAre(1, 3)));
    EXPECT_EQ(order.measures.at(0).decoding, arrayOf(F32, {2}, {5, 6}));

    const FaultOutcomes outcomes{{{{1, 2}, 64, 32}}, {{{1, 2}, 3, 31, FaultOutcome::Corrupted, HUGE_VAL}}, 5};
    must(writeResult(folder, "j", JobResult{.faults = std::make_shared<FaultOutcomes>(outcomes)}));
    const JobResult result = must(readResult(folder, "j"));
    EXPECT_EQ(result.faults->profile, outcomes.profile);
    EXPECT_EQ(result.faults->injections, outcomes.injections);
}

TEST_F(JobFolder, ResultsAndFailuresComeBackAsTheyWere) {
    const JobResult written{.outputs = {{"a", arrayOf(U8, {1, 2}, {3, 4})}},
                            .launches = {{.shape = {"k", {1, 2, 3}, {4, 5, 6}, 7},
                                          .launches = UINT64_MAX,
                                          .counters = Counters{1, 2, 3, 4, 5, 6},
                                          .driver = DriverFigures{1, 2, 3, 4}}},
                            .time = MeasuredTime{1.5, 0.25, 9},
                            .printed = notUtf8};
    must(writeResult(folder, "good", written));
    const JobResult result = must(readResult(folder, "good"));
    EXPECT_EQ(result.outputs, written.outputs);
    EXPECT_EQ(result.launches[0].shape, written.launches[0].shape);
    EXPECT_EQ(result.launches[0].launches, UINT64_MAX);
    EXPECT_EQ(result.launches[0].counters, written.launches[0].counters);
    EXPECT_EQ(result.launches[0].driver, written.launches[0].driver);
    EXPECT_EQ(result.time->spreadMs, 0.25);
    EXPECT_EQ(result.printed, notUtf8);

    must(writeResult(folder, "bad", Failure(Error{ErrorKind::Timeout, {"w.toml", 3}, "too slow", "wait"})));
    EXPECT_EQ(readResult(folder, "bad").error().kind, ErrorKind::Timeout);
    EXPECT_EQ(errorOf(readResult(folder, "bad")), "w.toml:3: too slow\n  wait");
}

TEST_F(JobFolder, OnlyAJobThatNeedsItHasTheNewFormat) {
    const auto textOf = [&](const Job& job) {
        must(writeJob(folder, "j", job));
        return must(readFile(folder / "j.job.json"));
    };
    EXPECT_THAT(textOf(everyKindOfStep()), HasSubstr("\"format\":1"));

    Job job = everyKindOfStep();
    const Texture texture{2, false, {2, 2, 1}, 1, Texture::Filter::Linear, {Texture::AddressMode::Mirror}, true};
    job.steps = {
        at(1, launchOf("größe<1>", 1, 1, {{.bytes = std::vector<std::uint8_t>(8), .textures = {{0, 1, texture}}}}))};
    EXPECT_THAT(textOf(job), HasSubstr("\"format\":2"));
    EXPECT_EQ(std::get<LaunchStep>(must(readJob(folder, "j")).steps[0].action).arguments[0].textures.at(0).texture,
              texture);
    job.buffers[1].shape = {3};
    textOf(job);
    EXPECT_THAT(errorOf(readJob(folder, "j")),
                HasSubstr("the texture's extents and channels do not make up its buffer"));

    job.steps = {};
    job.buffers = {
        {.name = "s", .type = U8, .shape = {5, 16}, .structs = StructLayout{"S", {{"x", F32, 4, {2}, {8}}}}}};
    EXPECT_THAT(textOf(job), HasSubstr("\"format\":2"));
    EXPECT_THAT(must(readJob(folder, "j")).buffers[0].structs->fields.at(0).stridesBytes, ElementsAre(8));
    job.buffers[0].structs->fields[0].offsetBytes = 5;
    textOf(job);
    EXPECT_THAT(errorOf(readJob(folder, "j")), HasSubstr("the field 'x' lies outside the structs of buffer 's'"));
}

TEST_F(JobFolder, DamageIsNamed) {
    EXPECT_THAT(errorAfterEdit("{", ""), HasSubstr("j.job.json: the file is damaged: it is not JSON"));
    EXPECT_THAT(errorAfterEdit("\"format\":1", "\"format\":3"),
                HasSubstr("has format 3, but this program reads formats 1 to 2"));
    EXPECT_THAT(errorAfterEdit("\"goal\"", "\"gaol\""), HasSubstr("'goal' is missing"));
    EXPECT_THAT(errorAfterEdit("\"f32\"", "\"f64\""), HasSubstr("'initial' has data that does not match"));
    EXPECT_THAT(errorAfterEdit("\"first\":0", "\"first\":-1"), HasSubstr("'first' is not a whole number in range"));
    EXPECT_THAT(errorAfterEdit("\"first\":0", "\"first\":9"), HasSubstr("no buffer number 9"));
    EXPECT_THAT(errorAfterEdit("[4]", "[4611686018427387904]"), HasSubstr("larger than the limit"));
    EXPECT_THAT(errorAfterEdit(contentHash("ptx"), "../j.job.json"), HasSubstr("'ptx' is not a blob's hash"));
    EXPECT_THAT(errorAfterEdit(contentHash("ptx"), contentHash("other")), HasSubstr("which cannot be read"));
    must(writeFile(folder / "blobs" / contentHash("ptx"), "PTX"));
    EXPECT_THAT(errorAfterEdit("{", "{"), HasSubstr("whose content has changed"));
    EXPECT_THAT(errorOf(listJobs(folder / "absent")), HasSubstr("absent: cannot list the folder"));
}

TEST_F(JobFolder, DeepNestingIsRefused) {
    Job job;
    for (int depth = 0; depth < 200; ++depth)
        job.steps = {at(1, RepeatStep{number(1), {}, std::move(job.steps)})};
    must(writeJob(folder, "j", job));
    EXPECT_THAT(errorOf(readJob(folder, "j")), HasSubstr("nests too deeply"));
}

TEST_F(JobFolder, AnyOneChangedByteGivesAJobOrABadInputError) {
    must(writeJob(folder, "j", everyKindOfStep()));
    const std::string whole = must(readFile(folder / "j.job.json"));
    std::seed_seq seed{1};
    std::mt19937 random(seed);
    int refused = 0;
    for (int trial = 0; trial < 300; ++trial) {
        std::string text = whole;
        text[random() % text.size()] = "019-[]{}\",:ex"[random() % 13];
        must(writeFile(folder / "j.job.json", text));
        const Result<Job> job = readJob(folder, "j");
        refused += !job;
        EXPECT_TRUE(job || job.error().kind == ErrorKind::BadInput);
    }
    EXPECT_GT(refused, 200);
}

} // namespace
} // namespace leeway
