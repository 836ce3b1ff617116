// Buffers of structs and textures, from a real source to their outputs.

#include "tests/job/jobs.h"
#include "tests/trial.h"

#include <cmath>

namespace leeway::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Key;

constexpr const char* structsSource = R"(
namespace sim {
struct Tagged { char tag; };
typedef struct { short id; double weight; } Link;
struct body : Tagged { float4 pos; Link links[2]; bool alive; int grid[2][2]; body* next; };
using Body = body;
}
typedef struct { unsigned char shift; float scale; } Settings;
__constant__ Settings settings;
struct Inputs { int pad; cudaTextureObject_t table; const sim::Body* bodies; };

__global__ void step(sim::Body* out, Inputs in, float extra) {
    sim::Body b = in.bodies[threadIdx.x];
    float moved = b.pos.x * settings.scale + tex1Dfetch<float>(in.table, b.links[1].id) / 3 + extra;
    b.pos.w = moved;
    b.tag += settings.shift + b.grid[1][0];
    b.alive = b.next == nullptr && b.links[0].weight == 0.5;
    out[threadIdx.x] = b;
})";

constexpr const char* workload = R"(format = 1
source = "k.cu"
params.n = 3
timing.n = 64
buffers.table = {type = "f32", shape = [8], expr = "10 * i + 1"}
buffers.settings = {type = "struct Settings", file = "settings.bin", symbol = "settings"}
buffers.a = {type = "struct sim::body", shape = ["n"], output = true, fields.grid = {output = false}}
buffers.c = {type = "struct Body", shape = ["n"]}
steps = [
  {read = {name = "id", buffer = "b", field = "links.id", at = [2, 1]}},
  {copy = {from = "b", to = "c"}},
  {fill = {buffer = "b", value = 0}},
  {kernel = "step", grid = 1, block = "n - 1", args = [
    "b", {table = {"$texture" = "table"}, bodies = {"$buffer" = "c", offset = 1}}, "100 * id"]},
  {swap = ["a", "b"]},
]

[buffers.b]
type = "struct Body"
shape = ["n"]

[buffers.b.fields]
tag = {values = [1, 2, 3]}
pos.x = {expr = "i + 1"}
links.id = {expr = "i % 6"}
links.weight = {fill = 0.5}
grid = {expr = "10 * i1 + i2"}
)";

TEST(StructBuffers, AreLaidOutByClangAndScoredFieldByField) {
    Trial trial(structsSource);
    trial.write("k.toml", workload);
    trial.write("settings.bin", std::string("\x04\xff\xff\xff\x00\x00\x00\x40", 8));
    const Variant baseline = trial.run({});
    const auto values = [&](const std::string& name) { return valuesOf(baseline.outputs.at(name)); };
    EXPECT_THAT(values("a.tag"), ElementsAre(2 + 4 + 10, 3 + 4 + 10, 0));
    EXPECT_THAT(values("a.pos"), ElementsAre(2, 0, 0, 4 + 31.F / 3 + 500, 3, 0, 0, 6 + 51.F / 3 + 500, 0, 0, 0, 0));
    EXPECT_THAT(values("a.links.id"), ElementsAre(2, 3, 4, 5, 0, 0));
    EXPECT_THAT(values("a.alive"), ElementsAre(1, 1, 0));
    EXPECT_EQ(baseline.outputs.at("a.links.weight").type, ScalarType::F64);
    EXPECT_THAT(baseline.outputs.at("a.grid").shape, ElementsAre(3, 2, 2));

    const Figures figures = trial.run({"precision:moved:to=f16"}).figures;
    EXPECT_THAT(figures.outputs,
                ElementsAre(Key("a.alive"), Key("a.links.id"), Key("a.links.weight"), Key("a.pos"), Key("a.tag")));
    const double first = values("a.pos")[3];
    EXPECT_NEAR(figures.error.value(), std::abs(toF16(first) - first) / std::sqrt(4 + 9 + first * first + 523 * 523),
                1e-9);
    EXPECT_EQ(figures.outputs.at("a.tag").error, 0);
}

} // namespace
} // namespace leeway::testing
