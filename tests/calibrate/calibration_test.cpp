#include "core/calibrate/calibration.h"

#include "core/calibrate/microbenchmarks.h"
#include "core/explore/modeller.h"
#include "gpu-backends/emulator/emulator_backend.h"
#include "tests/calibrate/small_card.h"
#include "tests/testing.h"

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

/// Stands in for a card, and answers each job with the time that it is given for it.
class PretendCard : public Backend {
public:
    using Timer = std::function<MeasuredTime(const Job&)>;

    explicit PretendCard(Timer timer) : m_timer(std::move(timer)) {}

    [[nodiscard]] std::string name() const override { return "pretend"; }
    [[nodiscard]] std::optional<GpuDescription> gpu() const override { return smallCard().gpu; }
    [[nodiscard]] std::vector<Result<JobResult>> run(std::span<const Job> jobs, const RunOptions&,
                                                     const Control&) override {
        std::vector<Result<JobResult>> results;
        for (const Job& job : jobs)
            results.emplace_back(JobResult{.time = m_timer(job)});
        return results;
    }

private:
    Timer m_timer;
};

TEST(Calibration, RecoversACardFromTheModelsTimesForIt) {
    const Card truth = smallCard();
    const BenchmarkCode benchmarks = must(compileMicrobenchmarks(truth.gpu));
    const std::shared_ptr<Backend> emulator = makeEmulatorBackend();
    Modeller modeller(*emulator->tracer(), truth, std::nullopt);
    bool readSass = true;
    PretendCard card([&](const Job& job) {
        const Prediction predicted = must(modeller.model(job, benchmarks.resources, {}, {})).performance.prediction;
        readSass = readSass && predicted.readSass;
        return MeasuredTime{.medianMs = predicted.ms, .joules = predicted.joules};
    });

    const ScratchFolder folder = must(ScratchFolder::create());
    must(writeCardFile(folder.path() / "small.csv", must(calibrate(card, benchmarks.code, {}))));
    const Card found = must(findCard((folder.path() / "small.csv").string()));
    EXPECT_THAT(found.estimated, ::testing::ElementsAre("l1_plus_shared_kib", "tdp_w", "tensor_fp16_fma_per_sm_clk"));
    for (const CardFigure& figure : cardFigures()) {
        // Only the machine code shows the model that each load of a chase waits for the one before.
        if (found.estimated.contains(figure.name) || (!readSass && figure.name.ends_with("latency_cyc")))
            continue;
        EXPECT_NEAR(figure.get(found), figure.get(truth), figure.isDrivers ? 0 : 0.1 * figure.get(truth))
            << figure.name;
    }
}

TEST(Calibration, RefusesTimesThatTheirSpreadDoesNotTellApart) {
    PretendCard busy([ms = 1.0](const Job&) mutable { return MeasuredTime{.medianMs = ms += 0.5, .spreadMs = 0.2}; });
    EXPECT_THAT(errorOf(calibrate(busy, {}, {})),
                AllOf(HasSubstr("cannot measure shared_latency_cyc"), HasSubstr("no other program uses the card")));
}

TEST(Calibration, LeavesPowerOutWithoutASensor) {
    PretendCard card([ms = 1.0](const Job&) mutable { return MeasuredTime{.medianMs = ms += 0.5}; });
    EXPECT_EQ(must(calibrate(card, {}, {})).back().figure, "launch_us");
}

} // namespace
} // namespace leeway::testing
