#include "core/explore/stray_costs.h"
#include "tests/trial.h"

#include <cmath>
#include <numbers>

namespace leeway::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;
using ::testing::StartsWith;

std::map<std::string, std::string> straysOf(const Inventory& inventory, std::string Site::* field) {
    std::map<std::string, std::string> strays;
    for (const auto& [site, offers] : inventory.sites)
        if (site.kind == SiteKind::Literal)
            strays[site.id] = site.*field;
    return strays;
}

TEST(StrayDoubles, AreListedWithTheirCostAndFixedOneOrAll) {
    Trial trial(R"(#include <cmath>
#define DAMPED(v) (0.9 * (v))
__global__ void k(const float* in, float* out, int n) {
    const float x = in[threadIdx.x];
    out += 16 * threadIdx.x;
    out[0] = x * 0.1 + 0.7;
    out[1] = x * M_PI;
    out[2] = DAMPED(x);
    out[3] = pow(x, 3);
    out[4] = 1.0 / n;
    out[5] += 0.3;
    out[6] = x > 5.1 ? 1 : 2;
    out[7] = x * 0.5;
    out[8] = x > 2.0 ? 0.1 : 0.2f;
    out[9] = x * (float)(0.1 * 3);
    if (sizeof x == 8) out[10] = x * 0.1;
})",
                "k", "'--fmad=false'");
    const Inventory& inventory = trial.explorer().inventory();
    EXPECT_THAT(straysOf(inventory, &Site::label),
                ElementsAre(Pair("literal@10", "1.0"), Pair("literal@11", "0.3"), Pair("literal@12", "5.1"),
                            Pair("literal@6", "0.1, 0.7"), Pair("literal@7", "M_PI"), Pair("literal@8", "DAMPED"),
                            Pair("literal@9", "pow()")));
    // A multiplication and an addition, and a conversion each way.
    EXPECT_EQ(straysOf(inventory, &Site::type).at("literal@6"), "2 fp64, 2 cvt");
    EXPECT_THAT(straysOf(inventoryWithStrayTimes(trial.explorer(), {}), &Site::type).at("literal@9"),
                ::testing::ContainsRegex(": [0-9]+ % of the time"));
    const std::string all = "precision:literal@6,literal@7,literal@8,literal@9,literal@10,literal@11,literal@12:to=f32";
    EXPECT_THAT(trial.run({}).remarks,
                Contains(::testing::AllOf(HasSubstr("of the modelled time: pow() at literal@9 ("), HasSubstr(all))));

    const Variant one = trial.run({"precision:literal@6:to=f32"});
    EXPECT_THAT(one.patch, HasSubstr("\n+    out[0] = x * 0.1f + 0.7f;\n "));
    EXPECT_THAT(one.patch, Not(HasSubstr("leeway")));
    EXPECT_THAT(trial.run({all}).ptx.text(), Not(HasSubstr(".f64")));
    const std::vector<float> out = trial.outputOf({all});
    EXPECT_EQ(trial.outputOf({"precision:k:to=f32:math=narrow"}), out);
    for (int t = 0; t < Trial::threads; ++t) {
        const float x = Trial::input(t);
        EXPECT_THAT(std::span(out).subspan(16 * t, 7),
                    ElementsAre(x * 0.1F + 0.7F, x * std::numbers::pi_v<float>, 0.9F * x, ::testing::FloatEq(x * x * x),
                                0.1F, 0.3F, x > 5.1F ? 1 : 2));
    }
    EXPECT_THAT(trial.refusalOf({"precision:literal@6"}), HasSubstr("add to=f32 to make it a float"));
}

TEST(StrayDoubles, AreNotThoseOfCodeThatAsksForDoubles) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    double sum = in[0] * 0.1;
    out[0] = sum * 0.3;
    out[1] = (double)in[1] * 0.1;
    sum += in[2] * 0.7;
    out[2] = sum;
})");
    EXPECT_THAT(trial.siteIds(), Not(Contains(StartsWith("literal"))));
}

} // namespace
} // namespace leeway::testing
