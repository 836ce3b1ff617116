// `leeway explore` as a user starts it.

#include "tests/cuda/driver_double.h"
#include "tests/search/project.h"

#include <nlohmann/json.hpp>

namespace leeway {
namespace {

using namespace leeway::testing;
using ::testing::HasSubstr;

ProcessResult exploreIn(const Project& project, Command words) {
    words.insert(words.begin(), {programFolder() / "leeway", "explore", "k.toml"});
    return must(runProcess(words, project.folder));
}

TEST(ExploreCommand, LosesNoResultWhenItIsKilled) {
    const Project project;
    const Command flags{"--max-error", "5%",         "--techniques", "perforate-loop", "--max-plans",
                        "8",           "--no-cache", "--save",       "x.leeway",       "--backend",
                        "emulator",    "--json",     "--csv",        "x.csv"};
    Command killer{"/bin/sh",
                   "-c",
                   R"("$@" & while kill -0 $! && ! grep -qas 'stride:k=2' x.leeway; do sleep 0.02; done
                      while [ -e x.leeway-journal ]; do sleep 0.01; done; kill -KILL $!; wait $!)",
                   "sh",
                   programFolder() / "leeway",
                   "explore",
                   "k.toml"};
    killer.insert(killer.end(), flags.begin(), flags.end());
    ASSERT_EQ(must(runProcess(killer, project.folder)).status, 137);

    const ProcessResult ran = exploreIn(project, flags);
    ASSERT_EQ(ran.status, 0) << ran.errorOutput;
    const auto json = nlohmann::json::parse(ran.output);
    EXPECT_GE(json["resumed"], 2);
    EXPECT_EQ(json["best"]["plan"][0], "perforate-loop:loop@6:scheme=stride:k=4:rescale=true");
    EXPECT_EQ(json["front"].back(), json["best"]);
    EXPECT_EQ(std::ranges::count(must(readFile(project.folder / "x.csv")), '\n'), json["evaluated"].get<int>() + 1);
}

TEST(ExploreCommand, TimesWinnersAgainOnAGpu) {
    const DriverDouble driver;
    // The double takes the same time for every launch, so only fewer of them gain.
    const Project project(meanSource, R"(format = 1
source = "k.cu"
params = { passes = 4 }
tune = { passes = [1] }
buffers.in = { type = "f32", shape = [4, 64], uniform = [1, 2] }
buffers.out = { type = "f32", shape = [64], output = true }
steps = [{ repeat = "passes", steps = [{ kernel = "mean", grid = [1], block = [64], args = ["out", "in", 64, 4] }] }]
)");
    const ProcessResult ran =
        exploreIn(project, {"--backend", "cuda", "--techniques", "tune", "--fresh", "--t4", "x.json"});
    ASSERT_EQ(ran.status, 0) << ran.errorOutput;
    EXPECT_THAT(ran.output, HasSubstr("as fast (measured, test-double)"));
    EXPECT_THAT(ran.output, HasSubstr("--apply tune:passes:value=1"));
    const auto t4 = nlohmann::json::parse(must(readFile(project.folder / "x.json")));
    EXPECT_EQ(t4["results"][1]["times"]["runtimes"].size(), 2) << ran.output;
}

TEST(ExploreCommand, RefusesBadInputBeforeItSearches) {
    const Project project(meanSource, std::string(meanWorkload) + "[[unseen]]\nin = \"gone.npy\"\n");
    for (const auto& [words, message] : std::vector<std::pair<Command, std::string>>{
             {{"--goal", "occupancy", "--objective", "energy"}, "excludes"},
             {{"--goal", "occupancy", "--max-error", "1%", "--max-error", "5%"}, "takes one budget"},
             {{"--kernel", "mean"}, "requires --goal"},
             {{"--csv", "k.cu"}, "has not been replaced"},
             {{"--backend", "emulator"}, "in the unseen input 'in = gone.npy'"}}) {
        const ProcessResult ran = exploreIn(project, words);
        EXPECT_EQ(ran.status, 2);
        EXPECT_THAT(ran.errorOutput, HasSubstr(message));
    }
}

} // namespace
} // namespace leeway
