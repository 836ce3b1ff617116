// Kernels in which it is known by construction who holds what: each variable is made with a constant of its own, or has
// a size of its own, and all are live across one loop.

#include "core/explore/builder.h"
#include "core/explore/registers/code_diff.h"
#include "core/explore/registers/find_holders.h"
#include "core/sass/disassembler.h"
#include "tests/trial.h"

#include <fmt/core.h>

#include <bit>
#include <set>
#include <sstream>

namespace leeway {
namespace {

using namespace leeway::testing;
using namespace ::testing;

constexpr const char* holdersSource = R"(
#define LOOP _Pragma("unroll 1") for (int t = 0; t < n; t++)
#define EACH(count) _Pragma("unroll") for (int j = 0; j < count; j++)
#define ID threadIdx.x
__device__ float split(float v, float& other) { float r = v * v + 1.5f; other = v * 7.0f; return r; }
__device__ void gather(float* sums, float v) {
    EACH(3)
        sums[j] += v * (j + 2);
}

__global__ void scalars(const float* in, float* out, int n) {
    float a = in[ID] * 3.0f, b = in[ID + 1] + 5.0f;
    float c; float d = split(a, c);
    const float loaded = in[ID + 2];
    const float copy = loaded;
    const int stride = ID * 37;
    float sum = 0;
#pragma unroll 1
    for (int t = 0; t < n; t++)
        sum += (in[t ^ stride] * a + b) * c + in[t] * (d * 11.0f + in[t + 1] * copy) + in[t + 2] * d;
    out[ID] = sum;
}

__global__ void arrays(const float* in, float* out, int n) {
    float w[10];
    float u[6];
    float sums[3] = {};
    EACH(10)
        w[j] = in[ID + 32 * j];
    EACH(6)
        u[j] = in[ID + 32 * j + 512] * 2.5f;
#pragma unroll 1
    for (int t = 0; t < n; t++) {
        float x = in[t];
        EACH(10)
            x = x * w[j] + u[j % 6];
        gather(sums, x);
    }
    EACH(3)
        out[ID + 32 * j] = sums[j];
}

__global__ void window(const float* in, float* out, int n) {
    float older = 0;
    float old = 0;
    LOOP {
        const float now = in[ID + t];
        out[ID + 32 * t] = older * 13.0f + old * 17.0f + now * 19.0f;
        older = old;
        old = now;
    }
}

__global__ void hoisted(const float* in, float* out, int n) {
    const float p = in[ID];
    const float q = in[ID + 1];
    const float r = p * q + 23.0f;
    LOOP
        out[ID + 32 * t] = in[t] * (p / q) + r;
}

__global__ void neighbours(const float* in, float* out, int n) {
    __shared__ __align__(16) float tile[128];
    EACH(4)
        tile[ID + 32 * j] = in[ID + j];
    __syncthreads();
    const float first = tile[4 * ID];
    const float second = tile[4 * ID + 1];
    const float third = tile[4 * ID + 2];
    const float fourth = tile[4 * ID + 3];
    LOOP {
        out[ID + 128 * t] = (in[t] + first) * 29.0f;
        out[ID + 128 * t + 32] = in[t] * second + 31.0f;
        out[ID + 128 * t + 64] = in[t] * third + 41.0f;
        out[ID + 128 * t + 96] = in[t] * fourth + 43.0f;
    }
}

__global__ void __maxnreg__(24) spilling(const float* in, float* out, int n) {
    double wide = in[ID];
    float many[40];
    EACH(40)
        many[j] = in[ID + j] * 1.5f;
    LOOP {
        EACH(40)
            many[j] = many[j] * in[t] + 47.0f;
        wide = wide * 0.3 + in[t];
    }
    EACH(40)
        out[ID + 32 * j] = many[j];
    out[ID + 2000] = wide;
}

__device__ float ramp(float v, float centre) { return fmaxf(centre - v, 0.0f); }
__global__ void twins(const float* in, float* out, int n) {
    const float left = 53.0f * in[ID], right = 53.0f * in[ID + 32];
    const float low = 2.0f * in[ID + 64], high = 2.0f * in[ID + 96];
    float x = 1, y = 3;
    LOOP {
        const float up = ramp(x, left) * low;
        const float down = ramp(y, right) * high;
        x += n * 0.25f * up;
        y += n * 0.25f * down;
    }
    out[ID] = x + y;
}

__global__ void declarators(const float* in, float* out, int n) {
    const float red = in[ID], green = in[ID + n], blue = in[ID + 2 * n];
    const float4 near = ((const float4*)in)[ID], far = ((const float4*)in)[ID + n];
    float sum = 0;
    LOOP {
        sum = fmaf(sum, red, 61.0f);
        sum = fmaf(sum, green, 67.0f);
        sum = fmaf(sum, blue, 71.0f);
        sum = ((sum * near.x + near.y) * near.z + near.w) * (((sum * far.x + far.y) * far.z) + far.w);
    }
    out[ID] = sum;
}
)";

enum Kernel { Scalars, Arrays, Window, Hoisted, Neighbours, Spilling, Twins, Declarators };

/// The parameter says whether the machine code is looked at, or the PTX.
class Holders : public TestWithParam<bool> {
protected:
    static void SetUpTestSuite() {
        trial = std::make_unique<Trial>(holdersSource, "scalars");
        std::string workload = trial->read("k.toml");
        for (const char* name : {"arrays", "window", "hoisted", "neighbours", "spilling", "twins", "declarators"})
            workload +=
                fmt::format("\n[[steps]]\nkernel = '{}'\ngrid = [1]\nblock = [32]\nargs = ['in', 'out', 10]\n", name);
        trial->write("k.toml", workload);
        baseline = must(findHolders(trial->explorer(), {}));
    }
    static void TearDownTestSuite() { trial.reset(); }

    void SetUp() override {
        if (GetParam() && !sass::findDisassembler())
            GTEST_SKIP() << "nvdisasm is not installed";
    }

    static const HeldCode& codeOf(const KernelRegisters& kernel) {
        return GetParam() ? kernel.sass.value() : kernel.ptx;
    }

    /// The floats that one iteration of the loop hands to the next.
    static std::map<std::string, double> carried(const KernelRegisters& kernel) {
        const HeldCode& code = codeOf(kernel);
        std::map<std::string, double> held;
        for (const Share& share : sharesAt(code, code.analysis.blocks[code.analysis.loops.at(0).blocks.back()].end - 1))
            if (share.floatRegisters > 0)
                held[kernel.holders[share.holder].name] += share.floatRegisters;
        return held;
    }

    /// The variables that the first instruction with a constant writes, or reads.
    static std::set<std::string> namesAt(const KernelRegisters& kernel, float constant,
                                         std::vector<int> HeldCode::Tenure::* uses) {
        const HeldCode& code = codeOf(kernel);
        const std::string text = GetParam() ? fmt::format(", {:g},", constant)
                                            : fmt::format("0f{:08X}", std::bit_cast<std::uint32_t>(constant));
        const auto at =
            std::ranges::find_if(code.analysis.instructions,
                                 [&](const auto& one) { return (one.text + ',').find(text) != std::string::npos; }) -
            code.analysis.instructions.begin();
        std::set<std::string> names;
        for (const HeldCode::Tenure& tenure : code.tenures)
            for (const int holder : tenure.holders)
                if (std::ranges::count(tenure.*uses, at) > 0 && kernel.holders[holder].kind == Holder::Kind::Variable)
                    names.insert(kernel.holders[holder].name);
        return names;
    }

    static inline std::unique_ptr<Trial> trial;
    static inline std::vector<KernelRegisters> baseline;
    static constexpr auto writes = &HeldCode::Tenure::writes;
    static constexpr auto reads = &HeldCode::Tenure::reads;
};

TEST_P(Holders, VariablesOfOneLineAndOfAHelperAreToldApart) {
    const KernelRegisters& kernel = baseline[Scalars];
    EXPECT_THAT(namesAt(kernel, 3, writes), ElementsAre("a"));
    EXPECT_THAT(namesAt(kernel, 5, writes), ElementsAre("b"));
    EXPECT_THAT(namesAt(kernel, 7, writes), ElementsAre("c"));
    EXPECT_THAT(namesAt(kernel, 1.5, writes), ElementsAre("d"));
    EXPECT_THAT(namesAt(kernel, 11, writes), IsEmpty());
    EXPECT_THAT(carried(kernel), IsSupersetOf({Pair("a", 1), Pair("b", 1), Pair("c", 1), Pair("d", 1), Pair("copy", 1),
                                               Pair("sum", 1)}));
    EXPECT_THAT(kernel.holders, Contains(AllOf(Field(&Holder::name, "stride"), Field(&Holder::site, ""))));
}

TEST_P(Holders, TwinsThatAreScaledAndPassedToOneHelperAreToldApart) {
    EXPECT_THAT(carried(baseline[Twins]), IsSupersetOf({Pair("left", 1), Pair("right", 1), Pair("low", 1),
                                                        Pair("high", 1), Pair("x", 1), Pair("y", 1)}));
}

TEST_P(Holders, LoadsInOneDeclarationAreToldApart) {
    EXPECT_THAT(carried(baseline[Declarators]),
                IsSupersetOf({Pair("red", 1), Pair("green", 1), Pair("blue", 1), Pair("near", 4), Pair("far", 4)}));
    // In the PTX, the constants are moved into registers first.
    if (!GetParam())
        return;
    EXPECT_THAT(namesAt(baseline[Declarators], 61, reads), Contains("red"));
    EXPECT_THAT(namesAt(baseline[Declarators], 71, reads), Contains("blue"));
}

TEST_P(Holders, AnArrayHoldsARegisterForEachElement) {
    EXPECT_THAT(carried(baseline[Arrays]), ElementsAre(Pair("sums", 3), Pair("u", 6), Pair("w", 10)));
}

TEST_P(Holders, AValueChangesHandsInASlidingWindow) {
    EXPECT_THAT(namesAt(baseline[Window], 13, reads), ElementsAre("older"));
    EXPECT_THAT(namesAt(baseline[Window], 17, reads), ElementsAre("old"));
    EXPECT_THAT(namesAt(baseline[Window], 19, reads), ElementsAre("now"));
}

TEST_P(Holders, AHoistedValueIsATemporaryWithItsExpression) {
    EXPECT_THAT(carried(baseline[Hoisted]), ElementsAre(Pair("p / q", 1), Pair("r", 1)));
}

TEST_P(Holders, LoadsThatPtxasJoinsKeepTheirNames) {
    EXPECT_THAT(namesAt(baseline[Neighbours], 31, reads), ElementsAre("second"));
    EXPECT_THAT(namesAt(baseline[Neighbours], 41, reads), ElementsAre("third"));
    EXPECT_THAT(namesAt(baseline[Neighbours], 43, reads), ElementsAre("fourth"));
}

TEST_P(Holders, ANameSurvivesASpill) {
    const KernelRegisters& kernel = baseline[Spilling];
    EXPECT_EQ(codeOf(kernel).spills.empty(), !GetParam());
    EXPECT_THAT(carried(kernel), Each(Key(AnyOf("many", "wide"))));
    EXPECT_THAT(namesAt(kernel, 47, reads), ElementsAre("many"));
    EXPECT_LE(kernel.code().liveAtPeak(), kernel.sass ? 24 : 60);
}

TEST_P(Holders, AMergedWordIsHeldByBothOfItsVariables) {
    const Explorer::Parts parts = trial->explorer().parts();
    const auto choices =
        must(parts.builder.prepare(must(parsePlan(std::vector<std::string>{"merge:a,b", "merge:w:as=bf16"}))));
    std::set<std::pair<double, double>> seen;
    // Every form, since in some the compiler unpacks the words before the loop.
    for (std::size_t form = 0; form < std::max(choices[0].forms.size(), choices[1].forms.size()); ++form) {
        std::vector<PreparedChoice> chosen = choices;
        for (PreparedChoice& choice : chosen)
            choice.forms = {choice.forms[std::min(form, choice.forms.size() - 1)]};
        const auto variant = must(findHolders(parts, must(parts.builder.compile(chosen, {})), CodeLevel::Sass));
        auto scalars = carried(variant[Scalars]);
        auto arrays = carried(variant[Arrays]);
        EXPECT_THAT(scalars, IsSupersetOf({Key("a"), Key("b"), Key("c")})) << "form " << form;
        EXPECT_THAT(arrays, ElementsAre(Pair("sums", 3), Pair("u", 6), Key("w"))) << "form " << form;
        seen.emplace(scalars["a"] + scalars["b"], arrays["w"]);
    }
    EXPECT_THAT(seen, AllOf(Contains(Pair(1, _)), Contains(Pair(_, 5))));
}

TEST_P(Holders, ThePeakIsInItsLoopAndItsSharesAddUp) {
    const KernelRegisters& kernel = baseline[Arrays];
    const HeldCode& code = codeOf(kernel);
    EXPECT_THAT(code.loopSites.at(code.loopAt(code.peak).value()), StartsWith("loop@"));
    std::map<std::string, double> bySite;
    for (const Share& share : sharesAt(kernel.code(), kernel.code().peak))
        bySite[kernel.holders[share.holder].site] += share.registers;
    EXPECT_THAT(bySite, IsSupersetOf({Pair("arrays.w", 10), Pair("arrays.u", 6)}));
    double sum = 0;
    for (const Share& share : sharesAt(code, code.peak))
        sum += share.registers;
    EXPECT_EQ(sum, code.liveAtPeak());
}

// nvdisasm's own chart of live ranges has a column for each register: ^ is a write, v a read, x both and : live.
TEST_P(Holders, LiveRangesAreNvdisasms) {
    if (!GetParam())
        return;
    const JobCode& code = trial->explorer().parts().builder.baseline().program.code;
    trial->write("k.cubin", std::string(code.cubin.text()));
    const std::string chart =
        succeed({*sass::findDisassembler(), "-c", "-plr", "-lrm", "narrow", "k.cubin"}, trial->folder()).output;
    for (const Kernel which : {Scalars, Arrays, Window, Neighbours, Spilling}) {
        const KernelRegisters& kernel = baseline[which];
        std::istringstream lines(chart.substr(chart.find("\t.section\t.text." + code.loweredNames.at(kernel.name))));
        std::size_t column = 0;
        int at = 0;
        for (std::string line; std::getline(lines, line) && at < std::ssize(kernel.sass->analysis.instructions);) {
            column = column > 0 || line.find("# 0123") == std::string::npos ? column : line.find("# 0123") + 2;
            if (line.find(" ;") == std::string::npos)
                continue;
            std::set<std::string> theirs;
            for (std::size_t reg = 0; line[column + reg] != '|'; ++reg)
                if (line[column + reg] != ' ' && reg != 1)
                    theirs.insert('R' + std::to_string(reg));
            std::set<std::string> ours;
            for (const int after : {at - 1, at})
                for (const Share& share : sharesAt(*kernel.sass, after))
                    for (const int tenure : share.tenures)
                        ours.insert(kernel.sass->tenures[tenure].reg);
            ours.erase("R1"); // The stack pointer, which nvdisasm takes to be live to the end.
            const auto& blocks = kernel.sass->analysis.blocks;
            if (std::ranges::count(blocks, at, &KernelAnalysis::Block::begin) == 0 &&
                std::ranges::count(blocks, at + 1, &KernelAnalysis::Block::end) == 0) {
                ASSERT_EQ(ours, theirs) << kernel.name << ": " << kernel.sass->analysis.instructions[at].text;
            }
            ++at;
        }
        EXPECT_EQ(at, std::ssize(kernel.sass->analysis.instructions));
    }
}

INSTANTIATE_TEST_SUITE_P(In, Holders, Bool(), [](const auto& level) { return level.param ? "Sass" : "Ptx"; });

TEST(CodeDiff, IgnoresOrderAndRegisters) {
    const auto codeOf = [](std::initializer_list<const char*> texts) {
        KernelAnalysis code;
        for (const char* text : texts)
            code.instructions.push_back({.text = text});
        return code;
    };
    const KernelAnalysis exact = codeOf({"LDG.E R1", "FMUL R2", "FADD R3", "EXIT"});
    const KernelAnalysis variant = codeOf({"@P0 FADD R7", "LDG.E R5", "PRMT R6", "PRMT R4", "EXIT"});
    EXPECT_THAT(diffCode(exact, variant),
                ElementsAre(FieldsAre(2, 0), FieldsAre(0, 1), FieldsAre(1, std::nullopt), FieldsAre(std::nullopt, 2),
                            FieldsAre(std::nullopt, 3), FieldsAre(3, 4)));
    EXPECT_THAT(mnemonicChanges(exact, variant), ElementsAre(Pair("PRMT", 2), Pair("FMUL", -1)));
}

} // namespace
} // namespace leeway
