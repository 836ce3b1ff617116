#pragma once

#include "core/job/job_result.h"
#include "core/model/prediction.h"

// Why a job takes the time that the model gives it. Everything here is modelled, and is for one launch unless it says
// otherwise.
namespace leeway {

/// How much of a launch's time a resource would take by itself.
struct Load {
    Bound resource = Bound::Latency;
    double share = 0; ///< From 0 to 1.
};

/// The Transit model of one SM. With k warps waiting for memory, it supplies min(k / latency, peak) requests a cycle,
/// and the other warps ask for min(their number / work, ceiling). The SM runs where the two meet.
struct Transit {
    double warps = 0;         ///< Resident ones.
    double latencyCycles = 0; ///< What a warp waits for each request, after the overlap between its own.
    double workCycles = 0;    ///< What a lone warp spends on instructions for each request.
    double peakSupply = 0;    ///< The most requests a cycle that memory can serve.
    double peakDemand = 0;    ///< The most that the pipes can ask for.
};

struct Roofline {
    enum class Precision { F16, F32, F64, Integer };
    Precision precision = Precision::F32; ///< That of most of its arithmetic.
    double operations = 0;                ///< A multiply-add is two.
    double peakOperationsPerS = 0;
    double dramPeakBytesPerS = 0;
    double l2PeakBytesPerS = 0;
};

struct CacheTraffic {
    /// Shares of the sectors read, which add up to one with `hitRate`.
    struct Misses {
        double compulsory = 0;
        double capacity = 0;
        double associativity = 0;
        double latency = 0;     ///< The sector was on its way.
        double outstanding = 0; ///< The limit on outstanding misses changed the order of the requests.
    };
    double readBytes = 0; ///< Asked of this level, in whole sectors.
    double writtenBytes = 0;
    double hitRate = 0;
    Misses misses;
    double capacityBytes = 0;
    /// Sectors read, by the bytes of other lines touched since their line's last use: entry 0 is for none, and entry
    /// i for up to 128 << (i - 1). A first use is not counted.
    std::vector<double> reuse;
};

struct MemoryTraffic {
    double usedBytes = 0; ///< What the threads read and write of the sectors that they ask for.
    double sharedBytes = 0;
    double sharedPasses = 0;
    double bankConflicts = 0;
    double localBytes = 0; ///< Spills and local arrays.
    double atomicRequests = 0;
    double atomicSerialisations = 0; ///< Turns that atomics wait for others at the same address.
    CacheTraffic l1;
    CacheTraffic l2;
    double dramReadBytes = 0;
    double dramWrittenBytes = 0;
};

struct InstructionLoad {
    int ptxLine = 0;
    double warps = 0;     ///< How often warps ran it.
    double timeShare = 0; ///< These add up to one over a launch's instructions.
    double sectors = 0;
    double bankConflicts = 0;
};

/// The state of an SM, or the mean over the card's SMs, from `startMs` to the next sample.
struct MonitorSample {
    double startMs = 0;
    double instructionsPerCycle = 0;
    double l1HitRate = 0;
    double l2HitRate = 0;
    double dramGbPerS = 0; ///< For the card, the sum.
    double watts = 0;      ///< Likewise.
};

struct PowerByPart {
    double staticWatts = 0;
    double coreWatts = 0;
    double cacheWatts = 0;
    double dramWatts = 0;
};

/// What one warp asks of a shared variable in one instruction.
struct SharedPattern {
    enum class Kind : std::uint8_t { Load, Store, Atomic };
    std::array<std::uint32_t, 32> offsets{}; ///< Bytes from the variable's start. 0 for a lane that takes no part.
    std::uint32_t lanes = 0;                 ///< A bit for each lane that takes part.
    std::uint32_t sizeBytes = 0;
    Kind kind = Kind::Load;
    double accesses = 0; ///< How many of the launch's warp accesses it stands for.
};

struct SharedVariableUse {
    std::string ptxName;
    std::vector<SharedPattern> patterns; ///< A sample of at most 64 different ones, which stand for all its accesses.
};

struct BufferUse {
    std::string name;       ///< Of the workload's buffer as it was before any swap, or of a `__device__` variable.
    double l1ReadBytes = 0; ///< Asked of L1, in whole sectors.
    double l1HitRate = 0;
    double writtenBytes = 0;
};

/// The mean launch of one shape.
struct LaunchPerformance {
    LaunchShape shape;
    std::uint64_t launches = 0;
    double ms = 0;
    double joules = 0;
    PowerByPart power;
    double waves = 0;
    double activeLanes = 0;  ///< Of 32, in the mean instruction.
    std::vector<Load> loads; ///< The greatest first, which is what limits the launch.
    Transit transit;
    Roofline roofline;
    MemoryTraffic memory;
    std::vector<InstructionLoad> instructions;
    std::vector<SharedVariableUse> sharedVariables;
    std::vector<BufferUse> buffers;
    std::vector<MonitorSample> card; ///< From the launch's start to `ms`.
    std::vector<std::vector<MonitorSample>> sms;
};

struct Performance {
    Prediction prediction;
    std::vector<LaunchPerformance> launches; ///< In order of first launch.
};

} // namespace leeway
