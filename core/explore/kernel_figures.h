#pragma once

#include "core/explore/variant.h"
#include "core/technique/technique.h"

namespace leeway {

/// The launches that a job's steps spell out, in order, leaving out those whose block is only known as they run.
[[nodiscard]] std::vector<LaunchShape> plannedLaunches(const Job& job);

/// The figures of each kernel at its first launch. One that is never launched is taken to have the largest block.
[[nodiscard]] std::vector<KernelFigures> kernelFiguresOf(std::span<const std::string> kernels,
                                                         const ResourcesByKernel& resources,
                                                         std::span<const LaunchShape> launches, const Card& card);

/// The nearest step with more occupancy, if fewer registers reach one.
[[nodiscard]] std::optional<OccupancyStep> nextStepOf(const KernelFigures& kernel);

/// `jobs` are the workload's at each of its sizes.
[[nodiscard]] std::map<std::string, KernelFacts> kernelFactsOf(std::span<const KernelFigures> baseline,
                                                               std::span<const Job* const> jobs);

/// Refuses a job with a block that would not fit on the card.
[[nodiscard]] Result<void> checkLaunchesFit(const Job& job, const ResourcesByKernel& resources, const Card& card);

} // namespace leeway
