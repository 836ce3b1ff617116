#include "core/workload/compile_commands.h"
#include "tests/testing.h"

namespace leeway::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// A project whose workload is in `work`, and whose source is `src/k.cu`.
class CompileCommands : public ::testing::Test {
protected:
    CompileCommands() { write("src/k.cu", ""); }

    void write(const std::string& name, const std::string& text) const { must(writeFile(root / name, text)); }
    void writeEntry(const std::string& command, const std::string& folder = "build") const {
        write(folder + "/compile_commands.json", R"([{"directory": "/", "file": "other/k.cu", "command": "nvcc -DNO"},
            {"directory": ")" + (root / "build").string() +
                                                     R"(", "file": "../src/k.cu", )" + command + "}]");
    }
    CompileOptions read() {
        remarks.clear();
        const auto file = findProjectOptions(root / "work", "../src/k.cu", remarks);
        return file ? readProjectOptions(file->text, remarks) : CompileOptions{};
    }

    ScratchFolder scratch = must(ScratchFolder::create());
    std::filesystem::path root = folderOf(scratch.path() / "file");
    std::vector<std::string> remarks;
};

TEST_F(CompileCommands, ReadsNvccAsCmakeCallsIt) {
    write("build/includes.rsp", "-I\"" + (root / "my inc").string() + "\"\r\n-isystem=../third\r\n");
    writeEntry(R"("command": "ccache /opt/bin/nvcc -forward-unknown-to-host-compiler -DA=1,B -DPAIR=1\\\\,2 )"
               R"(-DNAME=\"\\\"a b\\\"\" --options-file includes.rsp -O3 -std=c++20 --use_fast_math -maxrregcount 40 )"
               R"(\"--generate-code=arch=compute_80,code=[sm_80]\" -Xcompiler -DHOST -x cu -c ../src/k.cu -o k.o")");
    const CompileOptions options = read();
    EXPECT_THAT(options.macros, ElementsAre("-DA=1", "-DB", "-DPAIR=1,2", "-DNAME=\"a b\""));
    EXPECT_THAT(options.includeFolders, ElementsAre("../my inc", "../third"));
    EXPECT_THAT(options.codeFlags, ElementsAre("--use_fast_math", "--maxrregcount=40"));
    EXPECT_EQ(options.standard, "c++20");
    EXPECT_THAT(remarks, ElementsAre(AllOf(HasSubstr("Options from ../build/compile_commands.json are used"),
                                           Not(HasSubstr("Left out")))));
}

TEST_F(CompileCommands, ReadsClangsArguments) {
    write("build/more.rsp", "-U OLD");
    writeEntry(R"("arguments": ["clang++", "-xcuda", "--cuda-gpu-arch=sm_80", "-I", "../inc", "-iquote../q", "-DL=1,2",
                                "@more.rsp", "-std=gnu++14", "-ffast-math", "-ffp-contract=off", "../src/k.cu"])");
    const CompileOptions options = read();
    EXPECT_THAT(options.macros, ElementsAre("-DL=1,2", "-UOLD"));
    EXPECT_THAT(options.includeFolders, ElementsAre("../inc", "../q"));
    EXPECT_THAT(options.codeFlags, ElementsAre("--use_fast_math", "--fmad=false"));
    EXPECT_EQ(options.standard, "c++14");
}

TEST_F(CompileCommands, WhatTheAllowListLacksIsLeftOutAndNamed) {
    writeEntry(R"("command": "nvcc -run -G -ccbin ./mine -include pre.h -Xptxas -O1 -ffast-math -std=c++03 k.cu")");
    EXPECT_EQ(read(), CompileOptions{});
    EXPECT_THAT(remarks,
                ElementsAre(HasSubstr("Left out: -run -G -include=pre.h -Xptxas=-O1 -ffast-math -std=c++03.")));
}

TEST_F(CompileCommands, TheNearestThatListsTheSourceIsUsed) {
    EXPECT_EQ(read(), CompileOptions{});
    EXPECT_THAT(remarks, IsEmpty());
    for (const std::string folder : {"build", ".", "work", "src"}) {
        writeEntry(R"("command": "nvcc -DFROM=)" + folder + '"', folder);
        EXPECT_THAT(read().macros, ElementsAre("-DFROM=" + folder));
    }
    write("src/compile_commands.json", "\xEF\xBB\xBF[]\r\n");
    EXPECT_THAT(read().macros, ElementsAre("-DFROM=work"));
}

TEST_F(CompileCommands, OneThatCannotBeUsedIsARemark) {
    write("build/compile_commands.json", "[\n{\"file\": ");
    EXPECT_EQ(read(), CompileOptions{});
    EXPECT_THAT(remarks, ElementsAre(HasSubstr("../build/compile_commands.json was not used: parse error at line 2")));
    write("build/loop.rsp", "@loop.rsp");
    writeEntry(R"("command": "clang++ @loop.rsp")");
    EXPECT_EQ(read(), CompileOptions{});
    EXPECT_THAT(remarks, ElementsAre(HasSubstr("reads more than 32 files of options")));
}

TEST(LaidOver, TheWorkloadsOwnOptionsWin) {
    const CompileOptions project{{"theirs"}, {"-DN=1", "-DNN=2", "-DM"}, "c++20", true, {"--fmad=true", "--ftz=true"}};
    CompileOptions own{.includeFolders = {"mine"}, .macros = {"-DN=4", "-UM"}, .codeFlags = {"--fmad=false"}};
    const CompileOptions both = laidOver(own, project);
    EXPECT_THAT(both.includeFolders, ElementsAre("mine", "theirs"));
    EXPECT_THAT(both.macros, ElementsAre("-DNN=2", "-DN=4", "-UM"));
    EXPECT_THAT(both.codeFlags, ElementsAre("--ftz=true", "--fmad=false"));
    EXPECT_EQ(both.standard, "c++20");
    own.standardIsGiven = true;
    EXPECT_EQ(laidOver(own, project).standard, "c++17");
}

} // namespace
} // namespace leeway::testing
