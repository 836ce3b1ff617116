#include "core/explore/registers/find_holders.h"
#include "tests/search/project.h"

namespace leeway {
namespace {

using namespace leeway::testing;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string refusalOfSections(const std::string& sections) {
    return errorOf(parseWorkload(meanWorkload + sections, "k.toml"));
}

TEST(Tuning, RefusesBadSectionsWithTheirLines) {
    EXPECT_THAT(refusalOfSections("[tune]\nthread = [64]"), HasSubstr("k.toml:9: 'thread' is neither"));
    EXPECT_THAT(refusalOfSections("[tune]\nthread = [64]"), HasSubstr("did you mean 'threads'?"));
    EXPECT_THAT(refusalOfSections("[tune]\nrows = [64]"), HasSubstr("[timing] overrides it"));
    EXPECT_THAT(refusalOfSections("[tune]\nthreads = 64"), HasSubstr("takes a list"));
    EXPECT_THAT(refusalOfSections("[tune]\nthreads = [\"many\"]"), HasSubstr("takes a number, not 'many'"));
    EXPECT_THAT(refusalOfSections("[tune]\nrequire = \"thread > 1\""), HasSubstr("k.toml:9"));
    EXPECT_THAT(refusalOfSections("[[unseen]]\ninn = \"a.npy\""), HasSubstr("did you mean 'in'?"));
    EXPECT_THAT(refusalOfSections("[[unseen]]\nin = {type = \"f64\"}"), HasSubstr("k.toml:9"));
    EXPECT_THAT(refusalOfSections("[unseen]\nin = \"a.npy\""), HasSubstr("start each with [[unseen]]"));
}

TEST(Tuning, DrawsRandomDataAnewForEachSeed) {
    const Workload workload = must(parseWorkload(meanWorkload, "k.toml"));
    std::set<std::string> hashes{must(makeBuffers(workload, Size::Quality)).front().initial->data.hash()};
    for (const UnseenInput& input : must(unseenInputsOf(workload, 3)))
        hashes.insert(must(makeBuffers(input.workload, Size::Quality)).front().initial->data.hash());
    EXPECT_EQ(hashes.size(), 4);
}

TEST(Tuning, AVariantIsScoredAgainstTheUntunedBaselineAndItsPatchReproducesIt) {
    const Project project("#ifndef SCALE\n#define SCALE 1\n#endif\n" +
                              replacedIn(meanSource, "sum / terms", "SCALE * sum / terms"),
                          replacedIn(meanWorkload, "params", "options = [\"-DSCALE=4\"]\nparams") +
                              "[tune]\nthreads = [64, 128]\nSCALE = [4, 5]\nrequire = \"threads >= 64\"\n");
    Explorer explorer = project.open();
    const Plan plan = planIn({"tune:SCALE:value=5", "tune:threads:value=64"});
    const Variant variant = must(explorer.evaluate(plan));
    EXPECT_THAT(toStrings(variant.plan), ElementsAre("tune:threads:value=64", "tune:SCALE:value=5"));
    EXPECT_NEAR(variant.figures.error.value(), 0.25, 1e-6);
    EXPECT_EQ(variant.figures.kernels.front().blockThreads, 64);
    EXPECT_EQ(must(findHolders(explorer, plan, {})).size(), 1);
    EXPECT_THAT(errorOf(explorer.resolve(planIn({"tune:threads:value=32"}))), HasSubstr("break the condition"));
    EXPECT_THAT(errorOf(explorer.resolve(planIn({"tune:terms:value=32"}))), HasSubstr("[tune] does not list"));
    EXPECT_THAT(errorOf(explorer.resolve(planIn({"tune:SCALE:value=a+b"}))), HasSubstr("one name or number"));

    Exploration saved = explorer.exploration();
    saved.variants = {must(explorer.evaluate({})), variant};
    must(addToExploration(project.folder / "x.leeway", saved));
    EXPECT_EQ(must(loadExploration(project.folder / "x.leeway")).variants.back().plan, variant.plan);

    const ExportedPatch patch = must(explorer.exportPatch(plan));
    EXPECT_TRUE(patch.differs);
    EXPECT_THAT(patch.findings,
                Contains(HasSubstr("launches 'mean' with blocks of (64, 1, 1) in a grid of (4, 1, 1)")));
    must(writeFile(project.folder / "x.patch", patch.text));
    succeed({"/usr/bin/patch", "-p1", "-i", "x.patch"}, project.folder);
    const Variant patched = must(project.open().evaluate({}));
    EXPECT_TRUE(patched.outputs == variant.outputs);
    EXPECT_EQ(patched.figures.kernels.front().blockThreads, 64);
}

} // namespace
} // namespace leeway
