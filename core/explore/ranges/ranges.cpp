#include "core/explore/ranges/ranges.h"

#include "core/explore/evaluator.h"
#include "core/explore/ranges/marks.h"
#include "core/explore/ranges/source_flags.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

using FlagKind = ValueFlag::Kind;

constexpr double underflowingShare = 0.1;

double tinyShareOf(const SeenValues& range) {
    return range.nonZero == 0 ? 0 : static_cast<double>(range.tiny) / static_cast<double>(range.nonZero);
}

void setRange(SiteValues& values, const SeenValues& range, bool holdsFloats) {
    if (!range.hasFinite() && range.nonFinite == 0) {
        values.whyNoRange = "no number is written to it in this run";
        return;
    }
    values.range = range;
    if (holdsFloats && !fits(ScalarType::F16, range.largestMagnitude()))
        values.flags.push_back({FlagKind::OverflowsF16});
    if (holdsFloats && tinyShareOf(range) >= underflowingShare)
        values.flags.push_back({FlagKind::UnderflowsF16});
}

SiteValues valuesOfVariable(VariableId id, const Result<RecordedRanges>& recorded) {
    SiteValues values{.whyNoRange = recorded ? "it is seen only as part of the whole" : "the run did not finish"};
    if (recorded && recorded->variables.contains(id))
        setRange(values = {}, recorded->variables.at(id), true);
    else if (recorded && recorded->unwatched.contains(id))
        values.whyNoRange = recorded->unwatched.at(id).reason;
    return values;
}

Ranges gather(Explorer::Parts parts, const Result<RecordedRanges>& recorded) {
    const SourceModel& source = parts.builder.source();
    const Job& job = parts.evaluator.job();
    const SourceFlags found = sourceFlagsOf(source, job);
    Ranges ranges{.runFailure = recorded ? std::nullopt : std::optional(recorded.error())};
    for (const Site& site : parts.builder.sites()) {
        if (site.kind == SiteKind::Buffer) {
            const BufferIndex index = job.indexOf(site.id);
            const JobBuffer& buffer = job.buffers[index];
            SiteValues& values = ranges.sites[site.id];
            if (recorded)
                setRange(values, recorded->buffers[index], buffer.structs || isFloat(buffer.type));
            else
                values.whyNoRange = "the run did not finish";
            std::ranges::copy(found.buffers[index], std::back_inserter(values.flags));
        } else if (site.isVariable() && source.variables[site.node].element != Variable::Element::NoFloats) {
            SiteValues& values = ranges.sites[site.id] = valuesOfVariable(site.node, recorded);
            std::ranges::copy(found.variables[site.node], std::back_inserter(values.flags));
        }
    }
    return ranges;
}

} // namespace

std::string_view nameOf(FlagKind kind) {
    constexpr std::array<std::string_view, 7> names{"overflows_f16",   "underflows_f16",     "accumulator",
                                                    "reaches_address", "reaches_loop_bound", "reaches_barrier",
                                                    "reaches_branch"};
    return names[static_cast<std::size_t>(kind)];
}

std::string_view titleOf(FlagKind kind) {
    constexpr std::array<std::string_view, 7> titles{"overflows f16",      "underflows f16",       "accumulator",
                                                     "reaches an address", "reaches a loop bound", "reaches a barrier",
                                                     "reaches a branch"};
    return titles[static_cast<std::size_t>(kind)];
}

bool SiteValues::has(FlagKind kind) const {
    return std::ranges::count(flags, kind, &ValueFlag::kind) > 0;
}

bool SiteValues::steersControl() const {
    return has(FlagKind::ReachesAddress) || has(FlagKind::ReachesLoopBound) || has(FlagKind::ReachesBarrier);
}

bool SiteValues::needsBf16() const {
    return (has(FlagKind::OverflowsF16) || has(FlagKind::UnderflowsF16)) &&
           fits(ScalarType::BF16, range->largestMagnitude());
}

Result<std::shared_ptr<const Ranges>> rangesOf(Explorer::Parts parts, const Control& control,
                                               std::optional<Seconds> limit) {
    std::shared_ptr<const Ranges>& kept = parts.evaluator.keptRanges();
    if (kept)
        return kept;
    RunOptions options = parts.environment.runOptions;
    const bool isHurried = limit && *limit < options.timeout;
    options.timeout = isHurried ? *limit : options.timeout;
    const Control quietly{control.stop,
                          [&](const Progress& progress) { control.report("recording ranges", progress.fraction); }};
    const Result<RecordedRanges> recorded = recordRanges(parts, options, quietly);
    if (!recorded && recorded.error().kind == ErrorKind::Cancelled)
        return cancelled();
    auto ranges = std::make_shared<const Ranges>(gather(parts, recorded));
    if (recorded || !isHurried)
        kept = ranges;
    return ranges;
}

std::string explain(const ValueFlag& flag, const SiteValues& values) {
    const std::string place = fmt::format("{}:{}", flag.where.file, flag.where.line);
    const char* remedy = values.needsBf16() ? "bf16 has the range" : "it is out of bf16's range too";
    switch (flag.kind) {
    case FlagKind::OverflowsF16:
        return fmt::format("Its magnitude gets to {:.3g}, and f16 ends at 65504; {}.", values.range->largestMagnitude(),
                           remedy);
    case FlagKind::UnderflowsF16:
        return fmt::format("{:.0f} % of its non-zero values lie below {:.2g}, where f16 has fewer digits than bf16.",
                           100 * tinyShareOf(*values.range), SeenValues::tinyMagnitude);
    case FlagKind::Accumulator:
        return fmt::format("It is added to again and again at {}, so roundings pile up.", place);
    case FlagKind::ReachesAddress:
        return fmt::format("The address at {} is made from it, so a rounding can pick another element.", place);
    case FlagKind::ReachesLoopBound:
        return fmt::format("It is tested at {} to end a loop, so a rounding can change how long that runs.", place);
    case FlagKind::ReachesBarrier:
        return fmt::format("It is tested at {} on the way to a barrier, so a rounding can part the threads.", place);
    case FlagKind::ReachesBranch: break;
    }
    return fmt::format("It is tested at {}, so a rounding can flip the outcome.", place);
}

std::string rangeText(const SiteValues& values) {
    if (!values.range)
        return "no range: " + values.whyNoRange;
    const SeenValues& range = *values.range;
    if (!range.hasFinite())
        return "never finite";
    std::string text = range.minimum == range.maximum ? fmt::format("always {:.4g}", range.minimum)
                                                      : fmt::format("{:.4g} to {:.4g}", range.minimum, range.maximum);
    if (range.nonZero > 0 && range.minimum <= 0 && range.maximum >= 0)
        text += fmt::format(", smallest magnitude {:.2g}", range.smallestMagnitude);
    return range.nonFinite > 0 ? text + ", or not finite" : text;
}

} // namespace leeway
