#include "core/explore/keeping/embedded_data.h"
#include "core/workload/search/search_sections.h"
#include "tests/keeping/kept.h"
#include "tests/trial.h"

#include <SQLiteCpp/Database.h>

namespace leeway::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class EmbeddedData : public ::testing::Test {
protected:
    void SetUp() override {
        must(writeFile(home / "data/in.csv", "1,2,3,10\n"));
        must(writeFile(home / "data/other.csv", "5,6,7,8\n"));
        must(writeFile(home / "inc/size.h", "#define SIZE 4\n"));
        must(writeFile(home / "lab/mean.cu", R"(#include "size.h"
__global__ void mean(float* out, const float* in) {
    float sum = 0;
    for (int i = 0; i < SIZE; i++) sum += in[i];
    *out = sum / SIZE;
})"));
        must(writeFile(home / "lab/mean.toml", workload));
    }

    [[nodiscard]] ProcessResult leeway(Command words) const {
        words.insert(words.begin(), programFolder() / "leeway");
        words.insert(words.end(), {"--backend", "emulator"});
        return must(runProcess(words, scratch.path()));
    }
    [[nodiscard]] Exploration unrun() const {
        return {.workloadPath = home / "lab/mean.toml", .workloadText = workload, .sources = {{"mean.cu", ""}}};
    }

    ScratchFolder scratch = must(ScratchFolder::create());
    fs::path home = scratch.path() / "home";
    fs::path path = scratch.path() / "x.leeway";
    std::string workload = R"(format = 1
source = "mean.cu"
options = ["-I../inc"]
params.n = 4
buffers.in = {type = "f32", shape = ["n"], file = "../data/in.csv"}
buffers.out = {type = "f32", shape = [1], output = true}
steps = [{kernel = "mean", grid = [1], block = [1], args = ["out", "in"]}]
tune.n = [4]
unseen = [{in = "../data/other.csv"}]
)";
};

TEST_F(EmbeddedData, OneFileRunsAndReportsWhereNoneOfItsFoldersExist) {
    const ProcessResult saved = leeway({"run", "home/lab/mean.toml", "--save", "x.leeway", "--embed"});
    ASSERT_EQ(saved.status, 0) << saved.errorOutput;
    fs::remove_all(home);

    const ProcessResult ran = leeway({"run", "x.leeway", "--apply", "perforate-loop:loop@4", "--save", "x.leeway"});
    EXPECT_EQ(ran.errorOutput, "");
    const Exploration later = must(loadExploration(path));
    // The mean of 1, 2, 3 and 10 is 4, and that of 1 and 3 is 2.
    EXPECT_EQ(later.variants.at(1).figures.error, 0.5);
    EXPECT_THAT(onlyCopiesIn(later), ElementsAre("../data/in.csv", "../data/other.csv"));

    EXPECT_THAT(leeway({"report", "x.leeway", "-o", "x.html", "--json"}).output, HasSubstr(R"("pictured": 1)"));
    EXPECT_THAT(must(readFile(scratch.path() / "x.html")), HasSubstr("50\u00a0%"));
    EXPECT_FALSE(fs::exists(home));
    EXPECT_THAT(leeway({"report", "x.leeway", "-o", "x.leeway"}).errorOutput, HasSubstr("has not been replaced"));
}

TEST_F(EmbeddedData, TheCopiesServeTunedValuesAndUnseenInputsWhateverIsOnDisk) {
    const Exploration embedded = must(withDataEmbedded(unrun()));
    must(writeFile(home / "data/in.csv", "0,0,0,0"));
    fs::remove(home / "data/other.csv");
    const auto lastOf = [](const Workload& one) { return must(makeBuffers(one, Size::Quality)).at(0).initial->at(3); };
    const Workload own = must(workloadOf(embedded));
    EXPECT_EQ(lastOf(must(withTunedValues(own, {{{"n", "4"}}}))), 10);
    EXPECT_EQ(lastOf(must(unseenInputsOf(own, 0)).at(0).workload), 8);
}

TEST_F(EmbeddedData, DataThatHasChangedOrGoneOrIsTooLargeIsRefused) {
    Exploration exploration = unrun();
    exploration.dataHashes["../data/in.csv"] = contentHash("what it once held");
    EXPECT_THAT(errorOf(withDataEmbedded(exploration)), HasSubstr("has changed since the variants were run"));
    fs::resize_file(home / "data/other.csv", maxEmbeddedBytes);
    EXPECT_THAT(errorOf(withDataEmbedded(unrun())), HasSubstr("over the limit of 256 MiB"));
    fs::remove(home / "data/other.csv");
    EXPECT_THAT(errorOf(withDataEmbedded(unrun())), HasSubstr("other.csv: cannot embed the data: cannot read"));
}

TEST_F(EmbeddedData, AFileWithACopySpoiltOrMissingIsDamagedAndDoesNotReadTheDisk) {
    const auto errorAfter = [&](const char* sql) {
        must(saveExploration(path, must(withDataEmbedded(unrun()))));
        SQLite::Database(path, SQLite::OPEN_READWRITE).exec(sql);
        return errorOf(loadExploration(path));
    };
    EXPECT_THAT(errorAfter("UPDATE embedded_data SET bytes = '1,2,3,4'"), HasSubstr("is not what was saved"));
    EXPECT_THAT(errorAfter("DELETE FROM embedded_data"), HasSubstr("has no copy of '../data/in.csv'"));
}

TEST_F(EmbeddedData, OnlyAFileThatEmbedsHasTheNewerFormat) {
    const auto formatOf = [&](const Exploration& exploration) {
        must(saveExploration(path, exploration));
        return SQLite::Database(path).execAndGet("PRAGMA user_version").getInt();
    };
    EXPECT_EQ(formatOf(must(withDataEmbedded(unrun()))), 2);
    EXPECT_EQ(formatOf(unrun()), 1);
}

// The file stands for those that users have saved. Never make it again.
TEST(ReleasedFormats, Format2OpensWholeAndRunsOnItsOwnData) {
    const Exploration loaded = must(loadExploration(sourcePath("tests/explore/saved/format-2.leeway")));
    EXPECT_EQ(loaded.embeddedData.value().at("../data/in.csv").text(), "1,2,3,10\n");
    EXPECT_THAT(changesOnDisk(loaded), ElementsAre());
    EXPECT_THAT(loaded.notes, HasSubstr("format 2"));
    const Variant& variant = loaded.variants.at(1);
    EXPECT_EQ(variant.notes, "Takes 1 and 3.");
    EXPECT_EQ(std::pair(variant.name, variant.figures.error),
              std::pair(std::string("every other"), std::optional(0.5)));
    Explorer explorer = must(Explorer::open(loaded, emulatorEnvironment()));
    EXPECT_EQ(must(explorer.evaluate(variant.plan)).outputs.at("out").at(0), 2);
}

} // namespace
} // namespace leeway::testing
