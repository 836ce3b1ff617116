#pragma once

#include "core/explore/occupancy/planner.h"
#include "core/workload/search/search_sections.h"

namespace leeway::search {

enum class Objective { Time, Energy };

/// As flags and JSON spell them, in the order of Objective.
inline constexpr std::array<std::string_view, 2> objectiveNames{"time", "energy"};

/// A plan's time and energy, and the baseline's over them.
struct Cost {
    double ms = 0;
    double speedup = 1;
    std::optional<double> joules;
    std::optional<double> energyGain;

    [[nodiscard]] double gain(Objective objective) const {
        return objective == Objective::Time ? speedup : energyGain.value_or(1);
    }
};

/// What became of a plan that was tried.
struct Entry {
    enum class Status {
        Timed,   ///< Known plans beat it at the error that is forecast for it, so it was not run.
        Run,     ///< It has an error on the workload's own input.
        Checked, ///< It is a whole variant, and has errors on the unseen inputs too.
        Blind,   ///< It skips work only at the `[timing]` size, where no error is taken.
        Raced,
        Faulted,
        Hung,
        Refused, ///< It does not compile, or does not fit the card.
        Lost,    ///< The backend failed. It is tried again when the search is resumed.
    };
    struct UnseenError {
        std::string input;
        double error = 0;
    };

    std::vector<std::string> moves;
    Plan plan;
    Status status = Status::Timed;
    std::string cause; ///< Of a failure.
    /// On a GPU it is measured once. Otherwise it is modelled from a small trace, and mostly from the PTX alone.
    std::optional<Cost> screened;
    std::optional<Cost> checked;
    std::optional<double> ownError; ///< Errors here are infinite if a NaN or an infinity is new.
    std::vector<UnseenError> unseen;
    std::string outputsHash;
    std::shared_ptr<const Variant> variant; ///< Once it is checked. Its error is the worst of all inputs.
    std::string goal;                       ///< The budgets and the objective that it was tried for.
    std::string timestamp;                  ///< ISO 8601, in UTC.
    double compileMs = 0;

    [[nodiscard]] bool hasFailed() const { return status > Status::Checked; }
    [[nodiscard]] const std::optional<Cost>& cost() const { return checked ? checked : screened; }
    /// The worst that is known.
    [[nodiscard]] std::optional<double> error() const;
    [[nodiscard]] bool isWithin(double budget) const { return !hasFailed() && error() && *error() <= budget; }
    void fail(const Error& error);
};

/// As JSON and CSV spell them, in the order of Entry::Status.
inline constexpr std::array<std::string_view, 9> statusNames{"timed",   "run",  "checked", "blind", "raced",
                                                             "faulted", "hung", "refused", "lost"};

[[nodiscard]] std::string_view nameOf(Entry::Status status);

/// What a search has found so far.
struct Findings {
    enum class Ending { Unfinished, NothingPromising, PlanLimit, TimeLimit };

    Objective objective = Objective::Time;
    std::vector<double> budgets; ///< Rising.
    std::shared_ptr<const Variant> baseline;
    std::vector<Entry> entries; ///< In the order in which they were tried. The first is the plan to start from.
    std::vector<Pruned> pruned;
    std::vector<std::string> unseenInputs;
    std::vector<TunedValue> untuned; ///< The tunables, as the baseline has them.
    std::vector<std::string> remarks;
    double combinations = 1;
    std::size_t resumed = 0; ///< Entries that an earlier search left.
    Ending ending = Ending::Unfinished;

    [[nodiscard]] double gainOf(const Entry& entry) const { return entry.cost()->gain(objective); }
    /// Whether a checked plan's gain lies outside the model's band, or the measurement's spread.
    [[nodiscard]] bool isClearGain(const Entry& entry) const;
    /// The checked plan within a budget that gains most, each move having to earn its place. Null if there is none.
    [[nodiscard]] const Entry* leader(double budget) const;
    /// The same among plans with a clear gain, and otherwise the plan to start from, if that is within the budget.
    [[nodiscard]] const Entry* winner(double budget) const;
    enum class Among { Checked, AllThatRan };
    /// The plans that no other beats in both error and gain, by rising error. Here too a move must earn its place.
    [[nodiscard]] std::vector<const Entry*> front(Among among) const;
    /// The winners and the front of the checked plans, each once, by rising error.
    [[nodiscard]] std::vector<const Entry*> keepers() const;
    [[nodiscard]] std::size_t prunedCount() const;
    [[nodiscard]] std::size_t count(Entry::Status status) const;
};

// In words, for both programs.

/// `0.41 %`, `not finite`, or nothing for an error that was not taken.
[[nodiscard]] std::string errorInWords(std::optional<double> error);
/// What to use within a budget, and how far to trust it, in a few sentences.
[[nodiscard]] std::string adviceFor(const Findings& findings, double budget);
/// How many plans were tried and what became of them, and why the search ended.
[[nodiscard]] std::string summaryOf(const Findings& findings);

} // namespace leeway::search
