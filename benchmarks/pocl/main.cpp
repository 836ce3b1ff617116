// The emulator against PoCL, on more threads, and on more work. See docs/jit.md.
// Usage: pocl_benchmark [SAMPLE…]

#include "app/wiring/wiring.h"
#include "benchmarks/pocl/opencl_run.h"
#include "core/explore/evaluator.h"
#include "core/support/files.h"
#include "gpu-backends/emulator/emulator.h"
#include "gpu-backends/emulator/jit/llvm/generator.h"

#include <fmt/format.h>

#include <cmath>
#include <fstream>
#include <iostream>
#include <malloc.h>

namespace leeway::pocl {
namespace {

constexpr int threads = 2;
constexpr double leastPoclSeconds = 2;
/// The faster of so many runs counts, on both sides.
constexpr int runs = 2;

struct Case {
    std::string sample;
    std::vector<std::string> settings;
};

/// The `[timing]` size, unless one pass of that would take PoCL far more than two seconds.
const std::vector<Case> cases{
    {"attention", {"timing.query_count=32768"}},
    {"bilateral", {}},
    {"black-scholes", {}},
    {"blur", {}},
    {"conv", {}},
    {"gemm", {"timing.n=1000"}},
    {"heat", {}},
    {"histogram", {}},
    {"jacobi", {"iterations=10"}},
    {"mandelbrot", {}},
    {"matmul", {}},
    {"median", {}},
    {"nbody", {}},
    {"neurons", {"timing.count=131072"}},
    {"sobel", {}},
    {"softmax", {}},
    {"spheres", {"timing.size=1024"}},
    {"transpose", {}},
    {"wave", {}},
};

Result<Job> jobOf(const std::string& sample, const std::vector<std::string>& settings) {
    const std::string workload = fmt::format("{}/sample-kernels/{}/{}.toml", LEEWAY_SOURCE_DIR, sample, sample);
    Explorer explorer =
        LEEWAY_TRY(Explorer::open(workload, settings, LEEWAY_TRY(makeEnvironment({.backend = "emulator"}))));
    const Explorer::Parts parts = explorer.parts();
    const Program program = LEEWAY_TRY(parts.builder.atTimingSize(parts.builder.baseline(), {}));
    return parts.evaluator.jobFor(program, Size::Timing, JobGoal::Outputs);
}

Job repeated(Job job, int times) {
    const std::vector<Step> once = job.steps;
    for (int pass = 1; pass < times; ++pass)
        job.steps.insert(job.steps.end(), once.begin(), once.end());
    return job;
}

template <typename Run>
Result<double> secondsOf(Run run, int count = runs) {
    double least = HUGE_VAL;
    for (int i = 0; i < count; ++i) {
        const Stopwatch clock;
        LEEWAY_TRY(run());
        least = std::min(least, clock.elapsed().count());
    }
    return least;
}

/// As the application runs it, but with no code left from an earlier run.
Result<JobResult> emulateCold(const Job& job, int threadCount, bool counts = true) {
    emulator::jit::CodeCache code(&emulator::jit::generateWithLlvm);
    return emulator::emulate(
        job, {.run = {.threads = threadCount, .timeout = Seconds(600)}, .counts = counts, .jit = &code});
}

/// The worst NRMSE, which shows that a twin does its sample's work.
double differenceOf(const std::map<std::string, Array>& ours, const std::map<std::string, Array>& theirs) {
    double worst = 0;
    for (const auto& [name, output] : ours)
        worst = std::max(worst, compare(output, theirs.at(name), {}).error.value_or(HUGE_VAL));
    return worst;
}

/// PoCL's time over ours, the same without counters, and our time on one thread over that on two.
using Ratios = std::array<double, 3>;

Result<Ratios> compareWithPocl(const Case& one) {
    const Twin twin(LEEWAY_TRY(readFile(fmt::format("{}/benchmarks/pocl/twins/{}.cl", LEEWAY_SOURCE_DIR, one.sample))),
                    threads);
    const Job once = LEEWAY_TRY(jobOf(one.sample, one.settings));
    const double difference = differenceOf(LEEWAY_TRY(emulateCold(once, threads)).outputs, LEEWAY_TRY(twin.run(once)));

    Job job = once;
    int passes = 1;
    const auto runPocl = [&] { return twin.run(job); };
    double pocl = LEEWAY_TRY(secondsOf(runPocl, 1));
    do {
        passes = static_cast<int>(std::ceil(passes * std::max(1.0, 1.15 * leastPoclSeconds / pocl)));
        job = repeated(once, passes);
        pocl = LEEWAY_TRY(secondsOf(runPocl, 1));
        for (int run = 1; run < runs && pocl >= leastPoclSeconds; ++run)
            pocl = std::min(pocl, LEEWAY_TRY(secondsOf(runPocl, 1)));
    } while (pocl < leastPoclSeconds);

    const double ours = LEEWAY_TRY(secondsOf([&] { return emulateCold(job, threads); }));
    const double uncounted = LEEWAY_TRY(secondsOf([&] { return emulateCold(job, threads, false); }));
    const double alone = LEEWAY_TRY(secondsOf([&] { return emulateCold(job, 1); }));
    fmt::print("| {} | {} | {:.2f} | {:.2f} | {:.1f}× | {:.1f}× | {:.2f}× | {:.0e} |\n", one.sample, passes, pocl, ours,
               pocl / ours, pocl / uncounted, alone / ours, difference);
    std::fflush(stdout);
    return Ratios{pocl / ours, pocl / uncounted, alone / ours};
}

double megabytes(std::string_view key) {
    std::ifstream status("/proc/self/status");
    double kibibytes = 0;
    for (std::string word; status >> word && !(word == key && status >> kibibytes);) {
    }
    return kibibytes * 1024e-6;
}

/// Seconds, and the megabytes that a run adds to the process at its peak.
Result<std::array<double, 2>> costOf(const Job& job) {
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << 5; // Starts the peak again.
    const double before = megabytes("VmRSS:");
    const double seconds = LEEWAY_TRY(secondsOf([&] { return emulateCold(job, threads); }));
    return std::array{seconds, megabytes("VmHWM:") - before};
}

Result<void> showGrowth() {
    fmt::print("\n| Ten times the work | Seconds | Ratio | MB | Ratio |\n|---|--:|--:|--:|--:|\n");
    for (const auto& [sample, name, size] :
         {std::tuple{"black-scholes", "count", 2'000'000}, {"conv", "batch", 20}, {"softmax", "rows", 8192}}) {
        const auto [seconds, memory] =
            LEEWAY_TRY(costOf(LEEWAY_TRY(jobOf(sample, {fmt::format("timing.{}={}", name, size)}))));
        const auto [more, moreMemory] =
            LEEWAY_TRY(costOf(LEEWAY_TRY(jobOf(sample, {fmt::format("timing.{}={}", name, 10 * size)}))));
        fmt::print("| {} | {:.2f} → {:.2f} | {:.1f}× | {:.0f} → {:.0f} | {:.1f}× |\n", sample, seconds, more,
                   more / seconds, memory, moreMemory, moreMemory / memory);
    }
    return {};
}

Result<void> run(std::span<char* const> chosen) {
    fmt::print("{}, {} threads\n\n", Twin("kernel void k() {}", threads).deviceName(), threads);
    fmt::print(
        "| Sample | Passes | PoCL, s | Leeway, s | Speed-up | Without counters | Two threads over one | NRMSE |\n"
        "|---|--:|--:|--:|--:|--:|--:|--:|\n");
    Ratios logs{};
    int count = 0;
    for (const Case& one : cases) {
        if (!chosen.empty() && std::ranges::count(chosen, one.sample) == 0)
            continue;
        const Ratios ratios = LEEWAY_TRY(compareWithPocl(one));
        std::ranges::transform(logs, ratios, logs.begin(),
                               [](double sum, double ratio) { return sum + std::log(ratio); });
        ++count;
    }
    fmt::print("| Geometric mean | | | | {:.1f}× | {:.1f}× | {:.2f}× | |\n", std::exp(logs[0] / count),
               std::exp(logs[1] / count), std::exp(logs[2] / count));
    return chosen.empty() ? showGrowth() : Result<void>();
}

} // namespace
} // namespace leeway::pocl

int main(int argc, char** argv) {
    try {
        const leeway::Result<void> done = leeway::pocl::run(std::span(argv, argc).subspan(1));
        if (!done)
            std::cerr << toString(done.error()) << '\n';
        return done ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << "OpenCL failed: " << error.what() << '\n';
        return 1;
    }
}
