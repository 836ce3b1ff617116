#include "core/labs/figures.h"

#include "core/advice/costs.h"
#include "core/explore/races/race_check.h"
#include "core/explore/ranges/ranges.h"
#include "core/explore/registers/find_holders.h"
#include "core/labs/patterns.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leeway::labs {

namespace {

using Value = std::optional<double>;

/// One variant, as far as it has been studied.
struct Subject {
    const Figures& figures;
    const KernelFigures* kernel = nullptr;
    const LaunchPerformance* launch = nullptr;
    std::optional<KernelRegisters> registers;
    std::optional<SeenValues> range;
    std::string siteId;
};

/// What a figure is read from. It is not known if the subject lacks that.
enum class Source { Run, Kernel, Launch, Holders, SiteHolders, SiteRange };

struct FigureRule {
    FigureName name;
    Source source;
    Value (*read)(const Subject&);
};

Value nextStepOf(const KernelFigures& kernel) {
    Value registers;
    for (const OccupancyStep& step : kernel.occupancySteps)
        if (step.fraction > kernel.occupancy.fraction)
            registers = step.maxRegisters;
    return registers;
}

Value worstSsimOf(const Figures& figures) {
    Value worst;
    for (const auto& [name, quality] : figures.outputs)
        if (quality.ssim)
            worst = std::min(worst.value_or(1), *quality.ssim);
    return figures.outputs.empty() ? 1 : worst;
}

Value nonFiniteOf(const Figures& figures) {
    double count = 0;
    for (const auto& [name, quality] : figures.outputs)
        count += quality.nonFinite;
    return count;
}

double sectorUseOf(const MemoryTraffic& memory) {
    const double asked = memory.l1.readBytes + memory.l1.writtenBytes - memory.localBytes;
    return memory.usedBytes < asked ? memory.usedBytes / asked : 1;
}

template <Bound... Bounds>
Value isLimitedBy(const Subject& s) {
    return !s.launch->loads.empty() && ((s.launch->loads.front().resource == Bounds) || ...);
}

template <Limiter Which>
Value runsOutOf(const Subject& s) {
    return s.kernel->occupancy.limitedBy == Which;
}

using S = const Subject&;
using enum Source;

constexpr FigureRule figureRules[] = {
    {{"registers", "registers", ""}, Kernel, [](S s) -> Value { return s.kernel->resources.registers; }},
    {{"spill_bytes", "spill", " B"}, Kernel, [](S s) -> Value { return s.kernel->resources.spillStoreBytes; }},
    {{"shared_bytes", "shared memory", " B"},
     Kernel,
     [](S s) -> Value { return s.kernel->resources.staticSharedBytes + s.kernel->dynamicSharedBytes; }},
    {{"block_threads", "threads in a block", ""}, Kernel, [](S s) -> Value { return s.kernel->blockThreads; }},
    {{"blocks", "blocks on an SM", ""}, Kernel, [](S s) -> Value { return s.kernel->occupancy.blocksPerSm; }},
    {{"warps", "warps on an SM", ""}, Kernel, [](S s) -> Value { return s.kernel->occupancy.warpsPerSm; }},
    {{"occupancy_percent", "occupancy", " %"}, Kernel, [](S s) -> Value { return 100 * s.kernel->occupancy.fraction; }},
    {{"next_step_registers", "registers at the next step", ""}, Kernel, [](S s) { return nextStepOf(*s.kernel); }},
    {{"out_of_registers", "limited by registers", ""}, Kernel, runsOutOf<Limiter::Registers>},
    {{"out_of_shared", "limited by shared memory", ""}, Kernel, runsOutOf<Limiter::SharedMemory>},
    {{"out_of_blocks", "limited by blocks", ""}, Kernel, runsOutOf<Limiter::Blocks>},
    {{"out_of_warps", "limited by warps", ""}, Kernel, runsOutOf<Limiter::Warps>},

    {{"error_percent", "error (emulated)", " %"},
     Run,
     [](S s) -> Value { return 100 * s.figures.error.value_or(HUGE_VAL); }},
    {{"ssim", "SSIM (emulated)", ""}, Run, [](S s) { return worstSsimOf(s.figures); }},
    {{"non_finite", "NaN or inf (emulated)", ""}, Run, [](S s) { return nonFiniteOf(s.figures); }},
    {{"races", "races (emulated)", ""},
     Run,
     [](S s) { return s.figures.races ? Value(s.figures.races->count()) : std::nullopt; }},
    {{"warp_instructions", "warp instructions (emulated)", ""},
     Run,
     [](S s) { return s.figures.counters ? Value(s.figures.counters->warpInstructions) : std::nullopt; }},
    {{"speedup", "speed-up (modelled)", "×"}, Run, [](S s) -> Value { return s.figures.speedup; }},
    {{"time_us", "time (modelled)", " µs"}, Run, [](S s) -> Value { return s.figures.time.ms * 1e3; }},

    {{"sector_use_percent", "share of each sector used (modelled)", " %"},
     Launch,
     [](S s) -> Value { return 100 * sectorUseOf(s.launch->memory); }},
    {{"l1_evicted_percent", "L1 capacity and associativity misses (modelled)", " %"},
     Launch,
     [](S s) -> Value {
         return 100 * (s.launch->memory.l1.misses.capacity + s.launch->memory.l1.misses.associativity);
     }},
    {{"l1_hit_percent", "L1 hit rate (modelled)", " %"},
     Launch,
     [](S s) -> Value { return 100 * s.launch->memory.l1.hitRate; }},
    {{"l2_hit_percent", "L2 hit rate (modelled)", " %"},
     Launch,
     [](S s) -> Value { return 100 * s.launch->memory.l2.hitRate; }},
    {{"dram_mb", "DRAM traffic (modelled)", " MB"}, Launch, [](S s) -> Value { return dramBytesOf(*s.launch) / 1e6; }},
    {{"local_mb", "local memory traffic (modelled)", " MB"},
     Launch,
     [](S s) -> Value { return s.launch->memory.localBytes / 1e6; }},
    {{"shared_passes", "shared-memory passes (modelled)", ""},
     Launch,
     [](S s) -> Value { return s.launch->memory.sharedPasses; }},
    {{"bank_conflicts", "bank conflicts (modelled)", ""},
     Launch,
     [](S s) -> Value { return s.launch->memory.bankConflicts; }},
    {{"bound_by_latency", "bound by latency", ""}, Launch, isLimitedBy<Bound::Latency>},
    {{"bound_by_instructions", "bound by instructions", ""},
     Launch,
     isLimitedBy<Bound::Issue, Bound::Fp64, Bound::Fp32, Bound::Fp16, Bound::Integer, Bound::Conversions,
                 Bound::SpecialFunctions, Bound::Tensor>},
    {{"bound_by_banks", "bound by bank conflicts", ""}, Launch, isLimitedBy<Bound::BankConflicts>},
    {{"bound_by_spills", "bound by spills", ""}, Launch, isLimitedBy<Bound::Spills>},
    {{"bound_by_l1", "bound by L1 bandwidth", ""}, Launch, isLimitedBy<Bound::L1Bandwidth>},
    {{"bound_by_l2", "bound by L2 bandwidth", ""}, Launch, isLimitedBy<Bound::L2Bandwidth>},
    {{"bound_by_dram", "bound by DRAM bandwidth", ""}, Launch, isLimitedBy<Bound::DramBandwidth>},

    {{"live", "live at the peak", ""}, Holders, [](S s) -> Value { return s.registers->code().liveAtPeak(); }},
    {{"site_registers", "held at the peak", ""},
     SiteHolders,
     [](S s) -> Value {
         double held = 0;
         for (const Share& share : sharesAt(s.registers->code(), s.registers->code().peak))
             held += s.registers->holders[share.holder].site == s.siteId ? share.registers : 0;
         return held;
     }},
    {{"site_min", "least value", ""}, SiteRange, [](S s) -> Value { return s.range->minimum; }},
    {{"site_max", "greatest value", ""}, SiteRange, [](S s) -> Value { return s.range->maximum; }},
    {{"site_smallest", "value nearest to zero", ""},
     SiteRange,
     [](S s) -> Value { return s.range->smallestMagnitude; }},
};

bool isKnown(const Subject& subject, Source source) {
    switch (source) {
    case Kernel: return subject.kernel != nullptr;
    case Launch: return subject.launch != nullptr;
    case Holders:
    case SiteHolders: return subject.registers.has_value();
    case SiteRange: return subject.range && subject.range->hasFinite();
    case Run: break;
    }
    return true;
}

Result<std::string> siteIdOf(const Explorer& explorer, const Step& step) {
    for (const SiteOffers& each : explorer.inventory().sites)
        if (namesSite(step.site, each.site.id))
            return each.site.id;
    return badInput(step.where, fmt::format("the step's workload has no site '{}'", step.site),
                    "leeway inspect lists them");
}

Result<Readings> readingsOf(Explorer& explorer, const Step& step, const Variant& variant, const Control& control) {
    Subject subject{.figures = variant.figures, .launch = busiestLaunch(variant)};
    for (const KernelFigures& kernel : variant.figures.kernels)
        if (!subject.kernel || (subject.launch && kernel.name == subject.launch->shape.kernel))
            subject.kernel = &kernel;
    if (!step.site.empty())
        subject.siteId = LEEWAY_TRY(siteIdOf(explorer, step));

    const auto needs = [&](Source source) {
        return std::ranges::any_of(step.uses, [&](std::size_t figure) { return figureRules[figure].source == source; });
    };
    if (subject.kernel && (needs(Holders) || needs(SiteHolders)))
        for (KernelRegisters& kernel : LEEWAY_TRY(findHolders(explorer, variant.plan, control)))
            if (kernel.name == subject.kernel->name)
                subject.registers = std::move(kernel);
    if (needs(SiteRange)) {
        const std::shared_ptr<const Ranges> ranges = LEEWAY_TRY(rangesOf(explorer.parts(), control));
        if (const auto found = ranges->sites.find(subject.siteId); found != ranges->sites.end())
            subject.range = found->second.range;
    }

    Readings readings;
    for (const std::size_t figure : step.uses) {
        const FigureRule& rule = figureRules[figure];
        if (const Value value = isKnown(subject, rule.source) ? rule.read(subject) : std::nullopt)
            readings.emplace(rule.name.name, *value);
    }
    return readings;
}

} // namespace

const std::vector<FigureName>& figureNames() {
    static const std::vector<FigureName> names = [] {
        std::vector<FigureName> all;
        std::ranges::transform(figureRules, std::back_inserter(all), &FigureRule::name);
        return all;
    }();
    return names;
}

bool isOfSite(std::size_t figure) {
    return figureRules[figure].source == SiteHolders || figureRules[figure].source == SiteRange;
}

Result<Observation> observe(Explorer& explorer, const Step& step, const Variant& exact, const Variant& variant,
                            const Control& control) {
    Observation seen{.plan = variant.plan};
    seen.exact = LEEWAY_TRY(readingsOf(explorer, step, exact, control));
    seen.variant = variant.plan.empty() ? seen.exact : LEEWAY_TRY(readingsOf(explorer, step, variant, control));
    return seen;
}

std::string valueText(double value) {
    if (!std::isfinite(value))
        return "not finite";
    if (std::abs(value) >= 100 && std::abs(value) < 1e15)
        return fmt::format("{:.0f}", value);
    // Halves go up, as they do in the window.
    return fmt::format("{:.3g}", value * (1 + 1e-12));
}

std::string readingText(std::string_view name, double value) {
    const auto found = std::ranges::find(figureNames(), name, &FigureName::name);
    const FigureName figure = found == figureNames().end() ? FigureName{name, name, ""} : *found;
    return fmt::format("{} {}{}", figure.label, valueText(value), std::isfinite(value) ? figure.unit : "");
}

} // namespace leeway::labs
