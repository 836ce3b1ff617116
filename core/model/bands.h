#pragma once

#include "core/model/launch_time.h"

// How far the model may be off. A band is meant to hold the truth four times in five; docs/model.md says how often it
// did. What widens it is taken to be independent, so the logarithms add as squares.
namespace leeway {

/// Of copies and fills.
inline constexpr double transferBand = 1.15;

/// `isDoubtful` if the trace is a sample of a kernel whose work depends on its data.
[[nodiscard]] double timeBandOf(const Card& card, const LaunchDemand& demand, const LaunchTime& time, bool isSampled,
                                bool isDoubtful);
[[nodiscard]] double energyBandOf(const Card& card, double timeBand);
/// Two variants of one kernel share most of their error, the more so the nearer they are.
[[nodiscard]] double speedupBandOf(const Prediction& baseline, const Prediction& variant);

/// The resource that would take longest by itself.
[[nodiscard]] Bound boundOf(const LaunchTime& time);

} // namespace leeway
