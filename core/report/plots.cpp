#include "core/report/plots.h"

#include "core/display/figure_words.h"
#include "core/explore/bands.h"
#include "core/explore/front.h"
#include "core/report/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace leeway::report {

namespace {

using Variants = std::vector<const Variant*>;

constexpr std::size_t mostBars = 24;
constexpr std::size_t mostOccupancyPlots = 4;
constexpr std::size_t longestName = 18;
constexpr double wholeWidth = 900;
constexpr double halfWidth = 440;

const char* styleOf(const Variant& variant) {
    return variant.plan.empty() ? "exact" : "variant";
}

Html plotFigure(const Chart& chart, bool isWide, std::string_view title, std::string_view caption) {
    return html("<figure class=\"plot{}\"><h3>{}</h3>{}<figcaption>{}</figcaption></figure>\n", isWide ? " wide" : "",
                title, chart.svg(title), caption);
}

Html tradeOffPlot(const Variants& variants) {
    std::vector<std::optional<double>> errors;
    double least = 0.98;
    double most = 1.02;
    for (const Variant* variant : variants) {
        const double band = speedupBandOf(variant->figures).value_or(1);
        least = std::min(least, variant->figures.speedup / band);
        most = std::max(most, variant->figures.speedup * band);
        errors.push_back(variant->figures.error);
    }
    const ErrorScale scale(errors);
    const Figures& figures = variants.back()->figures;
    const double margin = (most - least) * 0.06;
    Chart chart(Axis::linear(least - margin, most + margin,
                             fmt::format("speed-up (×), {}, {}", nameOf(figures.time.basis), figures.device)),
                {scale.start(), scale.end(), scale.ticks(), fmt::format("error, {}", words::errorBasis(figures))},
                {wholeWidth, 330});
    const auto pointOf = [&](const Variant* one) {
        return Point{one->figures.speedup, scale.positionOf(one->figures.error)};
    };
    chart.line({{{1, scale.start()}, {1, scale.end()}}}, "unity");
    Variants front = frontOf(variants);
    std::erase_if(front, [](const Variant* one) { return !one->figures.error; });
    std::vector<Point> steps(front.size());
    std::ranges::transform(front, steps.begin(), pointOf);
    chart.line(steps, "front");
    for (const Variant* variant : variants)
        if (const auto band = speedupBandOf(variant->figures); band && !variant->plan.empty())
            chart.whisker(pointOf(variant).y, variant->figures.speedup / *band, variant->figures.speedup * *band);
    for (auto each = variants.rbegin(); each != variants.rend(); ++each) {
        const Variant& variant = **each;
        chart.dot(pointOf(*each),
                  variant.plan.empty() || std::ranges::count(front, *each) > 0 ? styleOf(variant) : "variant hollow",
                  fmt::format("{}: {}, error {}", variant.name, words::speedup(variant.figures.speedup),
                              words::error(variant.figures)));
    }
    for (const Variant* variant : variants)
        chart.label(pointOf(variant), shortened(variant->name, longestName));
    return plotFigure(chart, true, "Trade-off",
                      "Lower right is better. Whiskers span the error band of the speed-up, and one that crosses 1 "
                      "means no clear difference. The dashed line joins the variants that no other beats in both "
                      "speed and error; the rest are hollow.");
}

Html timePlot(Variants variants) {
    const std::size_t all = variants.size();
    variants.resize(std::min(all, mostBars));
    std::ranges::sort(variants);
    double longest = 1e-9;
    Axis names{static_cast<double>(variants.size()) - 0.4, -0.6, {}, {}};
    for (const Variant* variant : variants) {
        longest = std::max(longest, likelyMsOf(variant->figures).second);
        names.ticks.push_back({static_cast<double>(names.ticks.size()), shortened(variant->name, longestName)});
    }
    const double perMs = longest < 1 ? 1e3 : 1;
    const Figures& figures = variants.back()->figures;
    Chart chart(Axis::linear(0, longest * perMs * 1.2,
                             fmt::format("time ({}), {}, {}", longest < 1 ? "µs" : "ms", nameOf(figures.time.basis),
                                         figures.device)),
                names, {wholeWidth, 60 + 27 * static_cast<double>(variants.size())});
    double row = 0;
    for (const Variant* variant : variants) {
        const auto [least, most] = likelyMsOf(variant->figures);
        chart.bar(row, variant->figures.time.ms * perMs, styleOf(*variant));
        if (most > least)
            chart.whisker(row, least * perMs, most * perMs);
        chart.textAfter({most * perMs, row++}, words::time(variant->figures.time.ms));
    }
    std::string caption = figures.time.basis == TimeBasis::Measured
                              ? "Medians; whiskers span the interquartile range."
                              : "Whiskers span the model's error band, where it has one.";
    if (all > variants.size())
        caption += fmt::format(" Not shown: {}, which the table lists.", counted(all - variants.size(), "variant"));
    return plotFigure(chart, true, "Time", caption);
}

Html occupancyPlot(const KernelFigures& kernel, const Variants& variants, bool isWide) {
    struct Spot {
        Point point;
        Variants variants;
    };
    std::vector<Spot> spots;
    double most = 80;
    for (const Variant* variant : variants) {
        const auto own = std::ranges::find(variant->figures.kernels, kernel.name, &KernelFigures::name);
        if (own == variant->figures.kernels.end())
            continue;
        const Point point{static_cast<double>(own->resources.registers), own->occupancy.fraction * 100};
        const auto spot = std::ranges::find_if(
            spots, [&](const Spot& other) { return other.point.x == point.x && other.point.y == point.y; });
        (spot == spots.end() ? spots.emplace_back(Spot{point, {}}) : *spot).variants.push_back(variant);
        most = std::max(most, point.x);
    }
    Chart chart(Axis::stepped(0, std::min(most * 1.6, 260.0), 32,
                              fmt::format("registers per thread (compiled, {})", variants.front()->figures.device)),
                Axis::stepped(0, 115, 25, "occupancy (%)"), {isWide ? wholeWidth : halfWidth, 250});
    std::vector<Point> steps{{0, 0}};
    for (const OccupancyStep& step : kernel.occupancySteps)
        steps.insert(steps.end(),
                     {{steps.back().x, step.fraction * 100}, {step.maxRegisters + 0.5, step.fraction * 100}});
    steps.push_back({steps.back().x, 0});
    chart.area(steps, "steps");
    const auto namesOf = [](const Spot& spot, std::size_t count) {
        std::vector<std::string> names;
        for (const Variant* variant : std::span(spot.variants).first(std::min(count, spot.variants.size())))
            names.push_back(shortened(variant->name, longestName));
        return fmt::format("{}{}", fmt::join(names, ", "),
                           spot.variants.size() > count ? fmt::format(" +{}", spot.variants.size() - count) : "");
    };
    for (const Spot& spot : spots)
        chart.dot(spot.point, styleOf(*spot.variants.front()), namesOf(spot, mostBars));
    for (const Spot& spot : spots)
        chart.label(spot.point, namesOf(spot, 2));
    return plotFigure(chart, isWide, "Occupancy of " + kernel.name,
                      fmt::format("The steps are for {} threads per block, and the shared memory of {}.",
                                  kernel.blockThreads, variants.front()->name));
}

Html plotsForOneCard(const Variants& variants) {
    Html plots = variants.size() > 1 ? tradeOffPlot(variants) : Html();
    plots += timePlot(variants);
    const std::vector<KernelFigures>& kernels = variants.front()->figures.kernels;
    const std::size_t count = std::min(kernels.size(), mostOccupancyPlots);
    for (std::size_t index = 0; index < count; ++index)
        plots += occupancyPlot(kernels[index], variants, index + 1 == count && count % 2 == 1);
    if (kernels.size() > count)
        plots += html("<p class=\"aside wide\">The occupancy of {} more is in the variants' tables.</p>",
                      counted(kernels.size() - count, "kernel"));
    return plots;
}

} // namespace

std::vector<const Variant*> byInterest(std::span<const Variant> variants) {
    Variants ranked(variants.size());
    std::ranges::transform(variants, ranked.begin(), [](const Variant& variant) { return &variant; });
    const Variants front = frontOf(ranked);
    std::ranges::stable_sort(ranked, {}, [&](const Variant* one) {
        return std::tuple(!one->plan.empty(), one->notes.empty(), std::ranges::count(front, one) == 0);
    });
    return ranked;
}

Html plotsOf(std::span<const Variant> variants) {
    Html plots;
    for (Variants rest = byInterest(variants); !rest.empty();) {
        const Figures& first = rest.front()->figures;
        const auto others = std::ranges::stable_partition(rest, [&](const Variant* one) {
            return one->figures.backend == first.backend && one->figures.device == first.device;
        });
        plots += html("<div class=\"plots\">{}</div>\n", plotsForOneCard({rest.begin(), others.begin()}));
        rest.erase(rest.begin(), others.begin());
    }
    return plots;
}

} // namespace leeway::report
