#include "core/calibrate/calibration.h"

#include "core/calibrate/microbenchmarks.h"

#include <fmt/core.h>

namespace leeway {

namespace {

/// An L2 whose larger ring is not this much slower is in one piece.
constexpr double leastFarRatio = 1.2;

struct Reading {
    double value = 0;
    MeasuredTime longer;
    double longerWork = 0;
};

using Readings = std::map<std::string, Reading>;

double inUnit(Microbenchmark::Unit unit, double secondsEach, const GpuDescription& gpu) {
    const double cyclesEach = secondsEach * gpu.smClockMhz * 1e6;
    switch (unit) {
    case Microbenchmark::Unit::CyclesEach: return cyclesEach;
    case Microbenchmark::Unit::PerSmAndCycle: return 1 / (cyclesEach * gpu.smCount);
    case Microbenchmark::Unit::GigaPerSecond: return 1e-9 / secondsEach;
    case Microbenchmark::Unit::PicojoulesEach: return 0; // That takes the static power too.
    case Microbenchmark::Unit::MicrosecondsEach: break;
    }
    return secondsEach * 1e6;
}

Result<Reading> take(const Microbenchmark& benchmark, Backend& backend, const RunOptions& options,
                     const std::stop_token& stop) {
    std::vector<MeasuredTime> times;
    for (Result<JobResult>& result : backend.run(benchmark.jobs, options, {stop}))
        times.push_back(LEEWAY_TRY(std::move(result)).time.value());
    const double extraMs = times[1].medianMs - times[0].medianMs;
    if (extraMs <= 2 * (times[0].spreadMs + times[1].spreadMs))
        return failure(ErrorKind::BackendFailure,
                       fmt::format("cannot measure {}: a longer job took {:.3g} ms and a shorter one {:.3g} ms, which "
                                   "their spread does not tell apart",
                                   benchmark.figure, times[1].medianMs, times[0].medianMs),
                       "calibrate while no other program uses the card");
    const double secondsEach = extraMs / 1e3 / (benchmark.work[1] - benchmark.work[0]);
    return Reading{inUnit(benchmark.unit, secondsEach, *backend.gpu()), times[1], benchmark.work[1]};
}

/// One thread that waits for shared memory keeps the clocks up and does next to nothing, so its power is the static
/// part. A byte from DRAM costs what it takes beyond a byte from L2.
void addPower(const Readings& readings, std::vector<CardEntry>& entries) {
    const MeasuredTime& idle = readings.at("shared_latency_cyc").longer;
    if (!idle.joules)
        return;
    const double staticWatts = *idle.joules / idle.medianMs * 1e3;
    entries.push_back(cardEntry("static_w", staticWatts, "measured"));
    const auto picojoulesEach = [&](const char* figure) -> std::optional<double> {
        const auto& [value, time, work] = readings.at(figure);
        return time.joules ? std::optional((*time.joules - staticWatts * time.medianMs / 1e3) / work * 1e12)
                           : std::nullopt;
    };
    if (const std::optional<double> fma = picojoulesEach("fma_pj"); fma > 0)
        entries.push_back(cardEntry("fma_pj", *fma, "measured"));
    const std::optional<double> l2 = picojoulesEach("l2_bytes_per_sm_clk");
    if (const std::optional<double> dram = picojoulesEach("dram_measured_gb_s"); l2 && dram > l2)
        entries.push_back(cardEntry("dram_pj_per_byte", *dram - *l2, "measured"));
}

} // namespace

Result<std::vector<CardEntry>> calibrate(Backend& backend, const JobCode& microbenchmarks, const RunOptions& options,
                                         const Control& control) {
    const GpuDescription gpu = backend.gpu().value();
    const std::vector<Microbenchmark> benchmarks = microbenchmarksFor(gpu, microbenchmarks);
    Readings readings;
    for (const Microbenchmark& benchmark : benchmarks) {
        control.report("measuring", static_cast<double>(readings.size()) / static_cast<double>(benchmarks.size()));
        readings[benchmark.figure] = LEEWAY_TRY(take(benchmark, backend, options, control.stop));
    }
    if (double& far = readings.at("l2_far_latency_cyc").value;
        far < leastFarRatio * readings.at("l2_latency_cyc").value)
        far = 0;

    std::vector<CardEntry> entries = driverEntries(gpu);
    for (const Microbenchmark& benchmark : benchmarks)
        if (benchmark.unit != Microbenchmark::Unit::PicojoulesEach)
            entries.push_back(cardEntry(benchmark.figure, readings.at(benchmark.figure).value, "measured"));
    addPower(readings, entries);
    return entries;
}

} // namespace leeway
