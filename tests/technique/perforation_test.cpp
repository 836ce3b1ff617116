#include "core/technique/perforation/pattern_code.h"
#include "tests/perforated.h"
#include "tests/trial.h"

#include <fmt/format.h>

namespace leeway {
namespace {

using ::testing::HasSubstr;
using testing::must;
using testing::Perforated;
using testing::Trial;

Result<Perforation> parsed(const std::string& settings, const Shape& shape) {
    return perforationOf(must(parseChoice("t:b:" + settings)).options, shape);
}

std::string refusalOf(const std::string& settings, const Shape& shape = {20, 30}) {
    return testing::errorOf(
        parsed(settings, shape).and_then([&](const auto& one) { return checkCoverage(one, shape); }));
}

TEST(Perforation, RefusesWhatIsNoPatternForTheShape) {
    EXPECT_THAT(refusalOf("axes=(1,1)"), HasSubstr("two different ones"));
    EXPECT_THAT(refusalOf("axes=(1,2)"), HasSubstr("'axes' names axis 2, but the buffer has the shape [20, 30]"));
    EXPECT_THAT(refusalOf("keep=i0"), HasSubstr("'keep' goes only with scheme=custom"));
    EXPECT_THAT(refusalOf("scheme=custom"), HasSubstr("needs 'keep'"));
    EXPECT_THAT(refusalOf("scheme=custom:keep=i2 > 0"), HasSubstr("'keep' names axis 2"));
    EXPECT_THAT(refusalOf("scheme=custom:keep=i0; exit(1)"), HasSubstr("expected an operator"));
    EXPECT_THAT(refusalOf("scheme=custom:keep=sin(i0) > 0"), HasSubstr("could disagree"));
    EXPECT_THAT(refusalOf("scheme=custom:keep=i0 < 0"), HasSubstr("keeps no element"));
    EXPECT_THAT(refusalOf("scheme=custom:keep=i0 == 3 && i1 % 9 == 0"), HasSubstr("within 8 elements of [12, 0]"));
    EXPECT_EQ(refusalOf("scheme=custom:keep='i0 == 8 || i0 == 19':axes=[0, 1]"), "(no error)");
    EXPECT_EQ(refusalOf("scheme=custom:keep=i0 == 3:fill=none"), "(no error)");
}

/// One kernel works out all the cases, each into its own part of `out`.
TEST(Perforation, TheHeaderAndTheMaskAgreeWithTheDefinitions) {
    using Index = Perforated::Index;
    std::vector<std::pair<std::string, Perforated>> patterns;
    for (const std::string scheme : {"rows", "columns", "checkerboard", "skip"})
        for (const long k : {2, 5})
            patterns.push_back({fmt::format("scheme={}:k={}", scheme, k), {{8, 11}, scheme, k}});
    patterns.push_back({"scheme=checkerboard:k=9", {{3, 4}, "checkerboard", 9}});
    patterns.push_back({"scheme=columns", {{88}, "columns"}});
    const auto custom = [&](const std::string& text, const std::function<bool(const Index&)>& keep) {
        patterns.push_back({"scheme=custom:keep=" + text, {.shape = {8, 11}, .scheme = "custom", .keep = keep}});
    };
    custom("(i0 + 2 * i1) % 5 != 0", [](const Index& i) { return (i[0] + 2 * i[1]) % 5 != 0; });
    custom("floor((i0 - 3) / 2) % 2 == 0 && i1 / 4 == ceil(i1 / 4)",
           [](const Index& i) { return (i[0] + 1) / 2 % 2 == 0 && i[1] % 4 == 0; });
    custom("(abs(i0 - 4)^2 + min(i1, 20 - i1)^2 < 2.5 ? 1 : -i1 == -10 && !i0)",
           [](const Index& i) { return (std::abs(i[0] - 4) < 2 && i[1] < 2) || (i[1] == 10 && i[0] == 0); });

    constexpr int part = 88;
    const std::array<std::string, 4> fills{"nearest", "linear", "stencil", "none"};
    std::string body;
    std::vector<double> expected;
    for (auto& [settings, reference] : patterns) {
        const Shape shape(reference.shape.begin(), reference.shape.end());
        const std::array extents{std::to_string(shape[0]), std::to_string(shape.size() > 1 ? shape[1] : 1)};
        const Perforation perforation = must(parsed(settings, shape));
        std::vector<double> exact;
        for (std::uint64_t i = 0; i < elementCount(shape); ++i) {
            exact.push_back(Trial::input(static_cast<int>(i)));
            EXPECT_EQ(isKept(perforation, shape, i), reference.keeps(static_cast<long>(i))) << settings << " at " << i;
        }
        body += fmt::format("all({}, in, out + {});\n", patternCode(perforation, extents, {}), expected.size());
        for (const std::string& fill : fills) {
            reference.fill = fill;
            std::vector<double> filled = reference.of(exact);
            filled.resize(part);
            expected.insert(expected.end(), filled.begin(), filled.end());
        }
    }
    Trial trial(std::string(perforationHeader().text) + R"(
template <class Pattern> __device__ __noinline__ void all(Pattern pattern, const float* in, float* out) {
    using namespace leeway::perforated;
    const auto load = [&](int y, int x) { return pattern.holds(y, x) && pattern.keeps(y, x) ? in[y * pattern.width + x] : 1e9f; };
#pragma unroll 1
    for (int i = threadIdx.x; i < pattern.height * pattern.width; i += 32) {
        const int y = i / pattern.width, x = i % pattern.width;
        out[i] = element<nearest>(pattern, y, x, load);
        out[i + 88] = element<linear>(pattern, y, x, load);
        out[i + 176] = element<stencil>(pattern, y, x, load);
        out[i + 264] = element<none>(pattern, y, x, load);
    }
}
__global__ void k(const float* in, float* out, int n) {)" +
                body + "}");
    std::string workload = trial.read("k.toml");
    workload.replace(workload.rfind("2048"), 4, std::to_string(expected.size()));
    trial.write("k.toml", workload);
    const std::vector<float> out = trial.outputOf({});
    for (std::size_t i = 0; i < expected.size(); ++i)
        ASSERT_NEAR(out[i], expected[i], 1e-5)
            << patterns[i / part / 4].first << ", " << fills.at(i / part % 4) << ", element " << i % part;
}

} // namespace
} // namespace leeway
