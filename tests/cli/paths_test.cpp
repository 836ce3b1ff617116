// Spaces and accents in the path of everything, through the command line.

#include "core/workload/npy.h"
#include "tests/trial.h"

#include <nlohmann/json.hpp>

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

class OddPaths : public ::testing::Test {
protected:
    OddPaths() {
        create_directories(folder / "tmp");
        must(writeFile(folder / "en tête/déjà vu.h",
                       "// Latin-1: gr\xF6\xDF"
                       "er\r\n__device__ float twice(float x) {\r\n    float t = 2 * x;\r\n    return t;\r\n}\r\n"));
        must(writeFile(folder / "größe 1.cu", "\uFEFF#include \"déjà vu.h\"\r\n"
                                              "__global__ void k(float* a) { a[0] = twice(a[0]); }\r\n"));
        must(writeFile(folder / "数 据.csv", "0,1;7\r\n"));
    }

    void writeWorkload(const std::string& source, const std::string& options = "'-Ien tête'") const {
        must(writeFile(folder / "ü b.toml", "\uFEFFformat = 1\r\nsource = '" + source + "'\r\noptions = [" + options +
                                                "]\r\nbuffers.a = {type = 'f32', file = '数 据.csv', output = true}\r\n"
                                                "steps = [{kernel = 'k', grid = 1, block = 1, args = ['a']}]\r\n"));
    }
    [[nodiscard]] ProcessResult leeway(Command words) const {
        words.insert(words.begin(), {"env", "LC_ALL=C", "TMPDIR=" + (folder / "tmp").string(),
                                     "LEEWAY_CACHE_DIR=" + (folder / "cache").string(), programFolder() / "leeway"});
        words.insert(words.end(), {"--backend", "emulator"});
        return must(runProcess(words, folder));
    }
    [[nodiscard]] double firstOutputOf(Command words, const std::string& side) const {
        words.insert(words.end(), {"--save-outputs", "sortie é"});
        const ProcessResult run = leeway(words);
        EXPECT_EQ(run.status, 0) << run.errorOutput;
        return must(readNpy(folder / "sortie é" / side / "a.npy")).at(0);
    }

    ScratchFolder scratch = must(ScratchFolder::create());
    std::filesystem::path folder = scratch.path() / "Rene\u0301's Übung (2), neu";
};

TEST_F(OddPaths, AVariantIsSavedReopenedAndPatchedIn) {
    writeWorkload("größe 1.cu");
    EXPECT_EQ(firstOutputOf({"run", "ü b.toml", "--apply", "precision:t", "--save", "é s.leeway"}, "variant"),
              toF16(0.2F));
    const ProcessResult exported = leeway({"export", "é s.leeway", "--variant", "A", "-o", "ö p.patch"});
    ASSERT_EQ(exported.status, 0) << exported.errorOutput;
    succeed({"patch", "-p1", "--dry-run", "-i", "ö p.patch"}, folder);
    succeed({"git", "apply", "ö p.patch"}, folder);
    EXPECT_EQ(firstOutputOf({"run", "ü b.toml"}, "baseline"), toF16(0.2F));
}

TEST_F(OddPaths, NvccsLinesNameTheUsersFile) {
    writeWorkload("größe 1.cu", "'-Ien tête', '--compiler=nvcc'");
    const ProcessResult run = leeway({"profile", "ü b.toml", "--json"});
    ASSERT_EQ(run.status, 0) << run.errorOutput;
    EXPECT_THAT(nlohmann::json::parse(run.output)["baseline"]["launches"][0]["lines"].dump(),
                HasSubstr(R"("file":"größe 1.cu")"));
}

TEST_F(OddPaths, PtxMayStartWithAByteOrderMark) {
    must(writeFile(folder / "k.ptx", "\uFEFF.version 8.0\r\n.target sm_75\r\n.address_size 64\r\n"
                                     ".visible .entry k(.param .u64 a) { ret; }\r\n"));
    writeWorkload("k.ptx");
    EXPECT_EQ(firstOutputOf({"run", "ü b.toml"}, "baseline"), 0.1F);
}

TEST_F(OddPaths, WhatOnlyWindowsWouldFindIsExplained) {
    writeWorkload("Größe 1.cu");
    EXPECT_THAT(leeway({"run", "ü b.toml"}).errorOutput, HasSubstr("did you mean 'größe 1.cu'?"));
    must(writeFile(folder / "k.cu", "#include \"en tête\\déjà vu.h\"\n__global__ void k(float* a) { *a = twice(1); }"));
    writeWorkload("k.cu");
    EXPECT_THAT(leeway({"run", "ü b.toml"}).errorOutput, HasSubstr("write the path with / in place of \\"));
}

} // namespace
} // namespace leeway::testing
