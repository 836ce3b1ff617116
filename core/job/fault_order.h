#pragma once

// What a job of JobGoal::Faults asks for, and what it gives back.

#include "core/job/array.h"

#include <array>
#include <optional>

namespace leeway {

/// The instructions whose results a fault may strike.
enum class FaultGroup {
    All,
    Float, ///< Arithmetic and conversions that give a floating-point value.
    Load,  ///< Loads and texture fetches, but not those of parameters.
};

/// As flags and JSON spell them, in the order of FaultGroup.
inline constexpr std::array<std::string_view, 3> faultGroupNames{"all", "float", "load"};

enum class FaultOutcome {
    Masked,    ///< Every output has the bits that it has without the fault.
    Corrupted, ///< The run ends as usual, with other outputs.
    Crashed,   ///< A kernel faults, or a step refuses a value that was read.
    Hung,      ///< The run can never end, or passes `hangFactor` times its usual length.
};

/// As JSON spells them, in the order of FaultOutcome.
inline constexpr std::array<std::string_view, 4> faultOutcomeNames{"masked", "corrupted", "crashed", "hung"};

inline constexpr std::uint64_t hangFactor = 10;

/// A range of a campaign's injections. What each one does depends only on the job, the group, the seed and its number.
struct FaultOrder {
    /// How the error of one output is found.
    struct Measure {
        std::string output;
        std::string metric; ///< As a workload spells it.
        std::optional<double> floor;
        std::vector<std::array<std::uint64_t, 2>> region;
        /// For an output that is stored as codes of one or two bytes, the value of each code.
        std::optional<Array> decoding;
    };

    FaultGroup group = FaultGroup::All;
    std::uint64_t seed = 0;
    std::uint64_t first = 0;
    std::uint64_t count = 0; ///< With none, the result has only the profile.
    std::vector<Measure> measures;
    bool rerunsAll = false; ///< Also the blocks that a fault cannot reach. The outcomes are the same.
};

/// A PTX instruction, by its indices in the parsed module.
struct InstructionId {
    std::uint32_t function = 0;
    std::uint32_t instruction = 0;

    auto operator<=>(const InstructionId&) const = default;
};

/// One bit of one result, flipped in one thread, and what became of the run.
struct Injection {
    InstructionId at;
    std::uint32_t reg = 0; ///< In the function's registers.
    std::uint32_t bit = 0;
    FaultOutcome outcome = FaultOutcome::Masked;
    /// The worst of the measured outputs', against the run without a fault. Infinite if a NaN or an infinity is new.
    double error = 0;

    bool operator==(const Injection&) const = default;
};

struct FaultOutcomes {
    /// How often threads reached an instruction in the run without a fault.
    struct Executed {
        InstructionId at;
        std::uint64_t threads = 0;
        std::uint64_t targets = 0; ///< The times that it gave a result, if it is of the group.

        bool operator==(const Executed&) const = default;
    };

    std::vector<Executed> profile; ///< In order, without those that never ran.
    /// From the order's first on. If the job's time ran out there are fewer than it asked for, but at least one.
    std::vector<Injection> injections;
    std::uint64_t blocksRun = 0; ///< For all of them together.
};

} // namespace leeway
