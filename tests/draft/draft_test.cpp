#include "core/draft/draft.h"

#include "core/workload/toml_node.h"
#include "core/workload/workload.h"
#include "tests/testing.h"

#include <bit>
#include <cmath>
#include <random>

namespace leeway::draft {
namespace {

using testing::must;

TEST(DraftText, HasEveryKindOfItem) {
    const Launch launch{
        .kernel = "ns::step<float, 2>",
        .grid = {"ceil(n / 32)", 2},
        .block = {32},
        .sharedBytes = 128,
        .arguments = {{Pointer{"a"}},
                      {Pointer{"b", "t", true}},
                      {Null{}},
                      {Value(0.1F), {}, {.guess = "a rate"}},
                      {TextureOf{"b"}},
                      {Members{{{Value(true), "on"}, {Members{{{Value(1)}, {Value(2)}}}, "at", {.guess = "any"}}}}}},
        .blockNote = {.guess = "a warp"}};
    const Draft draft{
        .heading = "Two\nlines",
        .source = "k.cu",
        .options = {"-Iinc"},
        .params = {{"n", 64, {.guess = "small"}}},
        .defines = {{"WIDTH", "n"}},
        .timing = {{"n", 4096}},
        .buffers = {{.name = "a", .shape = {"n", 2}, .initialiser = Uniform{0, 1.0}, .output = true},
                    {.name = "b", .initialiser = Values{{1, 2, 3, 4}, 2}, .symbol = "table"},
                    {.name = "c", .structName = "Body", .shape = {"n"}, .fields = {{"link.id", Computed{"i0"}}}}},
        .steps = {{Repeat{3, "t", {{Repeat{2, "", {{launch}}}}, {Swap{"a", "b"}, {.comment = "Next"}}}}},
                  {Copy{"a", "b"}},
                  {FillBuffer{"a", 0}},
                  {Read{"k", "a", {1, 0}}}}};
    const std::string text = toToml(draft);
    EXPECT_EQ(text, R"toml(# Two
# lines
format = 1
source = "k.cu"
options = ["-Iinc"]

[params]
n = 64 # guess: small

[defines]
WIDTH = "n"

[timing]
n = 4096

[buffers.a]
type = "f32"
shape = ["n", 2]
uniform = [0, 1.0]
output = true

[buffers.b]
type = "f32"
symbol = "table"
values = [
  1, 2,
  3, 4,
]

[buffers.c]
type = "struct Body"
shape = ["n"]

[buffers.c.fields]
link.id = {expr = "i0"}

[[steps]]
repeat = 3
index = "t"

  [[steps.steps]]
  repeat = 2

    [[steps.steps.steps]]
    kernel = "ns::step<float, 2>"
    grid = ["ceil(n / 32)", 2]
    block = [32] # guess: a warp
    shared_bytes = 128
    args = [
      "a",
      {"$buffer" = "b", offset = "t", reinterpret = true},
      "$null",
      0.1, # guess: a rate
      {"$texture" = "b", memory = "linear"},
      {on = true, at = [1, 2]}, # guess: at: any
    ]

  # Next
  [[steps.steps]]
  swap = ["a", "b"]

[[steps]]
copy = {from = "a", to = "b"}

[[steps]]
fill = {buffer = "a", value = 0}

[[steps]]
read = {name = "k", buffer = "a", at = [1, 0]}
)toml");
    EXPECT_EQ(must(parseWorkload(text, "w.toml")).buffers.size(), 3U);
}

TEST(DraftText, KeepsTextAsText) {
    for (const std::string text : {"a\"\nb = 1", "back\\slash\\", "x\r[y]\n#", "größe \u2028 \x7f", "'''", "a.b"}) {
        const TomlNode root = must(
            parseToml(toToml({.heading = text, .source = text, .params = {{text, text, {text, text}}}}), "w.toml"));
        ASSERT_EQ(root.children.size(), 3U);
        EXPECT_EQ(root.find("source")->text, text);
        ASSERT_EQ(root.find("params")->children.size(), 1U);
        EXPECT_EQ(root.find("params")->find(text)->text, text);
    }
    const std::string latin1 = "gr\xf6\xdf";
    EXPECT_EQ(must(parseToml(toToml({.heading = latin1, .source = latin1}), "w.toml")).find("source")->text,
              "gr\uFFFD\uFFFD");
}

TEST(DraftText, NumbersReadBackBitForBit) {
    std::mt19937_64 random(1);
    for (const ScalarType type :
         {ScalarType::F64, ScalarType::F32, ScalarType::F16, ScalarType::I8, ScalarType::I64, ScalarType::U64}) {
        // The shortest digits of the first f32 give its neighbour when read as a double. The others are -0.
        std::vector<std::uint64_t> patterns{std::bit_cast<std::uint32_t>(7.038531e-26F), 1ULL << 31, 1ULL << 63};
        while (patterns.size() < 500)
            patterns.push_back(random());
        Values list;
        std::string expected;
        for (const std::uint64_t& pattern : patterns) {
            const auto* bytes = reinterpret_cast<const std::byte*>(&pattern);
            if (std::isnan(loadScalar(type, bytes)))
                continue;
            list.values.push_back(Value::of(type, bytes));
            expected.append(reinterpret_cast<const char*>(bytes), sizeOf(type));
        }
        const std::string text = toToml({.source = "k.cu",
                                         .buffers = {{.name = "a", .type = type, .initialiser = list, .output = true}},
                                         .steps = {{Launch{"k", {1}, {1}}}}});
        const std::vector<JobBuffer> buffers = must(makeBuffers(must(parseWorkload(text, "w.toml")), Size::Quality));
        EXPECT_TRUE(buffers.front().initial->data.text() == expected) << nameOf(type);
    }
}

} // namespace
} // namespace leeway::draft
