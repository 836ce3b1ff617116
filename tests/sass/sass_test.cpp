#include "core/sass/disassembler.h"
#include "core/sass/registers.h"

#include "tests/testing.h"

namespace leeway::sass {
namespace {

using namespace leeway::testing;
using namespace ::testing;

class Fixture : public Test {
protected:
    [[nodiscard]] const Instruction& at(std::uint32_t address) const { return kernel.instructions.at(address / 16); }

    Listing listing = parse(must(readFile(sourcePath("tests/sass/fixture.sass"))));
    const Function& kernel = listing.functions.at(0);
};

TEST_F(Fixture, InstructionsHaveTheirTextAndTheirPtxLine) {
    EXPECT_EQ(listing.find("k"), &kernel);
    EXPECT_EQ(listing.find("other"), nullptr);
    EXPECT_EQ(at(0xb0).address, 0xb0U);
    EXPECT_EQ(at(0xb0).opcode, "LDG.E");
    EXPECT_EQ(at(0xb0).ptxLine, 43);
    EXPECT_THAT(at(0xb0).operands, ElementsAre(FieldsAre("R3", 3, false, false), FieldsAre("[R2.64]", 2, true, false)));
    EXPECT_EQ(at(0x110).guard, "!P0");
    EXPECT_EQ(at(0x170).operands.at(2).reg, 4);
    EXPECT_EQ(at(0x90).operands.at(3).reg, std::nullopt); // UR5
    EXPECT_EQ(kernel.instructions.back().mnemonic(), "RET");
}

// The hardware has no interlocks, so each use of a slow result must wait on its producer's scoreboard.
TEST_F(Fixture, AUseWaitsOnTheScoreboardOfItsProducer) {
    for (const auto& [producer, use] : {std::pair{0xb0, 0x100}, {0x120, 0x170}, {0x130, 0x1b0}, {0x160, 0x1e0}})
        EXPECT_EQ(at(use).schedule.waitMask, 1U << at(producer).schedule.writeScoreboard.value()) << producer;
    EXPECT_EQ(at(0x100).schedule.writeScoreboard, std::nullopt);
    EXPECT_EQ(at(0x170).schedule.stallCycles, 4); // The latency of a multiply-add whose result is needed next.
}

TEST_F(Fixture, TheGraphHasTheLoopAndTheCall) {
    const ptx::Cfg& cfg = kernel.cfg;
    ASSERT_EQ(cfg.loops.size(), 1U);
    EXPECT_EQ(cfg.blocks[cfg.loops[0].header].begin, 0x90 / 16);
    EXPECT_THAT(cfg.blocks[0].successors, UnorderedElementsAre(1, 3));
    EXPECT_THAT(cfg.blocks[4].successors, UnorderedElementsAre(5, 7));
    EXPECT_THAT(cfg.blocks[6].successors, IsEmpty());
}

TEST(Sass, AJumpTableAndKeptOperands) {
    const Listing listing = parse(R"(.text.k:
        /*0000*/ BRX R6 -0x10  (*"BRANCH_TARGETS .L_x_1,.L_x_2"*);
.L_x_1:
        /*0010*/ FFMA R0, |R3|.reuse, c[0x0][R7+0x4], R0 ;
.L_x_2:
        /*0020*/ EXIT ;)");
    const Function& kernel = listing.functions.at(0);
    EXPECT_THAT(kernel.cfg.blocks[0].successors, UnorderedElementsAre(1, 2));
    EXPECT_THAT(kernel.instructions[1].operands[1], FieldsAre("|R3|.reuse", 3, false, true));
    EXPECT_EQ(kernel.instructions[1].operands[2].reg, 7);
}

Function functionOf(std::initializer_list<const char*> lines) {
    std::string text = ".text.k:\n";
    for (const char* line : lines)
        text +=
            std::string_view(line).ends_with(':') ? std::string(line) + '\n' : std::string("/*0000*/ ") + line + " ;\n";
    return parse(text).functions.at(0);
}

TEST(Sass, WideOperandsTakeSeveralRegisters) {
    const auto useOf = [](const char* text) { return registersUsed(functionOf({text}).instructions.at(0)); };
    EXPECT_THAT(useOf("LDG.E.128 R4, desc[UR4][R2.64+0x10]"), FieldsAre(ElementsAre(2, 3), ElementsAre(4, 5, 6, 7)));
    EXPECT_THAT(useOf("STS.64 [R0+0x8], R6"), FieldsAre(ElementsAre(0, 6, 7), IsEmpty()));
    EXPECT_THAT(useOf("IMAD.WIDE R2, R5, 0x4, R8"), FieldsAre(ElementsAre(5, 8, 9), ElementsAre(2, 3)));
    EXPECT_THAT(useOf("F2F.F32.F64 R0, R2"), FieldsAre(ElementsAre(2, 3), ElementsAre(0)));
    EXPECT_THAT(useOf("SHFL.DOWN PT, R3, R0, 0x1, 0x1f"), FieldsAre(ElementsAre(0), ElementsAre(3)));
    EXPECT_THAT(useOf("FSETP.GT.AND P0, PT, R4, R5, PT"), FieldsAre(ElementsAre(4, 5), IsEmpty()));
}

TEST(Sass, AValueJoinsAtTheTopOfItsLoop) {
    const ptx::Values found = findValues(functionOf(
        {"MOV R0, RZ", "MOV R2, 0x1", ".L_x_0:", "IADD3 R0, R0, R2, RZ", "@P0 BRA `(.L_x_0)", "STS [RZ], R0"}));
    const ptx::Values::Value& sum = found.values.at(found.read[2][0]);
    EXPECT_TRUE(sum.isJoin);
    EXPECT_THAT(sum.joined, UnorderedElementsAre(found.written[0][0], found.written[2][0]));
    EXPECT_EQ(found.read[2][1], found.written[1][0]);
    EXPECT_THAT(found.values[found.written[1][0]].live, ElementsAre(FieldsAre(1, 3)));
}

TEST(Sass, AGuardedWriteKeepsTheOldValueOnlyIfItCanBeRead) {
    const auto firstLives = [](const char* last) {
        const ptx::Values found =
            findValues(functionOf({"MOV R0, 0x1", "NOP", "@P0 MOV R0, 0x2", last, "STS [RZ], R0"}));
        return !found.values[found.written[0][0]].live.empty();
    };
    EXPECT_TRUE(firstLives("NOP"));
    EXPECT_FALSE(firstLives("@!P0 MOV R0, 0x3"));
}

TEST(Sass, TextThatIsCutShortOrIsNoListingDoesNoHarm) {
    const std::string text = must(readFile(sourcePath("tests/sass/fixture.sass")));
    for (std::size_t size = 0; size < text.size(); size += 97)
        EXPECT_LE(parse(text.substr(0, size)).functions.size(), 1U);
    EXPECT_THAT(parse("hello:\nworld").functions, IsEmpty());
}

TEST(Sass, ADisassemblerThatFailsIsReported) {
    EXPECT_THAT(errorOf(disassemble("/bin/false", "not a cubin")), HasSubstr("nvdisasm failed"));
}

} // namespace
} // namespace leeway::sass
