#include "app/cli/report.h"

#include "app/cli/launch_report.h"
#include "app/cli/race_text.h"
#include "app/cli/text_table.h"
#include "core/advice/advice.h"
#include "core/advice/costs.h"
#include "core/advice/units.h"
#include "core/explore/bands.h"
#include "core/explore/errors/rescore.h"
#include "core/explore/races/race_check.h"
#include "core/quality/outside_metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace leeway::cli {

namespace {

std::string occupancyText(const KernelFigures& kernel) {
    return fmt::format("{:.3g} % (limit: {})", kernel.occupancy.fraction * 100, nameOf(kernel.occupancy.limitedBy));
}

std::string withBand(const std::string& figure, std::optional<double> band) {
    return band ? figure + ' ' + bandText(*band) : figure;
}

std::string timeText(const Figures& figures) {
    const TimeFigure& time = figures.time;
    return withBand(
        fmt::format("{:.4g}{} ms", time.ms, time.spreadMs ? fmt::format(" ± {:.2g}", *time.spreadMs / 2) : ""),
        timeBandOf(figures));
}

/// `1.04x ±10 % (modelled, a40: no clear difference)`.
std::string speedupText(const Variant& variant) {
    const Figures& figures = variant.figures;
    const Verdict verdict = verdictOf(figures);
    const std::string_view doubt = verdict == Verdict::Unclear  ? ": no clear difference"
                                   : verdict == Verdict::NoBand ? ": no error band"
                                                                : "";
    const std::string speedup = fmt::format("{:.2f}x", figures.speedup);
    const bool baseline = variant.plan.empty();
    return fmt::format("{} ({}, {}{})", baseline ? speedup : withBand(speedup, speedupBandOf(figures)),
                       nameOf(figures.time.basis), figures.device, baseline ? "" : doubt);
}

std::string adviceText(const Comparison& comparison) {
    std::string text;
    for (const Variant* shown : {&comparison.baseline, comparison.variant})
        if (const LaunchPerformance* busiest = shown ? busiestLaunch(*shown) : nullptr)
            text += fmt::format("{} (modelled): {}\n", shown == comparison.variant ? "variant" : "baseline",
                                adviseOn(*shown, *busiest, comparison.inventory).sentence);
    return text.empty() ? text : "\n" + text;
}

std::string_view outputBasis(const Figures& figures) {
    return isErrorMeasured(figures) ? "measured" : "emulated";
}

std::string offersText(const std::vector<Offer>& offers) {
    std::vector<std::string> taken;
    std::map<std::string, std::vector<std::string>> declinedBecause;
    for (const Offer& offer : offers) {
        (offer.declined ? declinedBecause[*offer.declined] : taken).push_back(offer.technique);
        for (const auto& [key, value] : offer.suggested)
            taken.back() += fmt::format(" ({}={})", key, value);
    }
    for (const auto& [reason, techniques] : declinedBecause)
        taken.push_back(fmt::format("[no {}: {}]", fmt::join(techniques, " or "), reason));
    return fmt::format("{}", fmt::join(taken, ", "));
}

std::string choiceText(const Choice& choice, const Inventory& inventory) {
    const auto technique = std::ranges::find(inventory.techniques, choice.technique, &TechniqueInfo::name);
    const bool isMarked = technique != inventory.techniques.end() && technique->changesInterface;
    return fmt::format("  --apply {}{}\n", toString(choice), isMarked ? "  # changes the kernels' interface" : "");
}

std::string patternsText(const Inventory& inventory, const BufferStudy& study) {
    std::vector<Row> rows{{"ACCESS TO", "BY", "PATTERN", "BASIS"}};
    for (const auto& [site, offers] : inventory.sites)
        for (const BufferAccess& access : accessesTo(site.kind == SiteKind::Buffer ? site.id : "", study.accesses))
            rows.push_back({site.id, access.kernel + (access.writes ? " writes" : " reads"),
                            std::string(access.pattern() ? nameOf(*access.pattern()) : "unknown"), basisOf(access)});
    if (rows.size() == 1)
        return {};
    std::string text = tabulate(rows);
    if (const std::optional<Error>& failure = study.traceFailure)
        text += fmt::format("no trace: {}\n", inOneLine(*failure));
    return text + "\n";
}

std::string rangesText(const Inventory& inventory, const Ranges& ranges) {
    std::vector<Row> rows{{"VALUES OF", "RANGE (emulated)", "FLAGS"}};
    for (const auto& [site, offers] : inventory.sites) {
        const auto found = ranges.sites.find(site.id);
        if (found == ranges.sites.end() || (ranges.runFailure && found->second.flags.empty()))
            continue;
        const SiteValues& values = found->second;
        std::vector<std::string> flags;
        flags.reserve(values.flags.size());
        for (const ValueFlag& flag : values.flags)
            flags.push_back(std::string(titleOf(flag.kind)) +
                            (flag.where.line > 0 ? fmt::format(" ({}:{})", flag.where.file, flag.where.line) : ""));
        rows.push_back({site.id, values.range ? rangeText(values) : "none",
                        fmt::format("{}{}", fmt::join(flags, ", "), values.needsBf16() ? "; use bf16" : "")});
        if (!values.range && !ranges.runFailure)
            rows.back().back() += fmt::format("{}[{}]", flags.empty() ? "" : " ", rangeText(values));
    }
    std::string text = rows.size() > 1 ? tabulate(rows) : "";
    if (const std::optional<Error>& failure = ranges.runFailure)
        text += fmt::format("no ranges: {}{}\n", inOneLine(*failure),
                            failure->kind == ErrorKind::Timeout ? "; --time-limit gives it longer" : "");
    return text.empty() ? text : text + "\n";
}

std::string qualityText(const Quality& quality) {
    std::string text = quality.nonFinite > 0 ? "over the finite elements, " : "";
    std::vector<Metric> shown{Metric::Nrmse, Metric::MaxAbs, Metric::MeanRelative};
    if (outsideMetricOf(quality.metric))
        shown.insert(shown.begin(), quality.metric);
    for (const Metric metric : shown)
        if (const auto value = quality.metrics.find(metric); value != quality.metrics.end())
            text += fmt::format("{} {:.3g}, ", nameOf(metric), value->second);
    if (quality.psnrDb && std::isfinite(*quality.psnrDb))
        text += fmt::format("PSNR {:.1f} dB, ", *quality.psnrDb);
    if (quality.ssim)
        text += fmt::format("SSIM {:.4f}, ", *quality.ssim);
    return text + fmt::format("{} differ, {} not finite", quality.mismatches, quality.nonFinite);
}

std::vector<Row> figureRows(const Comparison& comparison) {
    const Figures& baseline = comparison.baseline.figures;
    std::vector<Row> rows{{"", "baseline", comparison.variant ? "variant" : ""}};
    const auto add = [&](const std::string& label, auto cell) {
        rows.push_back({label, fmt::format("{}", cell(baseline))});
        if (comparison.variant)
            rows.back().push_back(fmt::format("{}", cell(comparison.variant->figures)));
    };
    for (std::size_t k = 0; k < baseline.kernels.size(); ++k) {
        rows.push_back({"kernel " + baseline.kernels[k].name + " (compiled)"});
        add("  registers", [k](const Figures& f) { return f.kernels[k].resources.registers; });
        add("  spill bytes", [k](const Figures& f) { return f.kernels[k].resources.spillStoreBytes; });
        add("  shared bytes", [k](const Figures& f) {
            return f.kernels[k].resources.staticSharedBytes + f.kernels[k].dynamicSharedBytes;
        });
        add("  occupancy", [k](const Figures& f) { return occupancyText(f.kernels[k]); });
    }
    if (baseline.counters) {
        rows.push_back({"counters (emulated)"});
        add("  warp instructions", [](const Figures& f) { return f.counters->warpInstructions; });
        add("  global sectors", [](const Figures& f) { return f.counters->globalSectors(); });
        add("  bank conflicts", [](const Figures& f) { return f.counters->bankConflicts; });
    }
    add(fmt::format("time ({})", nameOf(baseline.time.basis)), [](const Figures& f) { return timeText(f); });
    if (baseline.time.basis == TimeBasis::Measured && baseline.model)
        add("  modelled", [](const Figures& f) {
            return f.model ? withBand(fmt::format("{:.4g} ms", f.model->ms), f.model->timeBand) : "";
        });
    if (!baseline.time.bound.empty())
        add("  bound by", [](const Figures& f) { return f.time.bound; });
    std::vector<std::string> params;
    params.reserve(baseline.time.params.size());
    for (const auto& [name, value] : baseline.time.params)
        params.push_back(fmt::format("{} = {}", name, value));
    if (!params.empty())
        rows.push_back({fmt::format("  at {}", fmt::join(params, ", "))});
    if (comparison.variant && comparison.variant->figures.conversion)
        add("one-off conversion (modelled)",
            [](const Figures& f) { return f.conversion ? fmt::format("{:.4g} ms", f.conversion->ms) : ""; });
    if (baseline.measuredJoules)
        add("energy (measured)",
            [](const Figures& f) { return f.measuredJoules ? quantityText(*f.measuredJoules, "J") : ""; });
    if (baseline.model)
        add(baseline.measuredJoules ? "  modelled" : "energy (modelled)", [](const Figures& f) {
            return f.model ? withBand(quantityText(f.model->joules, "J"), f.model->energyBand) : "";
        });
    if (comparison.reference != Reference::Baseline)
        add(fmt::format("error {} ({})", againstText(comparison.reference), outputBasis(baseline)),
            [](const Figures& f) { return errorText(f.error); });
    if (baseline.noise)
        rows.push_back({"noise between two runs", errorText(baseline.noise)});
    return rows;
}

} // namespace

std::string errorText(std::optional<double> fraction) {
    return fraction ? fmt::format("{:.3g} %", *fraction * 100) : "not finite";
}

std::string asText(const Inspection& inspection) {
    std::vector<Row> sites{{"SITE", "KIND", "WHERE", "WHAT", "TECHNIQUES"}};
    constexpr std::size_t longestLabel = 44;
    for (const auto& [site, offers] : inspection.inventory.sites)
        sites.push_back(
            {site.id, std::string(nameOf(site.kind)), fmt::format("{}:{}", site.where.file, site.where.line),
             fmt::format("{:.{}}", site.type.empty() ? site.label : site.type, longestLabel), offersText(offers)});

    std::vector<Row> kernels{
        {"KERNEL", "REGISTERS", "SPILL BYTES", "SHARED BYTES", "OCCUPANCY ON " + inspection.device}};
    for (const KernelFigures& kernel : inspection.kernels)
        kernels.push_back(
            {kernel.name, std::to_string(kernel.resources.registers), std::to_string(kernel.resources.spillStoreBytes),
             std::to_string(kernel.resources.staticSharedBytes + kernel.dynamicSharedBytes), occupancyText(kernel)});

    std::vector<Row> variants{
        {"VARIANT", "SPEED-UP", inspection.reference == Reference::F64 ? "ERROR AGAINST FP64" : "ERROR", "PLAN"}};
    for (const Variant& variant : inspection.savedVariants) {
        const Figures& figures = variant.figures;
        variants.push_back({variant.name, speedupText(variant),
                            fmt::format("{} ({})", errorText(figures.error), outputBasis(figures)),
                            choicesText(variant.plan)});
    }
    return tabulate(sites) + "\n" +
           (inspection.buffers ? patternsText(inspection.inventory, *inspection.buffers) : "") +
           (inspection.ranges ? rangesText(inspection.inventory, *inspection.ranges) : "") + tabulate(kernels) +
           (variants.size() > 1 ? "\n" + tabulate(variants) : "");
}

std::string asText(const Comparison& comparison) {
    const Figures& baseline = comparison.baseline.figures;
    std::string text = fmt::format("backend {}, card {}\n", baseline.backend, baseline.device);
    const Variant* variant = comparison.variant;
    for (const Choice& choice : variant ? variant->plan : Plan())
        text += choiceText(choice, comparison.inventory);
    text += "\n" + tabulate(figureRows(comparison));
    for (const Variant* shown : {&comparison.baseline, variant})
        if (shown && !shown->printed.empty())
            text += fmt::format("\nthe {} printed:\n{}\n", shown == variant ? "variant" : "baseline", shown->printed);
    const bool profiles = comparison.of == Comparison::Of::Performance;
    text += profiles ? launchesText(comparison) : adviceText(comparison) + racesText(comparison);
    if (!variant)
        return text;

    text += "\n";
    const Figures& figures = variant->figures;
    for (const auto& [name, quality] : figures.outputs)
        text += fmt::format("output {}, scored by {}: {}\n", name, nameOf(quality.metric), qualityText(quality));
    if (figures.time.basis == TimeBasis::Measured && figures.modelledSpeedup)
        text += fmt::format("the model gives {}\n",
                            withBand(fmt::format("{:.2f}x", *figures.modelledSpeedup), figures.speedupBand));
    text += "speed-up " + speedupText(*variant);
    return text + (profiles ? "\n"
                            : fmt::format(", error {} ({}{})\n", errorText(figures.error), outputBasis(figures),
                                          comparison.reference == Reference::F64 ? ", against an fp64 run" : ""));
}

std::string asText(const Calibration& calibration) {
    std::vector<Row> rows{{"FIGURE", "VALUE", "BASIS", "MEANING"}};
    for (const CardFigure& figure : cardFigures()) {
        const auto entry = std::ranges::find(calibration.entries, figure.name, &CardEntry::figure);
        if (!figure.isDrivers)
            rows.push_back({std::string(figure.name), fmt::format("{:.4g}", figure.get(calibration.card)),
                            entry == calibration.entries.end() ? "estimate" : entry->basis,
                            std::string(figure.meaning)});
    }
    return fmt::format("{}\nwrote {}, the card '{}'\n", tabulate(rows), calibration.file.string(),
                       calibration.card.name);
}

} // namespace leeway::cli
