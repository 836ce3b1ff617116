#include "core/support/blob.h"
#include "core/support/suggest.h"
#include "core/support/worker.h"
#include "tests/testing.h"

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

constexpr Seconds patience{60};

Worker echoWorker() {
    return Worker({programFolder() / "echo-worker"});
}

TEST(Worker, AnswersLargeRequestsAndReportsProgress) {
    Worker worker = echoWorker();
    std::vector<std::string> stages;
    const Control control{.onProgress = [&](const Progress& progress) { stages.push_back(progress.stage); }};
    const std::string large(3'000'000, '\0');
    EXPECT_EQ(must(worker.call(large, control, patience)), large);
    EXPECT_EQ(must(worker.call("", control, patience)), "");
    EXPECT_THAT(stages, ::testing::ElementsAre("working", "working"));
}

TEST(Worker, ACrashATimeOutOrAStopCostsOneRequest) {
    Worker worker = echoWorker();
    EXPECT_THAT(errorOf(worker.call("crash", {}, patience)), HasSubstr("echo-worker crashed"));
    EXPECT_EQ(worker.call("hang", {}, Seconds(0.1)).error().kind, ErrorKind::Timeout);
    std::stop_source stop;
    const Control stopsAtOnce{stop.get_token(), [&](const Progress&) { stop.request_stop(); }};
    EXPECT_EQ(worker.call("hang", stopsAtOnce, patience).error().kind, ErrorKind::Cancelled);
    EXPECT_EQ(must(worker.call("again", {}, patience)), "again");
}

TEST(Process, ArgumentsStayText) {
    const ProcessResult result = must(runProcess({"printf", "%s", "$(exit 1); *"}));
    EXPECT_EQ(result.output, "$(exit 1); *");
    EXPECT_THAT(errorOf(runProcess({"no-such-program"})), HasSubstr("cannot start no-such-program: No such file"));
}

TEST(Files, WritingKeepsLinksAndPermissionsAndReadingKeepsToItsLimit) {
    const ScratchFolder scratch = must(ScratchFolder::create());
    const auto file = scratch.path() / "deep" / "file";
    must(writeFile(file, "old"));
    std::filesystem::create_symlink(file, scratch.path() / "link");
    constexpr auto forTheGroup = static_cast<std::filesystem::perms>(0660);
    std::filesystem::permissions(file, forTheGroup);
    must(writeFile(scratch.path() / "link", "newer"));
    EXPECT_EQ(std::filesystem::status(file).permissions(), forTheGroup);
    EXPECT_EQ(must(readFile(file)), "newer");
    EXPECT_THAT(errorOf(readFile(file, 4)), HasSubstr("5 bytes, and the limit is 4"));
    EXPECT_THAT(errorOf(readFile(scratch.path())), HasSubstr("Is a directory"));
    EXPECT_THAT(errorOf(writeFile("/dev/full", "text")), HasSubstr("No space left"));
}

TEST(Blob, HashIsXxh3) {
    EXPECT_EQ(Blob().hash(), "99aa06d3014798d86001c324468d497f"); // The published value for no bytes.
}

TEST(Suggest, NamesTheNearest) {
    const std::vector<std::string> known{"shape", "symbol", "values"};
    EXPECT_EQ(suggestName("shpae", known), "did you mean 'shape'?");
    EXPECT_THAT(suggestName("dimensions", known), HasSubstr("there are: shape, symbol, values"));
}

} // namespace
} // namespace leeway::testing
