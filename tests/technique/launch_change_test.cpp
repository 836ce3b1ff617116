#include "core/explore/figures_json.h"
#include "tests/technique/scripted.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace leeway::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Result<Variant> runScripted(const Trial& trial, const Scripted::Script& script, std::vector<std::string> others = {}) {
    others.emplace_back("scripted:k");
    return openScripted(trial, script).evaluate(must(parsePlan(others)));
}

std::vector<double> valuesOf(const Array& array, std::uint64_t count) {
    std::vector<double> values(count);
    for (std::uint64_t i = 0; i < count; ++i)
        values[i] = array.at(i);
    return values;
}

constexpr const char* shapeWriter = R"(
__global__ void k(const float* in, float* out, int n) {
    float scale = 1;
    for (int i = 0; i < 1; ++i) out[3] = scale;
    out[0] = gridDim.x; out[1] = gridDim.y; out[2] = blockDim.x;
})";

TEST(LaunchChange, GivesAKernelAnotherGridAndBlock) {
    const Variant variant = must(runScripted(Trial(shapeWriter), [](const Facts&, FunctionId kernel) {
        ShapeChange shape{kernel};
        shape.grid[0] = ceilDiv(Extent::parameter(2), 4);
        shape.grid[1] = max(Extent::block(0) / 5, Extent::grid(0));
        shape.block[0] = Extent::block(0) * 2;
        return std::vector<Rewrite>{LaunchChange{.shapes = {shape}}};
    }));
    EXPECT_THAT(valuesOf(variant.outputs.at("out"), 3), ElementsAre(3, 6, 64));
    EXPECT_EQ(variant.figures.kernels.front().blockThreads, 64);
    EXPECT_FALSE(variant.figures.conversion);
}

TEST(LaunchChange, AReplacedBodyKeepsOnlyTheChoicesThatItQuotes) {
    const Trial trial(shapeWriter);
    const auto replace = [](const Facts&, FunctionId kernel) {
        return std::vector<Rewrite>{ReplaceBody{kernel, "{ out[0] = 7; }"}, WrapBody{kernel, "", "out[1] = 8;"}};
    };
    EXPECT_THAT(valuesOf(must(runScripted(trial, replace)).outputs.at("out"), 3), ElementsAre(7, 8, 0));
    EXPECT_THAT(errorOf(runScripted(trial, replace, {"precision:scale"})),
                HasSubstr("the first replaces the body of 'k', which the second changes"));

    const auto quote = [](const Facts& facts, FunctionId kernel) {
        return std::vector<Rewrite>{ReplaceBody{kernel, Code("{") + facts.source.functions[kernel].kernel->body + "}"}};
    };
    EXPECT_THAT(must(runScripted(trial, quote, {"precision:scale"})).patch, HasSubstr("<float> scale"));
}

constexpr const char* stepsWorkload = R"(format = 1
source = "k.cu"
[buffers]
a = {type = "f32", shape = [2], values = [1.07, -300], output = true}
b = {type = "f32", shape = [2], output = true}
seen = {type = "f32", shape = [6], fill = 0.3, output = true}
[[steps]]
repeat = 2
index = "t"
steps = [{read = {name = "v", buffer = "a", at = 0}},
         {kernel = "k", grid = [1], block = [1], args = [{"$buffer" = "seen", offset = "2 * t"}, "v"]},
         {read = {name = "v", buffer = "seen", at = 5}},
         {kernel = "k", grid = [1], block = [1], args = [{"$buffer" = "seen", offset = "2 * t + 1"}, "v"]},
         {fill = {buffer = "b", value = "-21 - t * 1000"}},
         {swap = ["a", "b"]}]
)";

TEST(LaunchChange, StepsSpeakInDeclaredValuesWhateverIsStored) {
    const Trial trial("__global__ void k(float* to, float value) { *to = value; }");
    trial.write("k.toml", stepsWorkload);
    const auto storedAs = [&](const StoredFormat& format) {
        return must(runScripted(trial, [&](const Facts&, FunctionId) {
            return std::vector<Rewrite>{LaunchChange{.buffers = {{{"a", "b"}, format}}}};
        }));
    };
    // With three bits of fraction, 1.07 is 1.125, 21 is a tie between 20 and 22, and 448 is the most.
    const Variant small = storedAs({StoredType::E4M3});
    EXPECT_THAT(valuesOf(small.outputs.at("seen"), 4), ElementsAre(1.125, 0.3F, -20, 0.3F));
    EXPECT_THAT(valuesOf(small.outputs.at("a"), 2), ElementsAre(-448, -448));
    EXPECT_EQ(small.outputs.at("a").type, ScalarType::F32);

    const Variant scaled = storedAs({StoredType::I8, Scale{.units = 1, .exponent = -1, .zero = -100}});
    EXPECT_THAT(valuesOf(scaled.outputs.at("seen"), 4), ElementsAre(1, 0.3F, -21, 0.3F));
    EXPECT_THAT(valuesOf(scaled.outputs.at("a"), 2), ElementsAre(-114, -114));

    // Two elements of 4 and 8 bytes: a goes in, and both come out.
    const Variant wide = storedAs({StoredType::F64});
    EXPECT_EQ(wide.figures.error, 0);
    EXPECT_EQ(figuresFromJson(toJson(wide.figures)).conversion.value().bytes, 3 * 2 * 12);
}

TEST(LaunchChange, RangesHoldWhatTheBaselineWritesAndLaterOverwrites) {
    const Trial trial("__global__ void k(float* to, float value) { *to = value; }");
    trial.write("k.toml", R"(format = 1
source = "k.cu"
buffers.a = {type = "f32", shape = [2], values = [-2, 3], output = true}
steps = [{repeat = 5, index = "t", steps = [{kernel = "k", grid = [1], block = [1], args = ["a", "t * (4 - t) + 1"]}]}]
)");
    ValueRange range;
    must(runScripted(trial, [&](const Facts& facts, FunctionId) {
        range = facts.ranges ? facts.ranges->at("a") : range;
        return std::vector<Rewrite>{};
    }));
    EXPECT_EQ(range.least, -2);
    EXPECT_EQ(range.most, 5);
}

} // namespace
} // namespace leeway::testing
