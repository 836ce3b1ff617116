#include "core/source/indices.h"
#include "tests/source/opened.h"

namespace leeway::testing {
namespace {

using Kind = Syntax::Kind;
using Access = Syntax::Access;
using ::testing::ElementsAre;

constexpr const char* source = R"(#include <cuda_fp16.h>
#define SQUARE(x) ((x) * (x))
#define THIRD (1.0 / 3)
struct Shape { int pitch; };
__constant__ Shape shape;
__device__ int at(int x, int y, int w) { const int row = y * w; return row + x; }
__device__ int loaded(const float* p) { return (int)*p; }
template <typename T> __device__ T twice(T v) { return v + v; }

__device__ void indexed(float* p, int n) {
    __shared__ float tile[4][34];
    int i;
    i = blockIdx.x * blockDim.x + threadIdx.x;
    p[i] = 0;
    p[at(i, 2, n) - i] = 0;
    tile[threadIdx.y + 1][threadIdx.x] = 0;
    for (int j = 0; j < n; j += 2) {
        float* row = p + (size_t)j * n;
        *(row + (1 << 2)) = 0;
    }
    p += n;
    float& cell = p[min(n - 1, 5)];
    cell = 0;
    int stale = n;
    n++;
    p[stale - n] = 0;
    if (p[0] > 0) stale = 1;
    p[stale] = 0;
    p[loaded(p) - loaded(p + 1)] = 0;
    p[shape.pitch] = 0;
    int late = 0;
    while (p[1] > 0) { p[late] = 0; late = 1; }
}

__global__ void k(const float* in, float* out, int n) {
    float a = (in[0] + 1) / 2.5;
    a *= THIRD;
    if (n > 3) a = SQUARE(a + 1); else out[1] = std::sqrt(a);
    __half h = a;
    h += h * h;
    float4 v;
    v = make_float4(h, twice(a), twice(2.0), 0);
    sincosf(a, &v.x, &a);
    auto scale = [&, by = 2](auto x) { return x * by * a; };
    float pair[2] = {a};
    for (float x : pair) out[0] += scale(x);
    switch (n) { case 1: break; default: indexed(out, n); }
}
)";

const SourceModel& model() {
    static const SourceModel parsed = Opened(Trial(source)).builder.source();
    return parsed;
}

const Syntax& tree() {
    return *model().syntax;
}

const Syntax::Node& spelled(std::string_view text, Kind kind) {
    for (const Syntax::Node& node : tree().nodes)
        if (node.kind == kind && node.span && model().textOf(*node.span) == text)
            return node;
    throw std::runtime_error("no node reads " + std::string(text));
}

// One test, since each would parse the source anew.
TEST(Syntax, DescribesExpressionsAndIndices) {
    const Syntax::Node& division = spelled("(in[0] + 1) / 2.5", Kind::Binary);
    EXPECT_TRUE(division.type.is(ScalarType::F64));
    EXPECT_TRUE(tree()[*division.parent].isImplicit);
    EXPECT_EQ(tree()[division.children[1]].number, 2.5);
    EXPECT_EQ(model().textOf(*tree()[division.children[0]].outer), "(in[0] + 1)");
    EXPECT_EQ(spelled("in[0]", Kind::Subscript).access, Access::Read);

    EXPECT_EQ(spelled("a *= THIRD", Kind::Assign).computedIn, ScalarType::F64);
    const Syntax::Node& third = spelled("THIRD", Kind::Binary);
    EXPECT_EQ(third.spelling, Syntax::Spelling::Macro);
    EXPECT_FALSE(tree()[third.children[0]].span);
    EXPECT_EQ(spelled("a + 1", Kind::Binary).spelling, Syntax::Spelling::Argument);

    const Syntax::Node& root = spelled("std::sqrt(a)", Kind::Call);
    EXPECT_TRUE(root.isLibrary);
    EXPECT_EQ(root.text, "sqrt");
    EXPECT_EQ(model().textOf(*root.token), "std::sqrt");
    EXPECT_TRUE(model().textOf(*tree()[*tree()[*root.parent].parent].outer).ends_with("sqrt(a);"));

    EXPECT_TRUE(spelled("h * h", Kind::Binary).type.is(ScalarType::F16));
    EXPECT_EQ(tree()[spelled("h += h * h", Kind::Assign).children[0]].access, Access::Update);
    EXPECT_EQ(spelled("v", Kind::Declare).type.lanes, 4U);
    EXPECT_EQ(spelled("v.x", Kind::Member).access, Access::Escape);

    const Syntax::Instance& narrow = tree().instances[*spelled("twice(a)", Kind::Call).callee];
    const Syntax::Instance& wide = tree().instances[*spelled("twice(2.0)", Kind::Call).callee];
    EXPECT_EQ(narrow.function, wide.function);
    EXPECT_TRUE(narrow.result.is(ScalarType::F32) && wide.result.is(ScalarType::F64));
    EXPECT_TRUE(tree().names[tree().instances[tree().kernels[0]].parameters[0]].pointer);

    std::vector<std::string> written;
    for (const NodeId id : tree().within(tree().instances[*spelled("indexed(out, n)", Kind::Call).callee].body))
        if (tree()[id].access == Access::Write && tree()[id].type.isFloat()) {
            const Element element = elementAt(tree(), id).value();
            written.push_back(tree().names[element.base].text + ": " + toText(element.index, tree()));
        }
    EXPECT_THAT(written, ElementsAre("p: blockDim.x*blockIdx.x + threadIdx.x", "p: 2*n",
                                     "tile: threadIdx.x + 34*threadIdx.y + 34", "p: n*j + 4", "p: n + min(n - 1, 5)",
                                     "p: n - 1", "p: n + ?", "p: n + ? - ?", "p: n + shape.pitch", "p: n + ?"));
}

TEST(Polynomial, HasASlopeOnlyWhereItIsLinear) {
    const Atom x = Atom::builtIn("threadIdx.x");
    const Polynomial width = Atom::builtIn("blockDim.x");
    EXPECT_EQ((width * x + 3).slope(x), width);
    EXPECT_EQ(width.slope(x), Polynomial(0));
    EXPECT_FALSE((Polynomial(x) * x).slope(x));
    EXPECT_FALSE(Polynomial(Atom{.kind = Atom::Kind::Operation, .text = "/", .operands = {x, 2}}).slope(x));
    EXPECT_EQ(((width + x) * (width - x)).with(x, width), Polynomial(0));
}

} // namespace
} // namespace leeway::testing
