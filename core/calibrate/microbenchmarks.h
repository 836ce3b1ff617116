#pragma once

#include "core/job/backend.h"
#include "core/job/kernel.h"

// Jobs that each strain one part of a card.
namespace leeway {

struct BenchmarkCode {
    JobCode code;
    std::map<std::string, KernelResources> resources;
};

[[nodiscard]] Result<BenchmarkCode> compileMicrobenchmarks(const GpuDescription& gpu, const Control& control = {});

/// One job in two lengths. The difference of their times is that of the extra work alone, with no launch, warming of
/// caches or tail in it.
struct Microbenchmark {
    enum class Unit { CyclesEach, PerSmAndCycle, GigaPerSecond, MicrosecondsEach, PicojoulesEach };

    std::string figure; ///< The one of a card file that it measures.
    Unit unit = Unit::CyclesEach;
    std::array<Job, 2> jobs;      ///< The shorter first. Their one output is `out`.
    std::array<double, 2> work{}; ///< The loads, bytes, operations or launches of each.
};

/// Sized for the card.
[[nodiscard]] std::vector<Microbenchmark> microbenchmarksFor(const GpuDescription& gpu, const JobCode& code);

} // namespace leeway
