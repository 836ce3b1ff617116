#include "core/explore/races/race_check.h"
#include "core/plugin/outside_technique.h"
#include "tests/trial.h"

#include <cmath>

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

class Scripted : public plugin::Technique {
public:
    [[nodiscard]] std::string name() const override { return "scripted"; }
    [[nodiscard]] std::string summary() const override { return "Does what a test says."; }
    [[nodiscard]] std::vector<plugin::Option> options() const override { return keys; }
    [[nodiscard]] bool dealsWith(plugin::Site::Kind) const override { return true; }
    [[nodiscard]] std::variant<plugin::Offer, plugin::Declined> offer(const plugin::Site&) const override {
        return plugin::Offer{};
    }
    [[nodiscard]] std::variant<plugin::Change, plugin::Declined> rewrite(const plugin::Site& site,
                                                                         const plugin::Settings&) const override {
        return script(site);
    }

    std::vector<plugin::Option> keys;
    std::function<plugin::Change(const plugin::Site&)> script;
};

class OutsideRewrites : public ::testing::Test {
protected:
    Explorer open() {
        Environment environment = emulatorEnvironment();
        environment.techniques.push_back(must(adoptTechnique(scripted, "")));
        return must(Explorer::open(trial.workload(), {}, environment));
    }

    std::shared_ptr<Scripted> scripted = std::make_shared<Scripted>();
    Trial trial{R"(#define TWICE(x) (sqrtf(x) * 2)
template <typename T> __device__ T root(T x) { return sqrt(x); }
__global__ void k(const float* in, float* out, int n) {
    float sum = 0;
    for (int i = 0; i < n; ++i) {
        sum += in[i];
    }
    __syncthreads();
    out[0] = sum;
    out[1] = root(in[1]) + root(double(in[1]));
    out[2] = TWICE(in[2]);
})"};
};

TEST_F(OutsideRewrites, EachKindAppliesOnceAndCombinesWithLeewaysOwn) {
    scripted->script = [](const plugin::Site& site) {
        plugin::Change change;
        for (const plugin::Node* node : site.nodes) {
            if (site.kind == plugin::Site::Kind::Loop)
                change.rewrites = {plugin::BeginBlock{node->children[3], "if (i % 2) continue;"},
                                   plugin::SurroundStatement{node, "sum = 100;", "sum *= 2;"}};
            else if (site.kind == plugin::Site::Kind::Call)
                change.rewrites.insert(change.rewrites.end(),
                                       {plugin::RenameCall{node, "floor"}, plugin::WrapExpression{node, "(", " + 1)"}});
            else if (site.kind == plugin::Site::Kind::Variable && node->access == plugin::Node::Access::Read)
                change.rewrites.emplace_back(plugin::WrapExpression{node, "-float(", ")"});
        }
        return change;
    };
    const Plan plan = must(parsePlan(Command{"scripted:loop@5,call@2,sum,sync@8", "precision:sum:to=f16"}));
    const Variant variant = must(open().evaluate(plan));
    // The barrier's choice is checked for races, but is not taken to have dropped it.
    EXPECT_FALSE(variant.figures.races->schedules.empty());
    EXPECT_TRUE(variant.figures.races->barriers.empty());
    const Array& out = variant.outputs.at("out");
    float sum = 100;
    for (int i = 0; i < 10; i += 2)
        sum = toF16(sum + Trial::input(i));
    EXPECT_EQ(out.at(0), -2 * sum);
    EXPECT_EQ(out.at(1), 2 * (std::floor(Trial::input(1)) + 1));
}

TEST_F(OutsideRewrites, APluginsMistakeCostsOnlyItsChoice) {
    const Explorer explorer = open();
    const auto refusalOf = [&](const std::string& site, decltype(Scripted::script) script) {
        scripted->script = std::move(script);
        return errorOf(explorer.resolve({{"scripted", {site}}}));
    };
    const auto wrap = [](const plugin::Site& site) { return plugin::Change{{plugin::WrapExpression{site.nodes[0]}}}; };
    EXPECT_THAT(refusalOf("call@11", wrap), HasSubstr("k.cu:11: scripted declines 'call@11': a macro spells"));
    EXPECT_THAT(refusalOf("loop@5", wrap), HasSubstr("wraps a statement"));
    EXPECT_THAT(refusalOf("k", [](const auto&) { return plugin::Change{{plugin::BeginBlock{}}}; }),
                HasSubstr("not in the source"));
    EXPECT_THAT(refusalOf("k", [](const auto&) { return plugin::Change{.headers = {{"../a.cuh", ""}}}; }),
                HasSubstr("cannot be named '../a.cuh'"));
    EXPECT_THAT(refusalOf("k", [](const auto&) -> plugin::Change { throw std::runtime_error("oops"); }),
                HasSubstr("the plugin failed: oops"));
    EXPECT_EQ(refusalOf("call@2", wrap), "(no error)");
}

TEST_F(OutsideRewrites, AHeaderDoesNotReplaceOneOfTheUsers) {
    trial.write("common.cuh", "constexpr int mine = 1;\n");
    trial.write("k.cu", "#include \"common.cuh\"\n" + trial.read("k.cu"));
    scripted->script = [](const auto&) { return plugin::Change{.headers = {{"common.cuh", "// Another.\n"}}}; };
    EXPECT_THAT(errorOf(open().resolve({{"scripted", {"k"}}})), HasSubstr("would replace common.cuh"));
}

TEST_F(OutsideRewrites, OptionsMustMakeSense) {
    const auto refusalOf = [&](std::vector<plugin::Option> keys) {
        scripted->keys = std::move(keys);
        return errorOf(adoptTechnique(scripted, ""));
    };
    const plugin::Option::RealNumber real;
    EXPECT_THAT(refusalOf({{"a", "", real, "nan"}}), HasSubstr("'nan' is not a number"));
    EXPECT_THAT(refusalOf({{"a", "", plugin::Option::WholeNumber{1, 4}, "5"}}), HasSubstr("from 1 to 4"));
    EXPECT_THAT(refusalOf({{"a", "", plugin::Option::Word{{"x:y"}}, "x:y"}}), HasSubstr("cannot spell"));
    EXPECT_THAT(refusalOf({{"a", "", real, "1"}, {"a", "", real, "1"}}), HasSubstr("twice"));
}

} // namespace
} // namespace leeway::testing
