#include "core/explore/keeping/merging.h"
#include "core/explore/keeping/recovery.h"
#include "tests/keeping/kept.h"
#include "tests/trial.h"

#include <SQLiteCpp/Database.h>

#include <unistd.h>

namespace leeway::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Mishaps : public ::testing::Test {
protected:
    void SetUp() override {
        must(saveExploration(path, saved));
        before = must(readFile(path));
        larger.variants.push_back(listedVariant("B", "b"));
        larger.variants.back().ptx = Blob(std::string(1 << 20, 'x'));
    }

    [[nodiscard]] std::ptrdiff_t fileCount() const { return std::distance(fs::directory_iterator(folder), {}); }
    [[nodiscard]] static UnsavedWork workOn(const Exploration& exploration) {
        return {.exploration = exploration, .saved = std::make_shared<const Exploration>()};
    }

    ScratchFolder scratch = must(ScratchFolder::create());
    fs::path folder = scratch.path();
    fs::path path = folder / "x.leeway";
    Exploration saved = smallExploration(folder);
    Exploration larger = saved;
    std::string before;
};

TEST_F(Mishaps, AFullDiskLeavesTheOldFileAndNoNewOne) {
    {
        const FileSizeLimit limit(200'000);
        EXPECT_THAT(errorOf(saveMerged(path, saved, larger)), HasSubstr("the disk is full"));
        EXPECT_THAT(errorOf(saveInstead(folder / "new.leeway", larger)), HasSubstr("the disk is full"));
    }
    EXPECT_EQ(must(readFile(path)), before);
    EXPECT_EQ(fileCount(), 1);
    EXPECT_TRUE(must(saveMerged(path, saved, larger)));
}

TEST_F(Mishaps, AReadOnlyFolderIsNamedAndItsFileStillOpens) {
    fs::permissions(path, static_cast<fs::perms>(0666));
    fs::permissions(folder, static_cast<fs::perms>(0555));
    // Permissions do not hold for root.
    constexpr uid_t nobody = 65534;
    const uid_t user = geteuid();
    if (user == 0 && seteuid(nobody) != 0)
        GTEST_SKIP() << "root cannot become another user here";
    const std::string over = errorOf(saveMerged(path, saved, larger));
    const std::string beside = errorOf(saveInstead(folder / "new.leeway", larger));
    const bool opens = loadExploration(path).has_value();
    const std::string autosave = errorOf(RecoveryFolder::create(folder));
    ASSERT_EQ(seteuid(user), 0);
    fs::permissions(folder, fs::perms::owner_all);

    EXPECT_THAT(over, HasSubstr("its folder is read-only"));
    EXPECT_THAT(beside, HasSubstr("its folder is read-only"));
    EXPECT_THAT(autosave, HasSubstr("Permission denied"));
    EXPECT_TRUE(opens);
    EXPECT_EQ(must(readFile(path)), before);
    EXPECT_THAT(errorOf(saveInstead(folder / "gone/x.leeway", saved)), HasSubstr("its folder does not exist"));
}

TEST_F(Mishaps, NoWayOfSavingTouchesADamagedOrNewerFile) {
    const auto changed = [&](const char* sql) {
        must(writeFile(path, before));
        SQLite::Database(path, SQLite::OPEN_READWRITE).exec(sql);
        return must(readFile(path));
    };
    for (const auto& [bytes, cause] : {std::pair{before.substr(0, before.size() / 2), "damaged"},
                                       {before.substr(0, 4096) + std::string(before.size() - 4096, 'x'), "damaged"},
                                       {changed("UPDATE variants SET figures = '[1'"), "damaged"},
                                       {changed("UPDATE variants SET plan = '[\":\"]'"), "damaged"},
                                       {changed("DROP TABLE sources"), "damaged"},
                                       {changed("PRAGMA user_version = 2"), "damaged"},
                                       {changed("PRAGMA user_version = 3"), "use a newer Leeway"}}) {
        must(writeFile(path, bytes));
        for (const std::string& error : {errorOf(loadExploration(path)), errorOf(saveMerged(path, saved, larger)),
                                         errorOf(saveInstead(path, larger)), errorOf(addToExploration(path, larger))})
            EXPECT_THAT(error, HasSubstr(cause));
        EXPECT_TRUE(must(readFile(path)) == bytes);
        EXPECT_EQ(fileCount(), 1);
    }
}

TEST_F(Mishaps, AFileShrinksWhenMuchOfItIsDeleted) {
    must(saveExploration(path, larger));
    must(saveExploration(path, saved));
    EXPECT_EQ(fs::file_size(path), before.size());
}

TEST_F(Mishaps, WorkIsOfferedOnceItsWindowHasGoneAndComesBackWhole) {
    larger.embeddedData = {{"in.csv", Blob("1,2")}};
    larger.sources.clear();
    const UnsavedWork work{larger,
                           path,
                           std::make_shared<const Exploration>(saved),
                           larger.variants[1].plan,
                           {{{"k.h", "old", "new"}}, {{"k.cu", "a", "caf\xE9"}}, "format = 1"}};
    {
        RecoveryFolder own = must(RecoveryFolder::create(folder));
        must(own.write(work));
        EXPECT_THAT(abandonedWorkIn(folder), IsEmpty());
    }
    const AbandonedWork found = abandonedWorkIn(folder).at(0);
    EXPECT_EQ(std::pair(found.name, found.variants), std::pair(std::string("x.leeway"), std::size_t{2}));

    const RecoveryFolder claimed = must(RecoveryFolder::claim(found.folder));
    EXPECT_THAT(errorOf(RecoveryFolder::claim(found.folder)), HasSubstr("another window"));
    const UnsavedWork back = must(claimed.read());
    EXPECT_EQ(std::tie(back.path, back.plan, back.edits), std::tie(path, work.plan, work.edits));
    EXPECT_TRUE(haveSameSubject(back.exploration, larger) && haveSameSubject(*back.saved, saved));
    EXPECT_TRUE(back.exploration.variants.at(2).ptx == larger.variants[2].ptx);
    EXPECT_TRUE(back.exploration.embeddedData == larger.embeddedData);
}

TEST_F(Mishaps, AnAutosaveThatFailsLeavesTheOneBefore) {
    RecoveryFolder own = must(RecoveryFolder::create(folder));
    must(own.write(workOn(saved)));
    Exploration wordy = saved;
    wordy.notes.assign(1 << 20, 'x');
    const FileSizeLimit limit(200'000);
    EXPECT_THAT(errorOf(own.write(workOn(larger))), HasSubstr("cannot write"));
    EXPECT_THAT(errorOf(own.write(workOn(wordy))), HasSubstr("the disk is full"));
    EXPECT_TRUE(must(own.read()).exploration.variants.at(1).ptx == saved.variants[1].ptx);
}

TEST_F(Mishaps, VariantsOutliveTheLossOfTheRestOfAnAutosave) {
    must(must(RecoveryFolder::create(folder)).write(workOn(larger)));
    fs::resize_file(abandonedWorkIn(folder).at(0).folder / "about", 0);
    const AbandonedWork found = abandonedWorkIn(folder).at(0);
    EXPECT_EQ(std::pair(found.name, found.variants), std::pair(std::string("k.toml"), std::size_t{2}));
    const UnsavedWork back = must(must(RecoveryFolder::claim(found.folder)).read());
    EXPECT_TRUE(back.exploration.variants.at(2).ptx == larger.variants[2].ptx);
}

TEST_F(Mishaps, AnAutosaveThatIsCutShortNeverGivesWorkTheFileOfOtherWork) {
    RecoveryFolder own = must(RecoveryFolder::create(folder));
    must(own.write({saved, path, std::make_shared<const Exploration>(saved)}));
    UnsavedWork other = workOn(saved);
    other.exploration.notes = "other work";
    other.edits.form = std::string(1 << 20, 'x');
    const FileSizeLimit limit(200'000);
    EXPECT_THAT(errorOf(own.write(other)), HasSubstr("cannot write"));
    const UnsavedWork back = must(own.read());
    EXPECT_EQ(std::pair(back.exploration.notes, back.path), std::pair(other.exploration.notes, fs::path()));
}

TEST(FullDisk, AFullCacheCostsNothingAndAFullTemporaryFolderOneResult) {
    const Trial trial("__global__ void k(const float* in, float* out, int n) { float x = in[n]; out[0] = x; }");
    const auto openWithCache = [&](const char* cache) {
        Environment environment = emulatorEnvironment();
        environment.cacheFolder = trial.folder() / cache;
        return Explorer::open(trial.workload(), {}, environment);
    };
    {
        const FileSizeLimit limit(100);
        Explorer cramped = must(openWithCache("cache"));
        EXPECT_THAT(errorOf(cramped.evaluate({})),
                    ::testing::AllOf(HasSubstr("cannot write to the temporary folder"), HasSubstr("TMPDIR")));
        EXPECT_TRUE(fs::is_empty(trial.folder() / "cache"));
    }
    EXPECT_EQ(must(must(openWithCache("cache")).evaluate({})).outputs.at("out").at(0), Trial::input(10));
}

} // namespace
} // namespace leeway::testing
