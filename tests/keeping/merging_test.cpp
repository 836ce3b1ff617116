#include "core/explore/keeping/merging.h"
#include "tests/keeping/kept.h"

#include <future>

namespace leeway::testing {
namespace {

using ::testing::ElementsAre;

/// Two windows that have opened one file.
class TwoWriters : public ::testing::Test {
protected:
    void SetUp() override { must(saveExploration(path, base)); }

    /// They save first. Gives `name site notes` for each variant that the file then holds, but the baseline.
    std::vector<std::string> afterBothSave() {
        must(saveMerged(path, base, theirs));
        remarks = must(saveMerged(path, base, mine)).value().remarks;
        std::vector<std::string> rows;
        for (const Variant& variant : must(loadExploration(path)).variants)
            if (!variant.plan.empty())
                rows.push_back(variant.name + ' ' + variant.plan[0].sites[0] + ' ' + variant.notes);
        return rows;
    }

    ScratchFolder scratch = must(ScratchFolder::create());
    std::filesystem::path path = scratch.path() / "x.leeway";
    Exploration base = smallExploration(scratch.path());
    Exploration mine = base;
    Exploration theirs = base;
    std::vector<std::string> remarks;
};

TEST_F(TwoWriters, BothAddVariantsAndANameInTheFileKeepsItsMeaning) {
    theirs.variants.insert(theirs.variants.end(), {listedVariant("B", "t"), listedVariant("fast", "u")});
    mine.variants.insert(mine.variants.end(), {listedVariant("B", "m", "mine"), listedVariant("fast", "n")});
    EXPECT_THAT(afterBothSave(), ElementsAre("A a ", "C m mine", "fast (2) n ", "B t ", "fast u "));
    EXPECT_THAT(remarks, ElementsAre("Added: B, fast.", "Renamed: B is now C, fast is now fast (2)."));
}

TEST_F(TwoWriters, NotesAndNamesThatBothChangedAreAllKept) {
    theirs.variants[1] = listedVariant("half", "a", "too coarse");
    mine.variants[1] = listedVariant("f16", "a", "good enough");
    theirs.notes = "Part 2";
    mine.notes = "Part 1";
    EXPECT_THAT(afterBothSave(), ElementsAre("half a good enough\n\ntoo coarse\n\nAlso named 'f16'."));
    EXPECT_EQ(must(loadExploration(path)).notes, "Part 1\n\nPart 2");
}

TEST_F(TwoWriters, EachChangeOfOneSideAloneHolds) {
    mine.variants[1].name = "half";
    theirs.variants[1].notes = "measured at last";
    theirs.variants[1].figures.time = {.ms = 7, .basis = TimeBasis::Measured};
    EXPECT_THAT(afterBothSave(), ElementsAre("half a measured at last"));
    EXPECT_EQ(must(loadExploration(path)).variants[1].figures.time.ms, 7);
}

TEST_F(TwoWriters, APlanThatBothTriedIsListedOnceForEachCard) {
    mine.variants.push_back(listedVariant("best", "b"));
    theirs.variants.insert(theirs.variants.end(), {listedVariant("B", "b"), listedVariant("C", "b")});
    theirs.variants[2].figures.device = "a40";
    EXPECT_THAT(afterBothSave(), ElementsAre("A a ", "best b ", "B b "));
    EXPECT_EQ(must(loadExploration(path)).variants[3].figures.device, "a40");
}

TEST_F(TwoWriters, ADeletionHoldsUnlessTheOtherWroteOnThatVariant) {
    mine.variants.pop_back();
    theirs.variants.push_back(listedVariant("B", "t"));
    EXPECT_THAT(afterBothSave(), ElementsAre("B t "));

    must(saveExploration(path, base));
    theirs.variants[1].notes = "keep this";
    EXPECT_THAT(afterBothSave(), ElementsAre("A a keep this", "B t "));
}

TEST_F(TwoWriters, VariantsForAnotherSourceAreNeitherMergedNorOverwritten) {
    mine.sources[0].text += "// edited";
    theirs.variants.push_back(listedVariant("B", "t"));
    must(saveMerged(path, base, theirs));
    const std::string before = must(readFile(path));
    EXPECT_FALSE(must(saveMerged(path, base, mine)));
    EXPECT_EQ(must(readFile(path)), before);

    EXPECT_TRUE(must(saveMerged(path, theirs, mine))) << "an edit of the source is saved if nobody came between";
}

TEST_F(TwoWriters, SavesAtTheSameMomentLoseNothing) {
    std::vector<std::future<void>> writers;
    for (const char* site : {"p", "q", "r", "s"})
        writers.push_back(std::async(std::launch::async, [this, site] {
            Exploration own = base;
            own.variants.push_back(listedVariant("B", site));
            must(saveMerged(path, base, own));
        }));
    for (std::future<void>& writer : writers)
        writer.get();
    EXPECT_EQ(must(loadExploration(path)).variants.size(), 6U);
}

} // namespace
} // namespace leeway::testing
