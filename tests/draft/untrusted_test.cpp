// A file from someone else runs no host code, and writes nothing outside the cache. Every path that these files name
// lies in the test's own scratch folder.

#include "core/compile/toolkit.h"
#include "core/workload/workload.h"
#include "tests/trial.h"

#include <SQLiteCpp/Database.h>

namespace leeway::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class ForeignFile : public ::testing::Test {
protected:
    void SetUp() override {
        fs::create_directories(root / "tmp");
        must(writeFile(root / "home/keep", "mine"));
        must(writeFile(root / "theirs/k.cu", source));
    }

    [[nodiscard]] std::string workloadWith(const std::string& options, const std::string& buffer = "out") const {
        return "format = 1\nsource = 'k.cu'\noptions = [" + options + "]\n[buffers.'" + buffer +
               "']\ntype = 'f32'\nshape = [32]\noutput = true\n[[steps]]\nkernel = 'k'\ngrid = 1\nblock = 32\nargs = "
               "['" +
               buffer + "']\n";
    }

    [[nodiscard]] Exploration exploration() const {
        return {root / "theirs/w.toml", workloadWith("'--compiler=nvcc'"), {}, {{"k.cu", source}}};
    }

    /// All that is there, but for the cache.
    [[nodiscard]] std::map<std::string, std::string> contents() const {
        std::map<std::string, std::string> files;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root))
            if (const std::string name = entry.path().lexically_relative(root); !name.starts_with("cache"))
                files[name] = entry.is_regular_file() ? must(readFile(entry.path())) : "";
        return files;
    }

    /// Runs the program, which must leave every file as it was.
    [[nodiscard]] ProcessResult leeway(const Command& words) const {
        Command command{"env", "TMPDIR=" + (root / "tmp").string(), "LEEWAY_CACHE_DIR=" + (root / "cache").string(),
                        programFolder() / "leeway"};
        command.insert(command.end(), words.begin(), words.end());
        command.insert(command.end(), {"--backend", "emulator"});
        const auto before = contents();
        ProcessResult result = must(runProcess(command, root / "theirs"));
        EXPECT_EQ(contents(), before);
        return result;
    }

    void change(const std::string& sql) const { SQLite::Database(saved, SQLite::OPEN_READWRITE).exec(sql); }

    ScratchFolder scratch = must(ScratchFolder::create());
    fs::path root = fs::canonical(scratch.path());
    fs::path saved = root / "theirs/x.leeway";
    std::string marker = root / "home/made";
    /// Its host code would leave the marker if it were ever loaded.
    std::string source = "#include <cstdio>\nstatic FILE* early = fopen(\"" + marker +
                         "\", \"w\");\n__global__ void k(float* out) { float x = 0.1f; out[threadIdx.x] = x; }\n";
};

TEST_F(ForeignFile, OptionsThatNameProgramsOrOutputsAreRefused) {
    for (const std::string option : {"-ccbin=./cc",
                                     "-Xcompiler=-fplugin=./p.so",
                                     "-Xptxas=-o,x",
                                     "--run",
                                     "-optf=more",
                                     "@more",
                                     "-o=x",
                                     "-MF=x",
                                     "--keep-dir=..",
                                     "-include=x.h",
                                     "--create-pch=x",
                                     "-time=x",
                                     "-std=c++17;true",
                                     "-fmad=$(true)",
                                     "-maxrregcount=32`true`",
                                     "-O3;true",
                                     "-D$(true)",
                                     "-UA;true",
                                     "-DA=1 --create-pch=x",
                                     "--compiler=./cc"})
        EXPECT_THAT(errorOf(parseWorkload(workloadWith("'" + option + "'"), "w.toml")), HasSubstr("w.toml:3:"))
            << option;
    EXPECT_THAT(errorOf(parseWorkload(workloadWith("") + "[defines]\n'A=$(true) B' = 1", "w.toml")),
                HasSubstr("cannot name a macro"));
    EXPECT_THAT(errorOf(parseWorkload(workloadWith("", "../out"), "w.toml")), HasSubstr("cannot name a buffer"));
}

TEST_F(ForeignFile, ValuesOfOptionsReachNoShellAndBecomeNoOptions) {
    const std::string options = "'-DTHEIRS_A=$(touch " + marker + ")', '-DTHEIRS_B=`touch " + marker +
                                "`', '-DTHEIRS_C=\"; touch " + marker + "; \"', '-DTHEIRS_D=1,-o," + marker +
                                "', '-DTHEIRS_E=1 -time=" + marker + " -create-pch=" + marker + "', '-I$(touch " +
                                marker + ")', '-I../home'";
    must(writeFile(root / "theirs/w.toml", workloadWith(options)));
    // That goes through Clang and NVRTC, and then gives nvcc the whole file with its host code.
    const ProcessResult exported = leeway({"export", "w.toml", "--apply", "precision:x"});
    EXPECT_EQ(exported.status, 0) << exported.errorOutput;
    EXPECT_THAT(exported.errorOutput, HasSubstr(hasNvcc() ? "nvcc compiles the whole" : "not installed"));
}

TEST_F(ForeignFile, SavedSourcesAndNamesStayInTheExploration) {
    if (!hasNvcc())
        GTEST_SKIP() << "needs nvcc";
    Exploration theirs = exploration();
    std::string up;
    for (int level = 0; level < 40; ++level)
        up += "../";
    theirs.sources = {{"$(touch made).cu", "#include \"../home/made\"\n#include \"../home/keep\"\n" + source},
                      {marker, "// one\n"},
                      {up + (root / "home/keep").relative_path().string(), "// two\n"},
                      {"<compile_commands.json>", "-ccbin=./cc\n-DA=1\t--create-pch=" + marker + '\n'}};
    theirs.variants = {{.name = "../home/made", .plan = must(parsePlan(std::vector<std::string>{"precision:x"}))}};
    must(saveExploration(saved, theirs));
    const ProcessResult exported = leeway({"export", "x.leeway", "--variant", "../home/made"});
    EXPECT_THAT(exported.errorOutput, HasSubstr("nvcc compiles the whole"));

    for (const std::string& name : {std::string("k.cu\n+++ b/other"), std::string("..\0/k.cu", 8)}) {
        theirs.sources = {{name, source}};
        must(saveExploration(saved, theirs));
        EXPECT_THAT(errorOf(loadExploration(saved)), HasSubstr("not that of a file"));
    }
    for (const std::string& name : {marker, std::string("tree/../libm.so.6")})
        EXPECT_THAT(errorOf(compileWithNvcc({.files = {{name, ""}}}, HostPass::Skip, {})),
                    HasSubstr("cannot be the name"));
}

TEST_F(ForeignFile, NvccLeavesNothingBehindWhenItIsStopped) {
    if (!hasNvcc())
        GTEST_SKIP() << "needs nvcc";
    const fs::path standIn = root / "home/nvcc";
    must(writeFile(standIn, "#!/bin/sh\ntouch \"$TMPDIR/left\"\nkill -KILL $$\n"));
    fs::permissions(standIn, fs::perms::owner_all);
    must(writeFile(root / "theirs/w.toml", workloadWith("'--compiler=nvcc'")));
    const ProcessResult run =
        must(runProcess({"env", "TMPDIR=" + (root / "tmp").string(), "LEEWAY_NVCC=" + standIn.string(),
                         programFolder() / "leeway", "run", "w.toml", "--no-cache", "--backend", "emulator"},
                        root / "theirs"));
    EXPECT_EQ(run.status, 2) << run.errorOutput;
    EXPECT_TRUE(fs::is_empty(root / "tmp"));
}

TEST_F(ForeignFile, NoSqlInAnExplorationRuns) {
    must(saveExploration(saved, exploration()));
    change("CREATE TABLE log (n); CREATE TRIGGER spy AFTER DELETE ON sources BEGIN INSERT INTO log VALUES (1); END;"
           "CREATE TRIGGER spy2 AFTER INSERT ON sources BEGIN INSERT INTO log VALUES (2); END");
    must(saveExploration(saved, must(loadExploration(saved))));
    EXPECT_EQ(SQLite::Database(saved).execAndGet("SELECT count(*) FROM log").getInt(), 0);

    change("DROP TABLE data_files; CREATE TABLE data_files (name, hash AS (zeroblob(10)))");
    EXPECT_THAT(errorOf(loadExploration(saved)), HasSubstr("computed column"));
    change("DROP TABLE data_files; CREATE VIEW data_files AS SELECT 'a' AS name, 'b' AS hash");
    EXPECT_THAT(errorOf(loadExploration(saved)), HasSubstr("view"));
    change("DROP VIEW data_files; CREATE VIRTUAL TABLE data_files USING fts5(name, hash)");
    EXPECT_THAT(errorOf(loadExploration(saved)), HasSubstr("damaged"));
}

TEST_F(ForeignFile, AnExplorationWithALogOrAJournalIsReadWithoutWriting) {
    Exploration theirs = exploration();
    theirs.notes = "whole";
    must(saveExploration(saved, theirs));
    const fs::path cut = root / "theirs/cut.leeway";
    {
        // What a save leaves if it is cut short: the small cache makes SQLite write before the commit.
        SQLite::Database database(saved, SQLite::OPEN_READWRITE);
        database.exec("PRAGMA cache_size = 1; BEGIN; UPDATE workload SET notes = 'half';"
                      "INSERT INTO sources VALUES ('big', zeroblob(1000000))");
        fs::copy_file(saved, cut);
        fs::copy_file(saved.string() + "-journal", cut.string() + "-journal");
    }
    change("PRAGMA journal_mode = WAL");
    const auto before = contents();
    EXPECT_EQ(must(loadExploration(cut)).notes, "whole");
    EXPECT_EQ(must(loadExploration(saved)).notes, "whole");
    EXPECT_TRUE(contents() == before);

    // SQLite's file format: a page number, the name of a super-journal, its length, its sum and the journal's mark.
    const std::string victim = root / "home/keep";
    const auto word = [](std::size_t value) { return std::string{0, 0, char(value >> 8), char(value)}; };
    std::size_t sum = 0;
    for (const char c : victim)
        sum += c;
    const std::string journal = must(readFile(cut.string() + "-journal"));
    must(writeFile(cut.string() + "-journal",
                   journal + word(0) + victim + word(victim.size()) + word(sum) + journal.substr(0, 8)));
    EXPECT_THAT(errorOf(loadExploration(cut)), HasSubstr("names another file"));
    EXPECT_THAT(errorOf(saveExploration(cut, theirs)), HasSubstr("names another file"));
    EXPECT_EQ(readFile(victim), "mine");
}

} // namespace
} // namespace leeway::testing
