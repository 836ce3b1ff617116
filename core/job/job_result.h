#pragma once

#include "core/job/array.h"
#include "core/job/seen_values.h"
#include "core/support/error.h"

#include <array>
#include <map>

namespace leeway {

struct Dim3 {
    std::uint32_t x = 1;
    std::uint32_t y = 1;
    std::uint32_t z = 1;

    [[nodiscard]] std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
    auto operator<=>(const Dim3&) const = default;
};

struct LaunchShape {
    std::string kernel; ///< As the workload names it.
    Dim3 grid;
    Dim3 block;
    std::uint32_t dynamicSharedBytes = 0;

    auto operator<=>(const LaunchShape&) const = default;
};

/// What the emulator counted, over whole warps.
struct Counters {
    std::uint64_t warpInstructions = 0;   ///< PTX instructions, once for each group of lanes that ran one together.
    std::uint64_t threadInstructions = 0; ///< The same, once for each active lane.
    std::uint64_t globalLoadSectors = 0;  ///< The 32-byte sectors that warps ask for.
    std::uint64_t globalStoreSectors = 0; ///< Likewise; atomics count here.
    std::uint64_t sharedPasses = 0;
    std::uint64_t bankConflicts = 0; ///< Shared-memory passes beyond the least that the access width needs.

    [[nodiscard]] std::uint64_t globalSectors() const { return globalLoadSectors + globalStoreSectors; }
    Counters& operator+=(const Counters& other) {
        for (const auto field :
             {&Counters::warpInstructions, &Counters::threadInstructions, &Counters::globalLoadSectors,
              &Counters::globalStoreSectors, &Counters::sharedPasses, &Counters::bankConflicts})
            this->*field += other.*field;
        return *this;
    }
    bool operator==(const Counters&) const = default;
};

/// What a GPU's driver says of a kernel in one launch shape.
struct DriverFigures {
    int registers = 0;
    int localBytes = 0;
    int staticSharedBytes = 0;
    int blocksPerSm = 0;

    bool operator==(const DriverFigures&) const = default;
};

/// All launches of one shape, summed. A GPU gives only the shape, the count and the driver's figures.
struct LaunchProfile {
    LaunchShape shape;
    std::uint64_t launches = 0;
    std::optional<Counters> counters;
    /// How often warps ran each instruction, by its line in the PTX text. Instructions that share a line each have an
    /// entry, in order.
    struct InstructionCount {
        int ptxLine = 0;
        std::string opcode; ///< With its modifiers: `ld.global.nc.v4.f32`.
        std::uint64_t warps = 0;
    };
    std::vector<InstructionCount> instructions;
    std::optional<DriverFigures> driver;
};

/// The time of all steps on a GPU.
struct MeasuredTime {
    double medianMs = 0;
    double spreadMs = 0; ///< The interquartile range.
    int repeats = 0;
    std::optional<double> joules; ///< Of one repeat, where the card reports its power.
};

/// Two lines at which threads of one block reach the same bytes, with nothing to say which comes first.
struct Race {
    enum class Action { Write, Update, Read }; ///< An update is an atomic one.
    /// The gravest first.
    enum class Kind {
        Data,
        Marked,    ///< Both accesses are atomic or volatile, which CUDA allows.
        SameValue, ///< Either order leaves the same values.
    };
    struct Side {
        Location where;
        Action action = Action::Write;
        Dim3 thread;
    };

    std::string kernel;
    Kind kind = Kind::Data;
    bool isWithinWarp = false; ///< The two threads were always of one warp.
    bool isShared = true;      ///< If not, it is in global memory.
    std::string array;         ///< Empty if it has no name.
    std::array<Side, 2> sides; ///< The first writes or updates.
    std::uint64_t times = 0;
    // These and the sides' threads are those of the first time.
    Dim3 block;
    std::uint32_t offsetBytes = 0;
};

struct RaceFindings {
    std::vector<Race> races; ///< One for each pair of lines and array, the gravest first.
    std::uint64_t blocksChecked = 0;
    std::uint64_t blocks = 0;
    bool isWhole = true; ///< Every block was checked, from its start to its end.
};

struct FaultOutcomes;

struct JobResult {
    std::map<std::string, Array> outputs;
    std::vector<LaunchProfile> launches; ///< In order of first launch.
    std::uint64_t copiedBytes = 0;       ///< Written by `copy` steps.
    std::uint64_t filledBytes = 0;       ///< Written by `fill` steps.
    std::optional<MeasuredTime> time;
    bool sampled = false;               ///< The counts are scaled up from a part of the work.
    std::string printed;                ///< What the kernels wrote with printf.
    double wallMs = 0;                  ///< What the backend spent. Never a kernel time.
    std::vector<SeenValues> markRanges; ///< By the number of the mark, up to the last one that a kernel has.
    /// What the storage made for each of the job's buffers held at the start and after each step.
    std::vector<SeenValues> bufferRanges;
    std::optional<RaceFindings> races;
    std::shared_ptr<const FaultOutcomes> faults;
};

} // namespace leeway
