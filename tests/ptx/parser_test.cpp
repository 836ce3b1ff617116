#include "core/ptx/parser.h"

#include "core/ptx/liveness.h"
#include "tests/testing.h"

#include <random>

namespace leeway::ptx {
namespace {

using leeway::testing::errorOf;
using leeway::testing::must;
using ::testing::ElementsAre;

constexpr std::string_view everything = R"(// A comment
.version 9.0
.target sm_90
.address_size 64
.extern .func (.param .b32 func_retval0) vprintf (.param .b64 a, .param .b64 b);
.func (.param .b32 out) twice (.param .b32 in);
.global .align 4 .f32 table[2][2] = {{0f3F800000, -1.5}, {2.5e-1, 0d4000000000000000}};
.global .align 8 .u64 pointer = generic(table)+4;
.extern .shared .align 16 .b8 dynamic[];
.visible .entry k(.param .u64 .ptr .global .align 1 p, .param .align 8 .b8 s[24])
.maxntid 128, 2, 1
.maxnreg 32
{
    .reg .pred %p<2>;
    .reg .b32 %r<3>;
    .reg .b64 %rd<2>;
    .loc 1 10 3
    ld.global.L1::no_allocate.v2.u32 {%r1, %r2}, [%rd1+-8];
    .loc 2 5 1, function_name $L__info_string0, inlined_at 1 10 3
    .loc 1 3 7, function_name $L__info_string1+2, inlined_at 2 5 1
    {.reg .b32 t; again: mov.b32 t, 0x10; @%p1 bra again; bra done;}
    {.reg .b32 t; again: shfl.sync.down.b32 t|%p1, /* self */ %r1, 1, 31, -1; @!%p1 bra again;}
    .pragma "nounroll";
    { .param .b32 a; .param .b32 r;
      call.uni (r),
        twice, (a); }
done:
    ret;
}
.func (.param .b32 out) twice (.param .b32 in) { ret; }
.file 1 "caf\303\251\\a.cu", 0, 0
.file 2 "cuda_fp16.hpp"
.section .debug_str { $L__info_string0: .b8 95,90,0 }
)";

std::string errorInBody(const std::string& body) {
    return errorOf(parse(".version 9.0\n.entry k() {\n.reg .b32 %r<2>;\n" + body, "a.ptx"));
}

TEST(Parser, ReadsDeclarations) {
    const Module module = must(parse(everything, "a.ptx"));
    const auto variable = [&](std::string_view name) {
        return *std::ranges::find(module.variables, name, &Variable::name);
    };
    std::vector<std::uint64_t> bits;
    for (const Operand& value : variable("table").initialiser)
        bits.push_back(value.value);
    EXPECT_THAT(bits, ElementsAre(0x3F800000, 0xBFF8000000000000, 0x3FD0000000000000, 0x4000000000000000));
    EXPECT_EQ(variable("table").sizeBytes, 16);
    EXPECT_TRUE(variable("pointer").initialiser.at(0).generic);
    EXPECT_EQ(variable("pointer").initialiser.at(0).value, 4);
    EXPECT_EQ(variable("dynamic").sizeBytes, 0);
    EXPECT_EQ(variable("p").alignBytes, 8);
    EXPECT_EQ(module.findKernel("k")->maxThreads, 256);
    EXPECT_EQ(module.findKernel("twice"), nullptr);
}

TEST(Parser, KeepsTheNamesOfEachScopeApart) {
    const Module module = must(parse(everything, "a.ptx"));
    const Function& kernel = *module.findKernel("k");
    EXPECT_NE(kernel.instructions[1].operands[0].index, kernel.instructions[4].operands[0].elements.at(0).index);
    EXPECT_THAT(branchTargets(kernel, kernel.instructions[2]), ElementsAre(1));
    EXPECT_THAT(branchTargets(kernel, kernel.instructions[3]), ElementsAre(7));
    EXPECT_THAT(branchTargets(kernel, kernel.instructions[5]), ElementsAre(4));
}

TEST(Parser, ReadsInstructions) {
    const Module module = must(parse(everything, "a.ptx"));
    const auto& instructions = module.findKernel("k")->instructions;
    EXPECT_THAT(instructions[0].modifiers(), ElementsAre("global", "L1::no_allocate", "v2", "u32"));
    EXPECT_EQ(static_cast<std::int64_t>(instructions[0].operands[1].value), -8);
    EXPECT_TRUE(instructions[5].guard->negated);
    EXPECT_EQ(instructions[6].text, "call.uni (r), twice, (a);");
    EXPECT_EQ(instructions[6].line, 25);
    EXPECT_TRUE(module.functions.at(instructions[6].operands[1].index).isDefined);
}

TEST(Parser, FollowsInliningPastOtherFiles) {
    const Module module = must(parse(everything, "a.ptx"));
    const std::vector<std::string> files{"café\\a.cu"};
    EXPECT_THAT(module.sourceOf(module.findKernel("k")->instructions[1], files),
                ElementsAre(Location{files[0], 3, 7}, Location{files[0], 10, 3}));
}

TEST(Parser, TakesAFileSavedOnWindows) {
    const Module module = must(parse("\xEF\xBB\xBF.version 9.0\r\n.entry k()\r\n{\r\nret;\r\n}\r\n", "a.ptx"));
    EXPECT_EQ(module.findKernel("k")->instructions.at(0).line, 4);
}

TEST(Parser, SaysWhereAndWhatIsWrong) {
    using ::testing::AllOf;
    using ::testing::EndsWith;
    using ::testing::StartsWith;
    const std::vector<std::tuple<std::string, int, std::string>> cases{
        {"mov.b32 %r2, 1; }", 4, "'%r2' is not declared"},
        {"\nbra nowhere; }", 5, "'nowhere' is not declared"},
        {"mov.b32 %r1, 1\nret; }", 5, "expected ';', but found 'ret'"},
        {"a: a: ret; }", 4, "the label 'a' is placed twice"},
        {"mov.b32 %r1, 0f3F80; }", 4, "'0f3F80' is not a number"},
        {"@%r1 ret; }", 4, "'@' must be followed by a predicate register"},
        {"bra %r1; }", 4, "'bra' needs a label to go to"},
        {".reg .f99 x; }", 4, "'.f99' is not a type that Leeway knows"},
        {".shared .b8 x[99999999999999]; }", 4, "99999999999999 is too large for an array's size"},
        {"ret;", 2, "this '{' is never closed"},
        {"/* ret; }", 4, "this comment is never closed"},
        {std::string(1000, '{'), 4, "these braces are nested too deeply"},
    };
    for (const auto& [body, line, message] : cases)
        EXPECT_THAT(errorInBody(body), AllOf(StartsWith("a.ptx:" + std::to_string(line) + ":"), EndsWith(message)));
    EXPECT_THAT(errorOf(parse("\x7F"
                              "ELF",
                              "a.ptx")),
                EndsWith("but found bytes that are not PTX text"));
}

TEST(Parser, EitherReadsOrLocatesDamagedText) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat
    int accepted = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string text(everything);
        for (unsigned edits = 1 + random() % 3; edits > 0; --edits) {
            const std::string piece = round % 4 ? text.substr(random() % text.size(), random() % 12)
                                                : std::string(1, static_cast<char>(random()));
            text.replace(random() % text.size(), random() % 8, piece);
        }
        const auto module = parse(text, "a.ptx");
        if (!module) {
            ASSERT_GE(module.error().where.line, 1) << text;
            ASSERT_LE(module.error().where.line, std::ranges::count(text, '\n') + 1) << text;
            continue;
        }
        ++accepted;
        for (const Function& function : module->functions)
            ASSERT_EQ(computeLiveness(function, buildCfg(function)).ranges.size(), function.registers.size());
    }
    EXPECT_GT(accepted, 50);
}

} // namespace
} // namespace leeway::ptx
