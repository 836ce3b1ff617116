// How long a user waits, with the emulator's counters on and no cache. Each time is also given as a ratio to one run
// of nvcc on the same file, which is the least that trying a hand edit costs.

#include "app/wiring/wiring.h"
#include "core/support/process.h"
#include "tests/testing.h"

#include <benchmark/benchmark.h>

#include <fstream>

namespace {

using namespace leeway;
using leeway::testing::must;
using leeway::testing::sourcePath;
namespace fs = std::filesystem;

constexpr int repeats = 5;

Explorer openBlur() {
    return must(Explorer::open(sourcePath("benchmarks/blur_1080p.toml"), {},
                               must(makeEnvironment({.backend = "emulator", .useCache = false}))));
}

double nvccSeconds() {
    static const double seconds = [] {
        const Command command{LEEWAY_NVCC, "-c",        "-arch=sm_90",
                              "-o",        "/dev/null", sourcePath("sample-kernels/blur/blur.cu")};
        must(runProcess(command));
        const Stopwatch clock;
        must(runProcess(command));
        return clock.elapsed().count();
    }();
    return seconds;
}

/// The peak resident memory of a process plus that of each of its children.
double peakMegabytes(const fs::path& process) {
    double megabytes = 0;
    std::ifstream status(process / "status");
    for (std::string word; status >> word;)
        if (word == "VmHWM:" && status >> megabytes)
            megabytes *= 1024e-6;
    for (const fs::directory_entry& thread : fs::directory_iterator(process / "task")) {
        std::ifstream children(thread.path() / "children");
        for (std::string child; children >> child;)
            megabytes += peakMegabytes("/proc/" + child);
    }
    return megabytes;
}

void record(benchmark::State& state, Seconds elapsed) {
    state.SetIterationTime(elapsed.count());
    state.counters["vs_nvcc"] += elapsed.count() / nvccSeconds() / repeats;
    state.counters["peak_MB"] = peakMegabytes("/proc/self");
}

void firstResult(benchmark::State& state) {
    for ([[maybe_unused]] auto pass : state) {
        const Stopwatch clock;
        Explorer explorer = openBlur();
        must(explorer.evaluate({}));
        record(state, clock.elapsed());
    }
}

void toggle(benchmark::State& state, const std::vector<std::string>& choices) {
    for ([[maybe_unused]] auto pass : state) {
        // A new explorer each time, because one remembers its last variants.
        Explorer explorer = openBlur();
        must(explorer.evaluate({}));
        const Stopwatch clock;
        must(explorer.evaluate(must(parsePlan(choices))));
        record(state, clock.elapsed());
    }
}

void waiting(benchmark::internal::Benchmark* benchmark) {
    benchmark->UseManualTime()->Iterations(repeats)->Unit(benchmark::kMillisecond);
}

BENCHMARK(firstResult)->Apply(waiting);
BENCHMARK_CAPTURE(toggle, precision, {"precision:acc"})->Apply(waiting);
BENCHMARK_CAPTURE(toggle, merge, {"merge:w"})->Apply(waiting);
BENCHMARK_CAPTURE(toggle, perforate, {"perforate-loop:loop@34"})->Apply(waiting);
BENCHMARK_CAPTURE(toggle, cap, {"register-cap:blur:max=40"})->Apply(waiting);
BENCHMARK_CAPTURE(toggle, all_three, {"precision:acc", "merge:w", "perforate-loop:loop@34"})->Apply(waiting);

} // namespace
