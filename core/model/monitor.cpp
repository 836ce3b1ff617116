#include "core/model/monitor.h"

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

constexpr int sampleCount = 48;

/// When an SM has done how many blocks. It works at an even rate between these points.
struct SmProgress {
    struct Point {
        double cycles = 0;
        double blocks = 0;
    };
    std::array<Point, 3> points;

    SmProgress(const LaunchDemand& demand, double blocks, double dramSlowdown) {
        const double rest = std::fmod(blocks, demand.residentBlocks);
        const double full =
            (blocks - rest) / demand.residentBlocks * waveCycles(demand, {}, demand.residentBlocks, dramSlowdown);
        points = {
            {{}, {full, blocks - rest}, {full + (rest > 0 ? waveCycles(demand, {}, rest, dramSlowdown) : 0), blocks}}};
    }

    [[nodiscard]] double blocksAt(double cycles) const {
        for (std::size_t i = 1; i < points.size(); ++i)
            if (cycles < points[i].cycles)
                return std::lerp(points[i - 1].blocks, points[i].blocks,
                                 (cycles - points[i - 1].cycles) / (points[i].cycles - points[i - 1].cycles));
        return points.back().blocks;
    }
};

} // namespace

void addMonitor(LaunchPerformance& launch, const Card& card, const LaunchTrace& trace, const LaunchDemand& demand,
                const LaunchTime& time) {
    const double sms = card.gpu.smCount;
    const double sampleMs = time.ms / sampleCount;
    const double busiestCycles =
        SmProgress(demand, std::ceil(demand.blocks / sms), time.dramSlowdown).points.back().cycles;
    const auto cyclesAt = [&](int sample) {
        return std::max(0.0, sample * sampleMs - time.overheadMs) / (time.ms - time.overheadMs) * busiestCycles;
    };
    // The first wave finds L2 cold, so it may have more than its share of the first uses.
    const MemoryTraffic& memory = launch.memory;
    const double firstWave = std::min(1.0, demand.residentBlocks * sms / demand.blocks);
    const double coldBytes = memory.l2.misses.compulsory * memory.l2.readBytes;
    const double extraAtFirst = firstWave < 1 ? coldBytes * std::max(trace.firstWaveShare - firstWave, 0.0) : 0;
    const double dramBytes = memory.dramReadBytes + memory.dramWrittenBytes;
    const double dynamicMj = (time.power.coreWatts + time.power.cacheWatts) * time.ms;

    launch.card.resize(sampleCount);
    for (int sm = 0; sm < card.gpu.smCount; ++sm) {
        const SmProgress progress(demand, std::ceil(std::max(demand.blocks - sm, 0.0) / sms), time.dramSlowdown);
        std::vector<MonitorSample>& samples = launch.sms.emplace_back();
        for (int i = 0; i < sampleCount; ++i) {
            const double from = progress.blocksAt(cyclesAt(i));
            const double to = progress.blocksAt(cyclesAt(i + 1));
            const double share = (to - from) / demand.blocks;
            const double early =
                (std::min(to, demand.residentBlocks) - std::min(from, demand.residentBlocks)) / demand.blocks;
            const double extra =
                extraAtFirst > 0 ? extraAtFirst * (early / firstWave - (share - early) / (1 - firstWave)) : 0;
            const double bytes = dramBytes * share + extra;
            const bool reads = share > 0 && memory.l2.readBytes > 0;
            samples.push_back(
                {.startMs = i * sampleMs,
                 .instructionsPerCycle = demand.instructions * share / (sampleMs * time.clockMhz * 1e3),
                 .l1HitRate = share > 0 ? memory.l1.hitRate : 0,
                 .l2HitRate =
                     reads ? std::clamp(memory.l2.hitRate - extra / (memory.l2.readBytes * share), 0.0, 1.0) : 0,
                 .dramGbPerS = bytes / sampleMs / 1e6,
                 .watts = time.power.staticWatts / sms +
                          (dynamicMj * share + time.power.dramWatts * time.ms * bytes / std::max(dramBytes, 1.0)) /
                              sampleMs});
        }
    }
    for (int i = 0; i < sampleCount; ++i) {
        MonitorSample& all = launch.card[i] = {i * sampleMs};
        double work = 0;
        for (const std::vector<MonitorSample>& samples : launch.sms)
            work += samples[i].instructionsPerCycle;
        for (const std::vector<MonitorSample>& samples : launch.sms) {
            const double weight = work > 0 ? samples[i].instructionsPerCycle / work : 0;
            all.l1HitRate += samples[i].l1HitRate * weight;
            all.l2HitRate += samples[i].l2HitRate * weight;
            all.dramGbPerS += samples[i].dramGbPerS;
            all.watts += samples[i].watts;
        }
        all.instructionsPerCycle = work / sms;
    }
}

} // namespace leeway
