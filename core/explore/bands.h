#pragma once

#include "core/explore/variant.h"

// How far a variant's figures can be trusted. A band is a ratio, as in Prediction.
namespace leeway {

/// Absent for a measured time, and for a modelled one that was saved before the model had bands.
[[nodiscard]] std::optional<double> timeBandOf(const Figures& figures);
/// The ends of the model's band, or of a measurement's interquartile range.
[[nodiscard]] std::pair<double, double> likelyMsOf(const Figures& figures);
/// The model's band, or the relative spread of a measurement.
[[nodiscard]] std::optional<double> speedupBandOf(const Figures& figures);

struct EnergyFigure {
    double joules = 0;
    TimeBasis basis = TimeBasis::Modelled;
    std::optional<double> band; ///< Of a model.
};

/// The measurement where there is one, and otherwise the model's.
[[nodiscard]] std::optional<EnergyFigure> energyOf(const Figures& figures);

enum class Verdict { Faster, Slower, Unclear, NoBand };

/// What a variant's speed-up says against the baseline. Inside its band it is unclear.
[[nodiscard]] Verdict verdictOf(const Figures& figures);
/// As JSON spells it: `faster`, `slower`, `unclear`, `no_band`.
[[nodiscard]] std::string_view nameOf(Verdict verdict);
/// Whether `a` takes no longer than `b`, wherever in the wider of their bands the truth lies.
[[nodiscard]] bool isSurelyNoSlower(const Figures& a, const Figures& b);

} // namespace leeway
