// A kernel that gives the result of all its work has done all of it.

#include "core/calibrate/microbenchmarks.h"

#include "gpu-backends/emulator/emulator_backend.h"
#include "tests/calibrate/small_card.h"
#include "tests/testing.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace leeway::testing {
namespace {

constexpr std::uint32_t threads = 2048;
constexpr std::uint32_t watched = 1517;

class Microbenchmarks {
public:
    Microbenchmarks() : m_all(microbenchmarksFor(m_gpu, must(compileMicrobenchmarks(m_gpu)).code)) {}

    [[nodiscard]] const Microbenchmark& of(const std::string& figure) const {
        return *std::ranges::find(m_all, figure, &Microbenchmark::figure);
    }

    /// What one thread writes in the shorter job.
    [[nodiscard]] std::uint32_t resultOf(const std::string& figure, std::uint32_t thread) const {
        Job job = of(figure).jobs[0];
        job.goal = JobGoal::Outputs;
        return static_cast<std::uint32_t>(must(m_emulator->run({&job, 1}, {}, {}).at(0)).outputs.at("out").at(thread));
    }

    template <typename T, typename Start, typename Step>
    void expectChains(const std::string& figure, double lanes, Start start, Step step, bool first = false) const {
        std::array<T, 8> x{};
        for (std::uint32_t i = 0; i < 8; ++i)
            x[i] = start(watched * 8 + i);
        const std::array starts = x;
        const std::array<T, 8>& others = first ? starts : x;
        for (int i = 0; i < of(figure).work[0] / lanes / threads; ++i)
            x[i % 8] = step(x[i % 8], others[(i + 1) % 8], others[(i + 3) % 8]);
        std::uint32_t sum = 0;
        for (const T& value : x) {
            std::uint32_t bits = 0;
            std::memcpy(&bits, &value, sizeof bits);
            sum += bits;
        }
        EXPECT_EQ(resultOf(figure, watched), sum) << figure;
    }

private:
    GpuDescription m_gpu = smallCard().gpu;
    std::vector<Microbenchmark> m_all;
    std::shared_ptr<Backend> m_emulator = makeEmulatorBackend();
};

void expectChasesToEndWhereTheirStepsLead(const Microbenchmarks& all) {
    for (const auto& [figure, links] : {std::pair{"shared_latency_cyc", 61},
                                        {"l1_latency_cyc", 61},
                                        {"l2_latency_cyc", 2048},
                                        {"dram_latency_cyc", 16385}})
        EXPECT_EQ(all.resultOf(figure, 0), std::fmod(all.of(figure).work[0], links)) << figure;
}

void expectReadsToFoldAllTheirData(const Microbenchmarks& all) {
    for (const auto& [figure, stride] : {std::pair{"shared_bytes_per_sm_clk", threads + 32},
                                         {"l2_bytes_per_sm_clk", threads + 32},
                                         {"dram_measured_gb_s", threads}}) {
        const JobBuffer& data = all.of(figure).jobs[0].buffers[1];
        std::uint32_t bits = 0;
        for (std::uint32_t round = 0; round < all.of(figure).work[0] / 16 / threads; ++round)
            for (std::uint32_t word = 0; word < 4; ++word)
                bits += static_cast<std::uint32_t>(
                    data.initial->at(((watched + round * stride) * 4 + word) % data.shape[0] % data.initial->size()));
        EXPECT_EQ(all.resultOf(figure, watched), bits) << figure;
    }
    const Microbenchmark& l1 = all.of("l1_bytes_per_sm_clk");
    std::uint32_t sum = 0;
    for (std::uint32_t load = 0; load < l1.work[0] / 4 / threads; ++load)
        sum += static_cast<std::uint32_t>(
            l1.jobs[0].buffers[1].initial->at((watched + load / 32 * 32) % 128 + load % 32 * 128));
    EXPECT_EQ(all.resultOf(l1.figure, watched), sum);
}

void expectPipesToMakeEveryStep(const Microbenchmarks& all) {
    using Word = std::uint32_t;
    using Halves = std::array<_Float16, 2>;
    const auto fraction = [](Word i) { return static_cast<float>(i % 1024 + 1) / 1024; };
    const auto scrambled = [](Word i) { return i * 2654435761U + 1; };
    all.expectChains<float>(
        "fma_pj", 1, [&](Word i) { return static_cast<float>(scrambled(i)) / 0x1p32F; },
        [](float x, float a, float b) { return std::fma(a, b, x); }, true);
    all.expectChains<float>("fp32_fma_per_sm_clk", 1, fraction,
                            [](float x, float, float) { return std::fma(x, x, -1.9F); });
    all.expectChains<double>("fp64_fma_per_sm_clk", 1, fraction,
                             [](double x, double, double) { return std::fma(x, x, -1.9); });
    all.expectChains<Halves>(
        "fp16_fma_per_sm_clk", 2,
        [](Word i) {
            const auto start = static_cast<_Float16>(0.5 + i % 1024 / 2048.0);
            return Halves{start, start};
        },
        [](Halves x, Halves, Halves) {
            const auto next = static_cast<_Float16>(std::pow(double{x[0]}, 2) + double{static_cast<_Float16>(-1.9)});
            return Halves{next, next};
        });
    all.expectChains<Word>("int32_mad_per_sm_clk", 1, scrambled, [](Word x, Word a, Word b) { return a * b + x; });
    all.expectChains<Word>("int32_add_per_sm_clk", 1, scrambled, [](Word x, Word a, Word b) { return x ^ (a | b); });
    all.expectChains<float>("cvt_64bit_per_sm_clk", 1, fraction, [](float x, float, float) {
        return std::bit_cast<float>(static_cast<Word>(std::bit_cast<std::uint64_t>(double{x}) >> 32));
    });
    // Reciprocal roots of reciprocal roots come to 1, or to its neighbours.
    EXPECT_NEAR(all.resultOf("sfu_per_sm_clk", watched), Word{8 * std::bit_cast<Word>(1.0F)}, 16);
}

// One test, since compiling takes longer than all the rest.
TEST(Microbenchmarks, DoTheWorkThatTheyAreCreditedWith) {
    const Microbenchmarks all;
    expectChasesToEndWhereTheirStepsLead(all);
    expectReadsToFoldAllTheirData(all);
    expectPipesToMakeEveryStep(all);
}

} // namespace
} // namespace leeway::testing
