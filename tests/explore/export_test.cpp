#include "tests/trial.h"

namespace leeway::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

/// Runs every job with the given code in place of its own.
class WithOtherPtx : public Backend {
public:
    WithOtherPtx(std::shared_ptr<Backend> backend, std::string ptx)
        : m_backend(std::move(backend)), m_ptx(std::move(ptx)) {}

    [[nodiscard]] std::string name() const override { return m_backend->name(); }
    [[nodiscard]] std::optional<GpuDescription> gpu() const override { return m_backend->gpu(); }
    std::vector<Result<JobResult>> run(std::span<const Job> jobs, const RunOptions& options,
                                       const Control& control) override {
        std::vector<Job> changed(jobs.begin(), jobs.end());
        for (Job& job : changed)
            job.code.ptx = m_ptx;
        return m_backend->run(changed, options, control);
    }

private:
    std::shared_ptr<Backend> m_backend;
    Blob m_ptx;
};

struct Export {
    std::string sample;
    std::vector<std::string> choices;
};

class ExportedSample : public ::testing::TestWithParam<Export> {};

// This takes the user's way, and not that of the check that export makes by itself.
TEST_P(ExportedSample, AppliesInASubFolderAndNvccMakesTheSameBitsOfIt) {
    const auto& [sample, choices] = GetParam();
    const ScratchFolder repository = must(ScratchFolder::create());
    succeed({"git", "init", "--quiet"}, repository.path());
    fs::copy(sourcePath("sample-kernels"), repository.path() / "kernels", fs::copy_options::recursive);
    const fs::path folder = repository.path() / "kernels" / sample;
    const fs::path workload = folder / (sample + ".toml");

    Explorer explorer = must(Explorer::open(workload, {}, emulatorEnvironment()));
    const Variant variant = must(explorer.evaluate(must(parsePlan(choices))));
    const ExportedPatch patch = must(explorer.exportPatch(variant.plan));
    EXPECT_FALSE(patch.differs) << patch.findings.front();
    EXPECT_EQ(patch.text, variant.patch);
    EXPECT_NE(variant.outputs, must(explorer.evaluate({})).outputs);
    must(writeFile(folder / "x.patch", patch.text));
    succeed({"git", "apply", "x.patch"}, folder);
    succeed({LEEWAY_NVCC, "-c", "--keep", "-arch=sm_90", "-Werror=all-warnings", sample + ".cu"}, folder);

    Environment environment = emulatorEnvironment();
    environment.backend =
        std::make_shared<WithOtherPtx>(environment.backend, must(readFile(folder / (sample + ".ptx"))));
    EXPECT_EQ(must(must(Explorer::open(workload, {}, environment)).evaluate({})).outputs, variant.outputs);
}

INSTANTIATE_TEST_SUITE_P(
    Export, ExportedSample,
    ::testing::Values(
        Export{"blur", {"precision:acc", "merge:w", "perforate-loop:loop@38"}},
        Export{"bilateral",
               {"precision:tile:to=bf16", "merge:spaceScale,rangeScale", "perforate-loop:loop@40:scheme=random:k=3"}},
        Export{"heat", {"precision:diffuse"}},
        Export{"matmul",
               {"precision:tileA,tileB", "perforate-loop:loop@23:scheme=head:k=4", "register-cap:matmul:max=24"}},
        Export{"nbody", {"merge:pos:as=bf16", "perforate-loop:loop@35:scheme=tail:k=8"}},
        Export{"conv",
               {"merge:w", "perforate-loop:loop@32:scheme=drop:k=4", "register-cap:depthwise:max=40:spill=shared"}}),
    [](const auto& tested) { return tested.param.sample; });

TEST(Export, RootMovesThePathsAndASourceOutsideItIsRefused) {
    Trial trial(
        "#include \"../third.h\"\n__global__ void k(const float* in, float* out, int n) { out[0] = third(in[1]); }\n");
    trial.write("../third.h", "__device__ float third(float x) { float y = x / 3; return y; }\n");
    const Plan plan{must(parseChoice("precision:y"))};
    EXPECT_THAT(errorOf(trial.explorer().exportPatch(plan)), HasSubstr("with --root"));
    EXPECT_THAT(errorOf(trial.explorer().exportPatch({})), HasSubstr("nothing to export"));

    const fs::path root = trial.folder().parent_path();
    trial.write("../x.patch", must(trial.explorer().exportPatch(plan, root)).text);
    succeed({"patch", "-p1", "-i", "x.patch"}, root);
    EXPECT_EQ(must(must(trial.open()).evaluate({})).outputs.at("out").at(0), toF16(Trial::input(1) / 3));
}

TEST(Export, ReportsWhereNvccDisagrees) {
    const Plan plan{must(parseChoice("precision:x"))};
    const std::string kernel =
        "__global__ void k(const float* in, float* out, int n) { float x = in[0]; out[0] = x * GAIN; }\n";
    // An `#if` would be decided as nvcc decides it, so the compilers are told apart by a macro's spelling.
    Trial different("#define QUOTED(x) #x\n#define EXPANDED(x) QUOTED(x)\n"
                    "#define GAIN (sizeof EXPANDED(__CUDACC_RTC__) == 2 ? 2 : 3)\n" +
                    kernel);
    EXPECT_THAT(must(different.explorer().exportPatch(plan)).findings,
                ::testing::Contains(HasSubstr("with an error of 0.5")));

    Trial broken(kernel + "int main() { undeclared(); }\n", "k", "'-DGAIN=(1, 2)'");
    const ExportedPatch patch = must(broken.explorer().exportPatch(plan));
    EXPECT_TRUE(patch.differs);
    EXPECT_THAT(patch.findings,
                ::testing::Contains(HasSubstr("nor the unpatched one: k.cu:3: identifier \"undeclared\"")));
}

} // namespace
} // namespace leeway::testing
