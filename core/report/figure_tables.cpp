#include "core/report/figure_tables.h"

#include "core/advice/units.h"
#include "core/display/figure_words.h"
#include "core/explore/bands.h"
#include "core/explore/races/race_check.h"

#include <algorithm>
#include <cmath>

namespace leeway::report {

namespace {

Html withBand(const std::string& figure, std::optional<double> band) {
    return band ? html(R"({} <span class="band">{}</span>)", figure, bandText(*band)) : escaped(figure);
}

Html speedupOf(const Variant& variant) {
    return withBand(words::speedup(variant.figures.speedup),
                    variant.plan.empty() ? std::nullopt : speedupBandOf(variant.figures));
}

std::string timeBasisOf(const Figures& figures) {
    return fmt::format("{}, {}", nameOf(figures.time.basis), figures.device);
}

Html small(std::string_view text) {
    return text.empty() ? Html() : html("<small>{}</small>", text);
}

Html tile(std::string_view title, const Html& figure, std::string_view basis, std::string_view more = {}) {
    return html("<div><dt>{}</dt><dd><b>{}</b>{}{}</dd></div>", title, figure, small(basis), small(more));
}

/// `40 → 32`, or the figure alone where it has not changed.
Html change(const std::string& before, const std::string& after) {
    return before == after ? escaped(after) : html(R"(<span class="band">{} →</span> <b>{}</b>)", before, after);
}

Html table(const Html& head, const Html& rows) {
    return rows.empty()
               ? rows
               : html("<div class=\"table\"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>\n", head,
                      rows);
}

Html kernelTable(const Figures& figures, const Figures& exact) {
    using Column = std::string (*)(const KernelFigures&);
    constexpr std::array<Column, 5> columns{
        [](const KernelFigures& k) { return std::to_string(k.resources.registers); },
        [](const KernelFigures& k) { return capacityText(k.resources.spillStoreBytes); },
        [](const KernelFigures& k) { return capacityText(1.0 * k.resources.staticSharedBytes + k.dynamicSharedBytes); },
        [](const KernelFigures& k) { return words::percent(k.occupancy.fraction); },
        [](const KernelFigures& k) { return std::string(nameOf(k.occupancy.limitedBy)); }};
    Html rows;
    for (const KernelFigures& kernel : figures.kernels) {
        const auto before = std::ranges::find(exact.kernels, kernel.name, &KernelFigures::name);
        Html cells;
        for (const Column textOf : columns)
            cells +=
                html("<td>{}</td>", change(textOf(before == exact.kernels.end() ? kernel : *before), textOf(kernel)));
        rows += html("<tr><th><code>{}</code></th>{}</tr>", kernel.name, cells);
    }
    return table({"<th>Kernel (compiled)</th><th>Registers</th><th>Spill</th><th>Shared memory</th><th>Occupancy</th>"
                  "<th>Limited by</th>"},
                 rows);
}

Html outputTable(const Figures& figures) {
    Html rows;
    for (const auto& [name, quality] : figures.outputs) {
        const auto largest = quality.metrics.find(Metric::MaxAbs);
        rows += html("<tr><th><code>{}</code></th><td><span class=\"band\">{}</span> <b>{}</b></td><td>{}</td>"
                     "<td>{}</td><td>{}</td><td>{}</td></tr>",
                     name, words::titleOf(quality.metric),
                     quality.error ? words::metric(quality.metric, *quality.error) : "not finite",
                     largest == quality.metrics.end() ? "–" : words::number(largest->second),
                     !quality.psnrDb               ? "–"
                     : std::isinf(*quality.psnrDb) ? "∞"
                                                   : fmt::format("{:.1f} dB", *quality.psnrDb),
                     quality.ssim ? fmt::format("{:.4f}", *quality.ssim) : "–", quality.nonFinite);
    }
    return table(html("<th>Output ({})</th><th>Error</th><th>Largest difference</th><th>PSNR</th><th>SSIM</th>"
                      "<th>NaN or infinity</th>",
                      words::errorBasis(figures)),
                 rows);
}

Html countersOf(const Figures& figures, const Figures& exact) {
    Html text;
    if (figures.counters) {
        const Counters& own = *figures.counters;
        const Counters before = exact.counters.value_or(own);
        const auto count = [](std::uint64_t from, std::uint64_t to) {
            return change(quantityText(static_cast<double>(from)), quantityText(static_cast<double>(to)));
        };
        text +=
            html("Counted (emulated{}): warp instructions {}, sectors {}, bank conflicts {}. ",
                 figures.time.params.empty() ? "" : ", at the size of the outputs",
                 count(before.warpInstructions, own.warpInstructions),
                 count(before.globalSectors(), own.globalSectors()), count(before.bankConflicts, own.bankConflicts));
    }
    if (figures.races)
        text += html("Race check (emulated, {}): {}. ", coverageText(*figures.races), countText(*figures.races));
    if (figures.conversion)
        text += html("Not in the time: a one-off conversion of the data, {} (modelled).",
                     words::time(figures.conversion->ms));
    return text.empty() ? text : html("<p class=\"counters\">{}</p>\n", text);
}

} // namespace

Html overviewOf(std::span<const Variant> variants) {
    // A basis that all share stands in the column's head, and any other in its cell.
    const auto sharedBy = [&](const auto& basisOf) {
        const std::string first(basisOf(variants.front().figures));
        return std::ranges::all_of(variants, [&](const Variant& one) { return basisOf(one.figures) == first; }) ? first
                                                                                                                : "";
    };
    const std::string timeBasis = sharedBy(timeBasisOf);
    const std::string errorBasis = sharedBy(words::errorBasis);
    Html rows;
    for (const Variant& variant : variants) {
        const Figures& figures = variant.figures;
        const auto most = std::ranges::max_element(figures.kernels, {},
                                                   [](const KernelFigures& one) { return one.resources.registers; });
        rows += html("<tr><th><a href=\"#variant-{}\">{}</a></th><td class=\"text\">{}</td><td>{}{}</td><td>{}{}</td>"
                     "<td>{}{}</td><td>{}</td></tr>\n",
                     &variant - variants.data(), variant.name, planOf(variant),
                     withBand(words::time(figures.time.ms), timeBandOf(figures)),
                     small(timeBasis.empty() ? timeBasisOf(figures) : ""), speedupOf(variant),
                     small(words::doubtAbout(variant)), words::error(figures),
                     small(errorBasis.empty() ? words::errorBasis(figures) : ""),
                     most == figures.kernels.end() ? 0 : most->resources.registers);
    }
    return table(
        html("<th>Variant</th><th class=\"text\">Plan</th><th>Time{0}</th><th>Speed-up{1}</th><th>Error{2}</th>"
             "<th>Registers{3}</th>",
             small(timeBasis), small(timeBasis.substr(0, timeBasis.find(','))), small(errorBasis),
             small(variants.front().figures.kernels.size() > 1 ? "compiled, at most" : "compiled")),
        rows);
}

Html planOf(const Variant& variant) {
    Html choices;
    for (const std::string& choice : toStrings(variant.plan))
        choices += html("<code class=\"choice\">{}</code> ", choice);
    return choices.empty() ? Html{"<span class=\"band\">the source as it is</span>"} : choices;
}

Html headlinesOf(const Variant& variant) {
    const Figures& figures = variant.figures;
    Html tiles;
    if (!variant.plan.empty())
        tiles += tile("Speed-up", speedupOf(variant), timeBasisOf(figures), words::doubtAbout(variant));
    if (!variant.plan.empty() || !figures.outputs.empty())
        tiles += tile("Error", escaped(words::error(figures)), words::errorBasis(figures));
    const bool hasModelBeside = figures.time.basis == TimeBasis::Measured && figures.model;
    tiles += tile("Time", withBand(words::time(figures.time.ms), timeBandOf(figures)), timeBasisOf(figures),
                  hasModelBeside               ? "modelled: " + words::time(figures.model->ms)
                  : figures.time.bound.empty() ? ""
                                               : "bound by " + figures.time.bound);
    if (const std::optional<EnergyFigure> energy = energyOf(figures))
        tiles += tile("Energy", withBand(quantityText(energy->joules, "J"), energy->band), nameOf(energy->basis));
    return html("<dl class=\"tiles\">{}</dl>\n", tiles);
}

Html detailsOf(const Variant& variant, const Variant& baseline) {
    const Figures& figures = variant.figures;
    const Figures& exact = baseline.figures.device == figures.device ? baseline.figures : figures;
    return html("{}{}{}", outputTable(figures), kernelTable(figures, exact), countersOf(figures, exact));
}

} // namespace leeway::report
