#pragma once

#include "core/job/array.h"
#include "core/job/expression.h"
#include "core/job/struct_layout.h"
#include "core/job/texture.h"

#include <array>
#include <map>
#include <variant>

namespace leeway {

/// Compiled device code.
struct JobCode {
    Blob ptx;
    Blob cubin;
    /// The PTX name of each kernel and symbol, by the name that the workload uses.
    std::map<std::string, std::string> loweredNames;
    /// The user's own files among those that the PTX's line information names. A fault is reported at the innermost
    /// line in one of them. If there are none, it is reported at its line of the PTX, which `ptxName` names.
    std::vector<std::string> sourceFiles;
    std::string ptxName;
};

struct JobBuffer {
    std::string name;
    ScalarType type = ScalarType::F32;
    Shape shape;
    /// What it holds at the start: zeros if absent. Data of another shape, with the same rank, is tiled along every
    /// axis and cut to fit, which keeps a large job small.
    std::optional<Array> initial;
    std::string symbol; ///< If set, the buffer is this `__constant__` or `__device__` variable.
    bool output = false;
    Location where;
    /// If it holds structs. Its type is then u8, and its shape ends in the size of one.
    std::optional<StructLayout> structs;

    /// As a workload spells it.
    [[nodiscard]] std::string typeName() const {
        return structs ? "struct " + structs->name : std::string(nameOf(type));
    }
};

using BufferIndex = std::uint32_t;

/// The bytes of one kernel parameter: constants in place, and fields that are filled in at each launch.
struct Argument {
    struct Number {
        std::uint32_t offsetBytes = 0;
        ScalarType type = ScalarType::I32;
        Expression value;
    };
    struct Address {
        std::uint32_t offsetBytes = 0;
        BufferIndex buffer = 0;
        Expression element; ///< Counts whole structs in a buffer of them.
    };
    struct Handle {
        std::uint32_t offsetBytes = 0;
        BufferIndex buffer = 0;
        Texture texture;
    };
    std::vector<std::uint8_t> bytes;
    std::vector<Number> numbers;
    std::vector<Address> addresses;
    std::vector<Handle> textures;
};

struct Step;

struct LaunchStep {
    std::string kernel; ///< As the workload names it.
    std::array<Expression, 3> grid;
    std::array<Expression, 3> block;
    Expression sharedBytes;
    std::vector<Argument> arguments;
};

struct RepeatStep {
    Expression count;
    std::optional<std::uint32_t> indexVariable;
    std::vector<Step> steps;
};

struct SwapStep {
    BufferIndex first = 0;
    BufferIndex second = 0;
};

struct CopyStep {
    BufferIndex from = 0;
    BufferIndex to = 0;
};

struct FillStep {
    BufferIndex buffer = 0;
    Expression value;
};

struct ReadStep {
    std::uint32_t variable = 0;
    BufferIndex buffer = 0;
    Expression element; ///< A flat index.
    /// For a buffer of structs, one of its layout's fields. The index is then among that field's values.
    std::optional<std::uint32_t> field;
};

struct Step {
    std::variant<LaunchStep, RepeatStep, SwapStep, CopyStep, FillStep, ReadStep> action;
    Location where;
};

enum class JobGoal {
    Outputs,        ///< Run everything once and return the outputs.
    OutputsAndTime, ///< The same, and the time too.
    Time,           ///< No outputs, so the emulator may run a sample of the work and scale its counters.
    Ranges,         ///< Run everything once and return the ranges of values. Only the emulator records them.
    Faults,         ///< Run once for each of `Job::faults`, and return what became of it. Only the emulator can.
};

/// How the emulator deals out turns among the warps of a block.
enum class WarpOrder {
    Forward,     ///< The first warp first, and each runs until it must wait.
    Backward,    ///< The same from the last warp.
    Shuffled,    ///< The same in a seeded order, which changes at each barrier.
    Bursts,      ///< In a seeded order, for up to 32 accesses to memory at a time.
    Interleaved, ///< In a seeded order, for one or two accesses at a time.
};

/// What the emulator does to bring races to light. A GPU ignores it.
struct RaceSearch {
    enum class Extent {
        None,
        Sample, ///< A few blocks. With JobGoal::Time, the run ends once a little work is done.
        Everything,
    };
    Extent extent = Extent::None;
    WarpOrder order = WarpOrder::Forward;
    std::uint32_t draw = 0; ///< Tells apart the schedules of one order and one seed.
    bool poisons = false;   ///< Shared memory starts with every bit set, which is NaN or -1, and not as zeros.
};

struct FaultOrder;

/// All that a backend needs for one run.
struct Job {
    JobCode code;
    std::vector<JobBuffer> buffers;
    std::vector<Step> steps;
    std::uint32_t variableCount = 0; ///< Repeat indices and values read. Params are already folded in.
    JobGoal goal = JobGoal::Outputs;
    RaceSearch raceSearch;
    std::shared_ptr<const FaultOrder> faults;

    // There must be a buffer of this name.
    [[nodiscard]] BufferIndex indexOf(std::string_view buffer) const;
    [[nodiscard]] const JobBuffer& bufferNamed(std::string_view name) const { return buffers[indexOf(name)]; }
};

} // namespace leeway
