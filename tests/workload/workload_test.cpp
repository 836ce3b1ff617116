#include "tests/workload/examples.h"

namespace leeway::testing {
namespace {

using Params = std::map<std::string, double>;

CompileOptions optionsOf(const std::string& body, Size size = Size::Quality) {
    return must(compileOptionsOf(must(workloadWith(body)), size));
}

TEST(Workload, ListsItsNamesInTheOrderOfTheFile) {
    const Workload workload = must(workloadWith(R"([buffers.z]
        type = "f32"
        file = "data/z.npy"
        symbol = "ns::table"
        [buffers.a]
        type = "u8"
        shape = [1]
        [[steps]]
        kernel = " ns::reduce<float, Op<-1>> "
        grid = [1]
        block = [1])"));
    EXPECT_EQ(workload.source, "k.cu");
    EXPECT_EQ(workload.buffers.at(0).name, "z");
    EXPECT_EQ(workload.buffers.at(1).where.line, 7);
    EXPECT_EQ(workload.symbols.at(0).name, "ns::table");
    EXPECT_EQ(workload.kernels.at(0).name, "ns::reduce<float, Op<-1>>");
    EXPECT_EQ(workload.kernels.at(0).where.line, 11);
    EXPECT_THAT(dataFilesOf(workload), ElementsAre("data/z.npy"));
}

TEST(Workload, ReadsWhatAWindowsEditorSaves) {
    const Workload workload = must(parseWorkload(
        "\uFEFFformat = 1\r\nsource = 'k.cu'\r\n[[steps]]\r\nkernel = 'k'\r\ngrid = 1\r\nblock = 1", "w.toml"));
    EXPECT_EQ(workload.kernels.at(0).where.line, 4);
}

TEST(Workload, ParamsMayComeInAnyOrder) {
    const Workload workload = must(workloadWith("[params]\narea = 'n * m'\nm = 'n / 2'\nn = 8\n[timing]\nn = 'n * 4'"));
    EXPECT_EQ(paramsOf(workload, Size::Quality), (Params{{"area", 32}, {"m", 4}, {"n", 8}}));
    EXPECT_EQ(paramsOf(workload, Size::Timing), (Params{{"area", 512}, {"m", 16}, {"n", 32}}));
}

TEST(Workload, ASettingLeavesWhatTimingOverrides) {
    const std::string body = "[params]\nn = 8\nk = 1\n[timing]\nn = 100";
    const Workload workload = must(workloadWith(body, {"n=3", "k = 2^4"}));
    EXPECT_EQ(paramsOf(workload, Size::Quality), (Params{{"k", 16}, {"n", 3}}));
    EXPECT_EQ(paramsOf(workload, Size::Timing), (Params{{"k", 16}, {"n", 100}}));
    EXPECT_EQ(paramsOf(must(workloadWith(body, {"timing.n=7"})), Size::Timing).at("n"), 7);

    EXPECT_EQ(errorOf(workloadWith(body, {"N=3"})), "--set N=3: unknown param 'N'\n  did you mean 'n'?");
    EXPECT_THAT(errorOf(workloadWith(body, {"n"})), HasSubstr("NAME=VALUE"));
}

TEST(Workload, DefinesBecomeCLiterals) {
    const std::string body = R"([params]
        n = 8
        [timing]
        n = 4096
        [defines]
        WIDTH = "n"
        NEARLY = "0.1 * 3 * 10"
        HALF = "-n / 16"
        TINY = 1e-12
        HUGE = 1e30
        MASK = "0xffffffffffffffff"
        FAST = true)";
    EXPECT_THAT(optionsOf(body).macros, ElementsAre("-DWIDTH=8", "-DNEARLY=3", "-DHALF=-0.5", "-DTINY=1e-12",
                                                    "-DHUGE=1e+30", "-DMASK=18446744073709551615ULL", "-DFAST=1"));
    EXPECT_EQ(optionsOf(body, Size::Timing).macros.front(), "-DWIDTH=4096");
}

TEST(Workload, TakesOptionsAsNvccSpellsThem) {
    const CompileOptions options = optionsOf(R"(options = ["-Iinc", "-I", "my inc", "-I b", "--include-path=c",
        "-DA", "-D", "B=x + 1", "-UC", "-std=c++20", "-use_fast_math", "-fmad=false", "--ftz", "true",
        "-maxrregcount 40", "-O3", "-lineinfo"])");
    EXPECT_EQ(options, (CompileOptions{{"inc", "my inc", "b", "c"},
                                       {"-DA", "-DB=x + 1", "-UC"},
                                       "c++20",
                                       true,
                                       {"--use_fast_math", "--fmad=false", "--ftz=true", "--maxrregcount=40"}}));
}

TEST(Workload, SaysWhereAndWhatIsWrong) {
    const Refusal refusals[] = {
        {"optoins = []", "w.toml:3: unknown key 'optoins' in the workload\n  did you mean 'options'?"},
        {"\n[params]\nn = ", "w.toml:5: "},
        {"[params]\na = 'b'\nb = 'c + 1'\nc = 'a'", "w.toml:4: param 'a' depends on itself: a -> b -> c -> a"},
        {"[params]\nn = '1 / 0'", "param 'n' is inf"},
        {"[params]\nn = [1]", "'n' takes a number or an expression, not a list"},
        {"[params]\n'a b' = 1", "'a b' cannot name a param"},
        {"[params]\nsize = 1\n[timing]\nszie = 2", "w.toml:6: unknown param 'szie'\n  did you mean 'size'?"},
        {"[params]\na = 1\n[buffers.a]", "'a' names both a param and a buffer"},
        {"[defines]\nT = 'float'", R"(goes in 'options', as "-DT=float")"},
        {"options = ['-arch=sm_80']", "choose a card with --device"},
        {"options = ['--use-fast-math']", "did you mean '--use_fast_math'?"},
        {"options = ['-Xptxas', '-v']", "option '-Xptxas' is not one that a workload may set"},
        {"options = ['-I', '-O3']", "option '-I' needs a value"},
        {"options = ['-DA=1 -DB=2']", "holds several options"},
        {R"(options = ["-DA=1\nint x;"])", "holds a control character"},
        {"options = ['-fmad=no']", "takes true or false, not 'no'"},
        {"options = ['-maxrregcount=999']", "from 1 to 255"},
        {std::string(5 << 20, '#'), "the limit is 4194304"}};
    for (const auto& [body, words] : refusals)
        EXPECT_THAT(errorOf(workloadWith(body)), HasSubstr(words));
    EXPECT_THAT(errorOf(parseWorkload("", "w.toml")), HasSubstr("w.toml:1: the workload needs 'format'"));
    EXPECT_THAT(errorOf(parseWorkload("format = 2\nnew = 1", "w.toml")), HasSubstr("has format 2"));
}

TEST(Workload, AKernelsNameHoldsNothingElse) {
    for (const std::string name : {"k()", "k; int x", "k<1", "k<1>>", "k<1>, j<2>", "k</*>", "a:b", "a::", "2k", "a b"})
        EXPECT_THAT(errorOf(workloadWith("[[steps]]\nkernel = '" + name + "'")),
                    HasSubstr("w.toml:4: '" + name + "' is not the C++ name of a kernel"));
}

} // namespace
} // namespace leeway::testing
