#include "core/explore/kernel_figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

constexpr std::uint32_t largestBlock = 1024;

struct PlannedLaunch {
    std::string kernel;
    std::optional<LaunchShape> shape; ///< Without its grid.
    Location where;
};

std::optional<std::uint32_t> constantOf(const Expression& expression) {
    if (expression.varies() || !fits(ScalarType::U32, evaluate(expression)))
        return std::nullopt;
    return static_cast<std::uint32_t>(std::llround(evaluate(expression)));
}

void collect(std::span<const Step> steps, std::vector<PlannedLaunch>& launches) {
    for (const Step& step : steps) {
        if (const auto* repeat = std::get_if<RepeatStep>(&step.action); repeat && constantOf(repeat->count) != 0)
            collect(repeat->steps, launches);
        const auto* launch = std::get_if<LaunchStep>(&step.action);
        if (!launch)
            continue;
        launches.push_back({launch->kernel, {}, step.where});
        const auto x = constantOf(launch->block[0]);
        const auto y = constantOf(launch->block[1]);
        const auto z = constantOf(launch->block[2]);
        if (x && y && z)
            launches.back().shape = {launch->kernel, {}, {*x, *y, *z}, constantOf(launch->sharedBytes).value_or(0)};
    }
}

std::vector<PlannedLaunch> launchesOf(const Job& job) {
    std::vector<PlannedLaunch> launches;
    collect(job.steps, launches);
    return launches;
}

} // namespace

std::vector<LaunchShape> plannedLaunches(const Job& job) {
    std::vector<LaunchShape> shapes;
    for (const PlannedLaunch& launch : launchesOf(job))
        if (launch.shape)
            shapes.push_back(*launch.shape);
    return shapes;
}

std::vector<KernelFigures> kernelFiguresOf(std::span<const std::string> kernels, const ResourcesByKernel& resources,
                                           std::span<const LaunchShape> launches, const Card& card) {
    std::vector<KernelFigures> figures;
    for (const std::string& name : kernels) {
        const auto first = std::ranges::find(launches, name, &LaunchShape::kernel);
        const LaunchShape shape = first == launches.end() ? LaunchShape{.block = {largestBlock}} : *first;
        const int threads = static_cast<int>(shape.block.volume());
        const int shared = static_cast<int>(shape.dynamicSharedBytes);
        const KernelResources& own = resources.at(name);
        figures.push_back({name, own, threads, shared, computeOccupancy(card, own, threads, shared),
                           occupancySteps(card, own, threads, shared)});
    }
    return figures;
}

std::optional<OccupancyStep> nextStepOf(const KernelFigures& kernel) {
    std::optional<OccupancyStep> next;
    for (const OccupancyStep& step : kernel.occupancySteps)
        if (step.fraction > kernel.occupancy.fraction)
            next = step;
    return next;
}

std::map<std::string, KernelFacts> kernelFactsOf(std::span<const KernelFigures> baseline,
                                                 std::span<const Job* const> jobs) {
    std::map<std::string, KernelFacts> facts;
    for (const KernelFigures& kernel : baseline) {
        facts[kernel.name] = {kernel.resources, kernel.blockThreads};
        if (const std::optional<OccupancyStep> step = nextStepOf(kernel))
            facts[kernel.name].nextStepRegisters = step->maxRegisters;
    }
    for (const Job* job : jobs) {
        for (const PlannedLaunch& launch : launchesOf(*job)) {
            std::optional<int>& threads = facts[launch.kernel].blockThreads;
            if (threads && launch.shape)
                threads = std::max(*threads, static_cast<int>(launch.shape->block.volume()));
            else
                threads.reset();
        }
    }
    return facts;
}

Result<void> checkLaunchesFit(const Job& job, const ResourcesByKernel& resources, const Card& card) {
    for (const PlannedLaunch& launch : launchesOf(job)) {
        if (!launch.shape)
            continue;
        const KernelResources& own = resources.at(launch.kernel);
        const int threads = static_cast<int>(launch.shape->block.volume());
        const std::uint32_t dynamic = launch.shape->dynamicSharedBytes;
        if (computeOccupancy(card, own, threads, static_cast<int>(dynamic)).blocksPerSm == 0)
            return badInput(launch.where,
                            fmt::format("a block of '{}' does not fit on {}: it has {} threads of {} registers each, "
                                        "and {} bytes of shared memory",
                                        launch.kernel, card.name, threads, own.registers,
                                        std::uint64_t{dynamic} + own.staticSharedBytes),
                            fmt::format("a block can have {} registers and {} bytes of shared memory",
                                        card.gpu.registersPerSm, card.gpu.sharedBytesPerBlockOptIn));
    }
    return {};
}

} // namespace leeway
