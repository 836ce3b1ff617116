#pragma once

#include "core/access/pattern.h"
#include "core/job/kernel.h"
#include "core/model/cache/l1_model.h"
#include "core/model/card.h"
#include "core/model/performance.h"

// What the emulator tells the model about a job. Counts are for one whole launch, however much of it was run.
namespace leeway {

struct InstructionTrace {
    int ptxLine = 0;
    std::string opcode; ///< With its modifiers: `ld.global.nc.v4.f32`.
    double warps = 0;
    double threads = 0;
    double longestWarp = 0; ///< How often the warp of a block that runs it most does, summed over the blocks.
};

/// What one instruction asks of one kind of memory.
struct AccessTrace {
    enum class Space : std::uint8_t { Global, Shared, Local, Constant };
    std::uint32_t instruction = 0;
    Space space = Space::Global;
    SharedPattern::Kind kind = SharedPattern::Kind::Load;
    std::uint32_t sizeBytes = 0; ///< For each lane.
    std::uint32_t buffer = 0;    ///< Of global memory: the last that it used.
    double accesses = 0;         ///< By whole warps.
    double usedBytes = 0;
    double passes = 0; ///< Through the data path of L1 and shared memory, or through the constant cache.
    double bankConflicts = 0;
    double serialisations = 0; ///< Turns that its lanes wait for others of the warp at the same address.
    double sectors = 0;
    double fetchedSectors = 0; ///< Read from L2.
    double slowAccesses = 0;   ///< Those that wait for L2.
};

struct BufferTrace {
    std::string name;
    double l1ReadSectors = 0;
    double l1MissedSectors = 0;
    ReuseHistogram l2Reads; ///< With their reuse from earlier steps.
    ReuseHistogram l2Writes;
};

/// The mean launch of one shape.
struct LaunchTrace {
    LaunchShape shape;
    std::uint64_t launches = 0;
    std::vector<InstructionTrace> instructions; ///< In the order of the text.
    std::vector<AccessTrace> accesses;
    std::vector<BufferTrace> buffers;
    std::vector<SharedVariableUse> sharedVariables;
    L1Misses l1Misses;
    ReuseHistogram l1Reuse;
    double hottestAtomicSector = 0; ///< The turns that global atomics take at the sector where they take most.
    double firstWaveShare = 0;      ///< Of all the sectors that the launch touches.
    /// The instructions of the longest block in each of some equal stretches of the grid, against the mean block's.
    std::vector<double> blockLengths;
};

struct JobTrace {
    std::vector<LaunchTrace> launches; ///< In order of first launch.
    std::uint64_t copiedBytes = 0;
    std::uint64_t filledBytes = 0;
    bool sampled = false; ///< The counts are scaled up from a part of the work.
    /// Branches or addresses depend on data that the sample may have left unwritten, or may have passed over.
    bool dependsOnData = false;
    std::vector<BufferAccess> patterns; ///< If they were asked for. There is then nothing else.
};

using ResourcesByKernel = std::map<std::string, KernelResources>;

struct TraceRequest {
    Card card;
    ResourcesByKernel resources;
    /// About how much to run, in warp instructions. A line of global memory counts as several.
    /// If it is infinite, all of the job is traced.
    double budget = 4e6;
    bool findsPatterns = false;
};

/// Runs a job, or a sample of it, and reduces what it does.
class Tracer {
public:
    virtual ~Tracer() = default;

    [[nodiscard]] virtual Result<JobTrace> trace(const Job& job, const TraceRequest& request, const RunOptions& options,
                                                 const Control& control) = 0;
};

/// How the model takes an SM's L1 to work in a launch.
[[nodiscard]] L1Setup l1SetupOf(const Card& card, const KernelResources& resources, const LaunchShape& shape);

/// Adds `factor` times a launch to another of the same kernel.
void addLaunch(LaunchTrace& sum, const LaunchTrace& part, double factor);
/// Leaves at most 64, with the same number of accesses in all.
void thinOut(std::vector<SharedPattern>& patterns);

[[nodiscard]] Counters countersOf(const JobTrace& trace);

/// As bytes for another process of the same build.
[[nodiscard]] std::string encode(const TraceRequest& request);
[[nodiscard]] std::string encode(const Result<JobTrace>& trace);
[[nodiscard]] TraceRequest decodeTraceRequest(std::string_view bytes);
[[nodiscard]] Result<JobTrace> decodeTrace(std::string_view bytes);

} // namespace leeway
