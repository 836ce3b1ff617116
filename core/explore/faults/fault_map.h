#pragma once

#include "core/explore/faults/fault_predictor.h"
#include "core/quality/quality.h"
#include "core/technique/plan.h"

namespace leeway {

class FaultCampaign;

inline constexpr std::array faultOutcomes{FaultOutcome::Masked, FaultOutcome::Corrupted, FaultOutcome::Crashed,
                                          FaultOutcome::Hung};

[[nodiscard]] std::string_view nameOf(FaultOutcome outcome);

/// A share of the runs, with Wilson's 95% interval. Without runs, the interval is from 0 to 1.
struct ObservedRate {
    double value = 0;
    double low = 0;
    double high = 1;
};

[[nodiscard]] ObservedRate observedRate(std::uint64_t count, std::uint64_t runs);

/// What faults do to a whole run, or to the part of it that is one line's or one variable's.
struct FaultFigures {
    /// Errors by the workload's metrics, among the corrupted runs. One that `Quality` lacks is infinite.
    struct Sizes {
        double median = 0;
        double ninetieth = 0; ///< The percentile.
        std::uint64_t nonFinite = 0;
    };

    double share = 0; ///< Of the thread instructions that a fault could strike.
    std::array<std::uint64_t, faultOutcomes.size()> counts{};
    OutcomeRates predicted{};
    std::optional<Sizes> sizes; ///< Absent if no run was corrupted.

    [[nodiscard]] std::uint64_t runs() const;
    [[nodiscard]] std::uint64_t count(FaultOutcome outcome) const { return counts[static_cast<std::size_t>(outcome)]; }
    [[nodiscard]] ObservedRate rate(FaultOutcome outcome) const { return observedRate(count(outcome), runs()); }
    [[nodiscard]] double prediction(FaultOutcome outcome) const { return predicted[static_cast<std::size_t>(outcome)]; }
    /// The share of all faults that strike here and are not masked: as injected, or else as predicted.
    [[nodiscard]] double harm() const;
};

struct FaultSite {
    enum class Kind { Variable, Line };
    Kind kind = Kind::Line;
    std::string name;   ///< A variable's.
    std::string siteId; ///< If the variable is a site.
    Location where;     ///< Empty for a library's function, which has no line of the user's.
    FaultFigures figures;

    /// `blur.acc`, `sx`, `blur.cu:41`.
    [[nodiscard]] std::string label() const;
    /// The same variable or line, in another map.
    [[nodiscard]] bool isSameAs(const FaultSite& other) const;
};

/// A campaign's results so far.
struct FaultMap {
    Plan plan;
    FaultGroup group = FaultGroup::All;
    std::uint64_t instructions = 0; ///< As in FaultSubject.
    std::uint64_t asked = 0;
    std::uint64_t lost = 0;
    std::optional<Error> trouble;
    std::optional<Metric> metric; ///< Of the sizes, if all the outputs have the same.
    FaultFigures whole;
    /// The variables and then the lines, each with the most harm first. Every run is on one line.
    std::vector<FaultSite> sites;

    [[nodiscard]] const FaultSite* find(const FaultSite& same) const;
};

[[nodiscard]] FaultMap faultMapOf(const FaultCampaign& campaign);

/// The sites of one kind that either map has, each once, with the most harm first.
[[nodiscard]] std::vector<const FaultSite*> sitesOfBoth(const FaultMap& baseline, const FaultMap& variant,
                                                        FaultSite::Kind kind);

// Figures as the window and the command line both write them.

/// `41.2 %`.
[[nodiscard]] std::string rateText(double rate);
/// `38.2–44.3`, in per cent.
[[nodiscard]] std::string intervalText(const ObservedRate& rate);
/// In whole per cent: `41 (36–46)`, `-` for a site that no fault has struck, or `~44` as predicted if the map has no
/// runs.
[[nodiscard]] std::string siteRateText(const FaultFigures& site, FaultOutcome outcome, const FaultMap& map);
/// `2.1e-05`, or `not finite`.
[[nodiscard]] std::string corruptionText(double error);
/// A sentence on how large a map's corruptions are, or nothing if it has none.
[[nodiscard]] std::string corruptionsSentence(const FaultMap& map);
/// A sentence on how far to trust predicted rates.
[[nodiscard]] std::string predictorSentence();

} // namespace leeway
