#pragma once

#include "core/explore/variant.h"
#include "core/job/job.h"

namespace leeway {

/// What the emulator found out about a variant's races. It is always emulated, whatever the backend.
struct RaceCheck {
    struct Found {
        Race race;
        bool isInBaseline = false; ///< The baseline has it too, and no less gravely.
    };
    struct Schedule {
        WarpOrder order = WarpOrder::Forward;
        bool isPoisoned = false;
        std::optional<double> error; ///< Absent if a NaN or an infinity is new, or the run failed.
        std::string failure;
    };
    /// A barrier of the plan, and the gravest race that is new when no other is dropped.
    struct Barrier {
        enum class Guards { BetweenWarps, WithinWarp, SameValues, Nothing, Unknown };
        std::string site;
        Location where;
        std::string mode;
        Guards guards = Guards::Unknown;
    };

    std::vector<Found> races; ///< The gravest first.
    std::uint64_t blocksChecked = 0;
    std::uint64_t blocks = 0;
    bool isWhole = true;
    std::uint64_t seed = 0;
    std::vector<Schedule> schedules; ///< Empty for the sample that an ordinary run takes.
    bool givesError = false;         ///< The variant's error and outputs are those of its worst schedule.
    std::vector<Barrier> barriers;

    /// Races that leave the same values either way do not count.
    [[nodiscard]] std::size_t count() const;
    /// Absent if any schedule has no error.
    [[nodiscard]] std::optional<double> worstError() const;
    /// Absent if none has one.
    [[nodiscard]] std::optional<double> leastError() const;
};

/// Whether a variant's error and outputs come from a GPU.
[[nodiscard]] bool isErrorMeasured(const Figures& figures);

// In words, for both programs. None ends in a full stop.

/// `2 races`, `no race`; and those that do not count.
[[nodiscard]] std::string countText(const RaceCheck& check);
/// `every block`, `a sample of 8 of 256 blocks`.
[[nodiscard]] std::string coverageText(const RaceCheck& check);
/// `shared 'tile', between warps`, and whatever else sets it apart.
[[nodiscard]] std::string detailText(const RaceCheck::Found& found);
/// The first threads that ran into it.
[[nodiscard]] std::string exampleText(const Race& race);
/// `guards nothing on this input`, to follow the barrier's name.
[[nodiscard]] std::string verdictText(const RaceCheck::Barrier& barrier);
/// The range of the schedules' errors, and then anything that needs explaining.
[[nodiscard]] std::vector<std::string> scheduleSentences(const RaceCheck& check);

} // namespace leeway
