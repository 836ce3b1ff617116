#include "core/explore/bands.h"

#include <algorithm>

namespace leeway {

std::optional<double> timeBandOf(const Figures& figures) {
    if (figures.time.basis == TimeBasis::Measured || !figures.model)
        return std::nullopt;
    return figures.model->timeBand;
}

std::pair<double, double> likelyMsOf(const Figures& figures) {
    const double ms = figures.time.ms;
    const double half = figures.time.spreadMs.value_or(0) / 2;
    const double band = timeBandOf(figures).value_or(1);
    return {ms / band - half, ms * band + half};
}

std::optional<double> speedupBandOf(const Figures& figures) {
    const TimeFigure& time = figures.time;
    if (time.basis == TimeBasis::Modelled)
        return figures.speedupBand;
    return time.ms > 0 ? 1 + time.spreadMs.value_or(0) / time.ms : 1;
}

std::optional<EnergyFigure> energyOf(const Figures& figures) {
    if (figures.measuredJoules)
        return EnergyFigure{*figures.measuredJoules, TimeBasis::Measured};
    if (figures.model)
        return EnergyFigure{figures.model->joules, TimeBasis::Modelled, figures.model->energyBand};
    return std::nullopt;
}

Verdict verdictOf(const Figures& figures) {
    const std::optional<double> band = speedupBandOf(figures);
    if (!band)
        return Verdict::NoBand;
    if (figures.speedup > *band)
        return Verdict::Faster;
    return figures.speedup * *band < 1 ? Verdict::Slower : Verdict::Unclear;
}

std::string_view nameOf(Verdict verdict) {
    constexpr std::array<std::string_view, 4> names{"faster", "slower", "unclear", "no_band"};
    return names[static_cast<std::size_t>(verdict)];
}

bool isSurelyNoSlower(const Figures& a, const Figures& b) {
    return a.speedup >= b.speedup * std::max(speedupBandOf(a).value_or(1), speedupBandOf(b).value_or(1));
}

} // namespace leeway
