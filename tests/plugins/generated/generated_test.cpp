// Random kernels under random plans give, bit for bit, what an evaluation of their own with the same roundings gives.
// `--gtest_random_seed=N` tries other kernels.

#include "tests/plugins/generated/generator.h"
#include "tests/trial.h"

#include <cmath>
#include <regex>

namespace leeway::testing::generated {
namespace {

constexpr int functionCount = 4;
constexpr int checkedThreads = 8;
constexpr int plansPerFile = 3;

struct File {
    std::vector<Function> functions;
    std::string text;
};

File generateFile(Dice& dice) {
    File file{.text = "#include \"library.cuh\"\n"};
    std::string calls;
    int loopCount = 0;
    for (int i = 0; i < functionCount; ++i) {
        const std::string name = "f" + std::to_string(i);
        file.text += file.functions.emplace_back(generateFunction(name, dice, loopCount)).definition.text;
        calls += "    " + name + "(in + " + std::to_string(inputsPerThread) + " * t, out + (" +
                 std::to_string(functionCount) + " * t + " + std::to_string(i) + ") * " + std::to_string(maxResults) +
                 ", in[t]);\n";
    }
    file.text +=
        "__global__ void k(const float* in, float* out, int n) {\n    const int t = threadIdx.x;\n    if (t >= " +
        std::to_string(checkedThreads) + ") return;\n" + calls + "}\n";
    if (dice.below(2) == 0)
        file.text = std::regex_replace(file.text, std::regex("\n"), "\r\n");
    return file;
}

std::string choiceOf(const char* technique, const std::string& sites, const char* key, const std::string& value) {
    return technique + (":" + sites) + ":" + key + "=" + value;
}

/// A plan as the product takes it, and as the machine does.
struct RandomPlan {
    std::vector<std::string> choices;
    Machine machine;

    void chooseFormats(const Function& function, Dice& dice) {
        std::map<std::string, std::map<std::string, bool>> variables;
        for (const Cell& cell : function.results)
            variables[cell.site.substr(0, cell.site.find('.', 3))][cell.site] = cell.isDouble;
        std::map<std::string, std::string> merged;
        for (const auto& [variable, parts] : variables) {
            const bool isWhole = dice.below(2) == 0;
            for (const auto& [part, isDouble] : parts) {
                const auto format = dice.among<std::string>({"", "f16", "bf16", isDouble && !isWhole ? "f32" : "f16"});
                const std::string& site = isWhole ? variable : part;
                if (format != "f32" && !format.empty() && dice.below(2) == 0)
                    merged[format] += (merged[format].empty() ? "" : ",") + site;
                else if (!format.empty())
                    choices.push_back(choiceOf("precision", site, "to", format));
                for (const auto& [other, ignored] : parts)
                    if (!format.empty() && (isWhole || other == part))
                        machine.formats[other] = format;
                if (isWhole)
                    break;
            }
        }
        for (const auto& [format, sites] : merged)
            choices.push_back(choiceOf("merge", sites, "as", format));
    }

    /// A kernel stands for a parameter only if that is written, so they are named, unless they have the format already.
    void chooseNarrow(const File& file, const char* format) {
        std::string sites = "k";
        for (const Function& function : file.functions) {
            if (std::string_view(format) != "f32")
                sites += "," + function.results.front().site;
            for (const Cell& cell : function.results)
                machine.formats[cell.site] = format;
        }
        choices.push_back(choiceOf("precision", sites, "to", format) + ":math=narrow");
        machine.math = format;
    }

    void chooseLoops(const Function& function, const std::string& text, Dice& dice) {
        for (const LoopNote& loop : function.loops) {
            if (dice.below(3) == 0)
                continue;
            const Skipping skipping{dice.among<std::string>({"stride", "drop", "head", "tail"}), 2 + dice.below(2),
                                    loop.isSum && dice.below(4) > 0};
            machine.loops[loop.number] = skipping;
            const std::string_view before(text.data(), text.find("for (int i" + std::to_string(loop.number) + " "));
            choices.push_back("perforate-loop:loop@" + std::to_string(std::ranges::count(before, '\n') + 1) +
                              ":scheme=" + skipping.scheme + ":k=" + std::to_string(skipping.period) +
                              ":rescale=" + (skipping.rescales ? "true" : "false"));
        }
    }
};

void expectSameResults(const File& file, const RandomPlan& plan, Trial& trial) {
    const std::vector<float> out = trial.outputOf(plan.choices);
    for (int thread = 0; thread < checkedThreads; ++thread) {
        for (int i = 0; i < functionCount; ++i) {
            Machine machine = plan.machine;
            machine.thread = thread;
            const Function& function = file.functions[i];
            function.definition.run(machine);
            for (std::size_t at = 0; at < function.results.size(); ++at)
                ASSERT_EQ(out[(functionCount * thread + i) * maxResults + at],
                          static_cast<float>(machine.read(function.results[at]).value))
                    << function.results[at].site << " in thread " << thread << " under "
                    << ::testing::PrintToString(plan.choices) << "\n"
                    << trial.run(plan.choices).patch;
        }
    }
}

class GeneratedKernels : public ::testing::TestWithParam<int> {};

TEST_P(GeneratedKernels, MeanWhatThePlanSays) {
    Dice dice(100 * GTEST_FLAG_GET(random_seed) + GetParam());
    const File file = generateFile(dice);
    SCOPED_TRACE(file.text);
    Trial trial(file.text, "k", "'--fmad=false'");
    trial.write("library.cuh", library);
    ASSERT_NO_FATAL_FAILURE(expectSameResults(file, {}, trial));
    for (int i = 0; i < plansPerFile; ++i) {
        RandomPlan plan;
        for (const Function& function : file.functions) {
            plan.chooseFormats(function, dice);
            plan.chooseLoops(function, file.text, dice);
        }
        ASSERT_NO_FATAL_FAILURE(expectSameResults(file, plan, trial));
    }
    for (const char* format : {"f32", "f16", "bf16"}) {
        RandomPlan plan;
        plan.chooseNarrow(file, format);
        for (const Function& function : file.functions)
            plan.chooseLoops(function, file.text, dice);
        ASSERT_NO_FATAL_FAILURE(expectSameResults(file, plan, trial));
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, GeneratedKernels, ::testing::Range(0, 3));

} // namespace
} // namespace leeway::testing::generated
