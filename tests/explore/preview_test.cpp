// A variant in two stages: its outputs and error first, and then the rest.

#include "core/explore/preview.h"

#include "core/explore/figures_json.h"
#include "tests/trial.h"

#include <nlohmann/json.hpp>

namespace leeway::testing {
namespace {

using ::testing::Contains;
using ::testing::Not;

constexpr const char* source = R"(__global__ void k(const float* in, float* out, int n) {
    __shared__ float tile[32];
    const int t = threadIdx.x;
    const float a = in[t];
    const float b = in[t + 32];
    tile[t] = a;
    __syncthreads();
    for (int i = 0; i < n; i++)
        out[32 * i + t] = a + b * i + tile[31 - t];
})";

/// What a caller of the two stages hears.
struct Staged {
    std::vector<Preview> previews;
    std::vector<std::string> before; ///< The stages of the progress up to the preview.
    std::vector<std::string> after;
    Variant variant;

    Staged(Explorer& explorer, const std::vector<std::string>& choices) {
        const Control control{
            .onProgress = [&](const Progress& step) { (previews.empty() ? before : after).push_back(step.stage); }};
        variant = must(explorer.evaluate(must(parsePlan(choices)), control,
                                         [&](const Preview& preview) { previews.push_back(preview); }));
    }
};

nlohmann::ordered_json withoutWallTimes(Figures figures) {
    figures.compileWallMs = figures.executeWallMs = 0;
    return toJson(figures);
}

class PreviewTest : public ::testing::Test {
protected:
    PreviewTest() { m_trial.run({}); }

    Trial m_trial{source};
};

TEST_F(PreviewTest, TheOutputsAndTheErrorComeBeforeTheModelAndTheKernelRunsOnce) {
    const Staged staged(m_trial.explorer(), {"precision:a"});
    ASSERT_EQ(staged.previews.size(), 1);
    const Variant& early = staged.previews.front().variant;
    EXPECT_EQ(early.outputs.at("out").at(0), toF16(Trial::input(0)) + toF16(Trial::input(31)));
    EXPECT_GT(early.figures.error, 0);
    EXPECT_EQ(early.figures.error, staged.variant.figures.error);
    EXPECT_FALSE(staged.previews.front().awaitsSchedules);
    EXPECT_THAT(staged.before, Contains("running"));
    EXPECT_THAT(staged.before, Not(Contains("modelling")));
    EXPECT_THAT(staged.after, Not(Contains(::testing::AnyOf("running", "comparing"))));
}

TEST_F(PreviewTest, TheVariantIsTheOneThatASingleStageGives) {
    Explorer other = must(m_trial.open());
    for (const std::string choice : {"precision:a", "merge:a,b", "elide-sync:sync@7"}) {
        const Staged staged(m_trial.explorer(), {choice});
        const Variant whole = must(other.evaluate(staged.variant.plan));
        EXPECT_EQ(withoutWallTimes(staged.variant.figures), withoutWallTimes(whole.figures)) << choice;
        EXPECT_EQ(staged.variant.patch, whole.patch) << choice;
        EXPECT_EQ(staged.variant.outputs, whole.outputs) << choice;
        EXPECT_EQ(staged.variant.remarks, whole.remarks) << choice;
    }
}

TEST_F(PreviewTest, OtherFormsAreCompiledAfterIt) {
    const Staged staged(m_trial.explorer(), {"merge:a,b"});
    ASSERT_EQ(staged.previews.size(), 1);
    EXPECT_EQ(std::ranges::count(staged.before, "compiling"), 1);
    EXPECT_THAT(staged.after, Contains("compiling"));
    EXPECT_EQ(staged.previews.front().variant.outputs, staged.variant.outputs);
}

TEST_F(PreviewTest, ItSaysWhenSchedulesAreStillToRun) {
    const Staged staged(m_trial.explorer(), {"elide-sync:sync@7"});
    ASSERT_EQ(staged.previews.size(), 1);
    EXPECT_TRUE(staged.previews.front().awaitsSchedules);
    EXPECT_THAT(staged.before, Not(Contains("checking for races")));
}

TEST_F(PreviewTest, APlanThatWasStoppedAfterItRunsAgainAndOneThatEndedIsRemembered) {
    std::stop_source stop;
    const Result<Variant> stopped =
        m_trial.explorer().evaluate(must(parsePlan(std::vector<std::string>{"precision:a"})), {stop.get_token()},
                                    [&](const Preview&) { stop.request_stop(); });
    ASSERT_FALSE(stopped);
    EXPECT_EQ(stopped.error().kind, ErrorKind::Cancelled);
    const Staged again(m_trial.explorer(), {"precision:a"});
    EXPECT_EQ(again.previews.size(), 1);
    EXPECT_NE(again.variant.performance, nullptr);
    EXPECT_TRUE(Staged(m_trial.explorer(), {"precision:a"}).previews.empty());
}

} // namespace
} // namespace leeway::testing
