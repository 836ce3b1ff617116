// Instructions that no compiler would write must be run or refused, and never crash the emulator.

#include "tests/emulator/fixtures/forms.h"
#include "tests/emulator/running.h"

#include <random>

namespace leeway::testing {
namespace {

constexpr std::string_view prologue = R"(
.const .b32 table[4] = {1, 2, 3, 4};
.extern .func (.param .b64 address) malloc(.param .b64 size);
.func (.param .b32 result) twice(.param .b32 value) { .reg .b32 v; ld.param.b32 v, [value]; st.param.b32 [result], v; }
.entry k(.param .u64 out, .param .u64 texture) {
.reg .b16 oh, h<4>, x<4>, y<4>; .reg .b32 ow, t<2>, r<4>, n<4>, f<4>, X<4>, Y<4>; .reg .pred op, oq, p<4>;
.reg .b64 ol, cell, shared, part, l<4>, d<4>; .reg .b128 q0; .shared .align 16 .b8 cells[64]; .param .b32 in, back;
ld.param.u64 cell, [out]; ld.param.u64 l3, [texture]; cvta.shared.u64 shared, cells; mov.u32 r0, %tid.x;
)";

/// Those that forms.txt cannot hold.
constexpr std::array otherInstructions{"tex.2d.v4.f32.f32 {f0, f1, f2, f3}|op, [l3, {r0, f1}]",
                                       "tld4.g.2d.v4.f32.f32 {f0, f1, f2, f3}, [l3, {f0, f1}]",
                                       "txq.width.b32 ow, [l3]",
                                       "call.uni (back), twice, (in)",
                                       "call (ol), malloc, (l0)",
                                       "atom.cas.b128 q0, [cell], q0, q0",
                                       "alloca.u64 ol, l0, 16",
                                       "ld.const.v2.b32 {t0, t1}, [table+8]",
                                       "bar.red.popc.u32 ow, 0, p0",
                                       "elect.sync ow|op, -1",
                                       "cp.async.ca.shared.global [cells], [cell], 16, r0",
                                       "mbarrier.arrive.shared.b64 ol, [cells], 1"};

std::vector<std::string> wordsOf(const std::string& text) {
    std::vector<std::string> words(1);
    for (const char letter : text) {
        if (letter == '.' || letter == ' ' || letter == ',' || letter == ';')
            words.emplace_back();
        words.back() += letter;
    }
    return words;
}

TEST(DamagedPtx, IsRunOrRefusedWithItsPlace) {
    std::map<std::string, std::vector<std::string>> byMnemonic;
    for (const Form& form : instructionForms())
        byMnemonic[wordsOf(form.text).front()].push_back(form.text);
    for (const char* text : otherInstructions)
        byMnemonic[text].emplace_back(text);
    std::mt19937 random(1);
    const auto anyInstruction = [&] {
        const auto& texts = std::next(byMnemonic.begin(), random() % byMnemonic.size())->second;
        return wordsOf(texts[random() % texts.size()]);
    };
    Job job;
    const Argument texture{
        .bytes = std::vector<std::uint8_t>(8),
        .textures = {{.texture = {.dimensions = 2, .extents = {4, 4, 1}, .filter = Texture::Filter::Linear}}}};
    addLaunch(job, "k", {}, {33}, {addBuffer(job, "out", ScalarType::F32, 16), texture});

    std::array<int, 2> outcomes{};
    for (int round = 0; round < 6000; ++round) {
        std::vector<std::string> words = anyInstruction();
        for (unsigned edits = 1 + random() % 2; edits > 0; --edits) {
            const std::vector<std::string> other = anyInstruction();
            std::string& word = words[random() % words.size()];
            const std::string& piece = other[random() % other.size()];
            const unsigned edit = random() % 4;
            word.resize(edit == 2 ? word.size() : 0);
            word += edit == 3 ? "" : piece;
        }
        std::string text(prologue);
        for (const std::string& word : words)
            text += word;
        job.code.ptx = ptxCode(text + "; }").ptx;
        job.code.ptxName = "k.ptx";
        const auto result = emulator::emulate(job, {.run = {.threads = 1}});
        ASSERT_TRUE(result || (result.error().where.line > 0 && !result.error().message.empty())) << text;
        ++outcomes[result.has_value()];
    }
    EXPECT_THAT(outcomes, ::testing::Each(::testing::Gt(300)));
}

} // namespace
} // namespace leeway::testing
