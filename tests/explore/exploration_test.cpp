#include "core/explore/bands.h"
#include "core/explore/figures_json.h"
#include "tests/trial.h"

#include <SQLiteCpp/Database.h>
#include <nlohmann/json.hpp>

namespace leeway::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* latin1Source = "// caf\xE9\n#include \"gain.h\"\n"
                                     "__global__ void k(const float* in, float* out, int n) {\n"
                                     "    float x = in[threadIdx.x];\n    out[threadIdx.x] = x * GAIN;\n}\n";

class SavedExploration : public ::testing::Test {
protected:
    void SetUp() override {
        trial.write("gain.h", "#define GAIN 2\n");
        saved = trial.explorer().exploration();
        saved.variants = {trial.run({})};
        must(keepVariant(saved, trial.run({"precision:x"})));
        saved.variants.back().notes = "it's \"fine\"; DROP TABLE variants";
        must(saveExploration(path, saved));
    }

    void change(const std::string& sql) const { SQLite::Database(path, SQLite::OPEN_READWRITE).exec(sql); }

    Trial trial{latin1Source};
    fs::path path = trial.folder() / "x.leeway";
    Exploration saved;
};

TEST_F(SavedExploration, ReopensWholeAndRunsItsOwnSourceAfterThatHasChanged) {
    EXPECT_THAT(changesOnDisk(must(loadExploration(path))), ElementsAre());
    trial.write("k.cu", "no longer CUDA");
    fs::remove(trial.folder() / "gain.h");

    const Exploration loaded = must(loadExploration(path));
    EXPECT_THAT(changesOnDisk(loaded), ElementsAre(HasSubstr("k.cu has changed"), HasSubstr("gain.h has gone")));
    EXPECT_EQ(loaded.sources, saved.sources);
    ASSERT_EQ(loaded.variants.size(), 2U);
    const Variant& variant = loaded.variants[1];
    const Variant& original = saved.variants[1];
    EXPECT_EQ(std::tie(variant.name, variant.notes, variant.plan, variant.patch, variant.ptx),
              std::tie(original.name, original.notes, original.plan, original.patch, original.ptx));
    EXPECT_EQ(toJson(variant.figures), toJson(original.figures));

    Explorer explorer = must(Explorer::open(loaded, emulatorEnvironment()));
    EXPECT_EQ(must(explorer.evaluate(variant.plan)).outputs.at("out").at(1), 2 * toF16(Trial::input(1)));
    EXPECT_FALSE(must(explorer.exportPatch(variant.plan)).differs);
}

TEST_F(SavedExploration, FindsItsWorkloadAfterEitherOrBothHaveMoved) {
    const fs::path alone = trial.folder().parent_path() / "alone.leeway";
    fs::copy_file(path, alone);
    EXPECT_EQ(must(loadExploration(alone)).workloadPath, fs::canonical(trial.workload()));
    const fs::path together = fs::canonical(trial.folder().parent_path()) / "moved";
    fs::rename(trial.folder(), together);
    EXPECT_EQ(must(loadExploration(together / "x.leeway")).workloadPath, together / "k.toml");
}

TEST_F(SavedExploration, AFailedSaveLeavesTheFileAsItWas) {
    const std::string before = must(readFile(path));
    Exploration twins = saved;
    twins.variants.push_back(twins.variants.back());
    EXPECT_THAT(errorOf(saveExploration(path, twins)), HasSubstr("cannot save"));

    Exploration other = saved;
    other.variants.back() = trial.run({"precision:x:to=bf16"});
    other.variants.back().name = "A";
    EXPECT_THAT(errorOf(addToExploration(path, other)), HasSubstr("already a variant named 'A'"));
    other.sources.back().text += "\n";
    EXPECT_THAT(errorOf(addToExploration(path, other)), HasSubstr("another workload, source"));
    EXPECT_EQ(must(readFile(path)), before);
}

TEST_F(SavedExploration, ANewerDamagedOrForeignFileIsNamedAndLeftAlone) {
    change("UPDATE variants SET figures = '{}'");
    EXPECT_THAT(errorOf(loadExploration(path)), HasSubstr("damaged"));
    change("PRAGMA user_version = 99");
    EXPECT_THAT(errorOf(loadExploration(path)), HasSubstr("has format 99"));
    EXPECT_THAT(errorOf(saveExploration(path, saved)), HasSubstr("has format 99"));
    change("PRAGMA application_id = 7");
    EXPECT_THAT(errorOf(saveExploration(path, saved)), HasSubstr("not an exploration"));
    trial.write("x.leeway", "a letter that was saved under the wrong name");
    EXPECT_THAT(errorOf(loadExploration(path)), HasSubstr("not an exploration"));
    EXPECT_THAT(errorOf(saveExploration(path, saved)), HasSubstr("cannot save"));
    EXPECT_EQ(trial.read("x.leeway"), "a letter that was saved under the wrong name");
}

// The file stands for those that users have saved. Never make it again.
TEST(ReleasedFormats, Format1OpensWhole) {
    const Exploration loaded = must(loadExploration(sourcePath("tests/explore/saved/format-1.leeway")));
    EXPECT_THAT(loaded.notes, HasSubstr("format 1"));
    EXPECT_EQ(loaded.sources.at(1), (SourceFile{"size.h", "#define SIZE 4\n"}));
    ASSERT_EQ(loaded.variants.size(), 3U);
    const Variant& variant = loaded.variants[1];
    EXPECT_EQ(variant.name, "every other");
    EXPECT_THAT(variant.patch, HasSubstr("i += 2"));
    // The mean of 1, 2, 3 and 10 is 4, and that of 1 and 3 is 2.
    EXPECT_EQ(variant.figures.error, 0.5);
    EXPECT_FALSE(timeBandOf(variant.figures) || energyOf(variant.figures));
    EXPECT_EQ(verdictOf(variant.figures), Verdict::NoBand);
    Explorer explorer = must(Explorer::open(loaded, emulatorEnvironment()));
    EXPECT_EQ(must(explorer.evaluate(variant.plan)).figures.error, 0.5);
    EXPECT_EQ(must(explorer.evaluate(loaded.variants[2].plan)).figures.error, 0);
}

TEST(VariantNames, RunOnPastZ) {
    std::vector<Variant> variants;
    variants.reserve(28);
    for (int i = 0; i < 28; ++i)
        variants.push_back({.name = unusedVariantName(variants)});
    EXPECT_EQ(variants[25].name + variants[26].name + variants[27].name, "ZAAAB");
}

} // namespace
} // namespace leeway::testing
