#include "core/display/figure_words.h"

#include "core/explore/bands.h"
#include "core/explore/races/race_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leeway::words {

namespace {

/// So that a half rounds as at school, and not to the even digit.
double awayFromZero(double value) {
    return std::nextafter(value, value * 2);
}

} // namespace

std::string number(double value, int digits) {
    const bool large = std::abs(value) >= std::pow(10, digits) - 0.5 && std::abs(value) < 1e6;
    return large ? fmt::format("{:.0f}", awayFromZero(value))
                 : fmt::format("{:.{}g}", awayFromZero(value) + 0.0, digits);
}

std::string percent(double fraction) {
    return number(fraction * 100, fraction < 0.01 ? 2 : 3) + "\u00a0%";
}

std::string time(double ms) {
    if (ms < 0.9995)
        return number(ms * 1e3) + "\u00a0µs";
    return ms < 999.5 ? number(ms) + "\u00a0ms" : number(ms / 1e3) + "\u00a0s";
}

std::string speedup(double ratio) {
    return fmt::format("{:.2f}×", awayFromZero(ratio));
}

std::string metric(Metric kind, double value) {
    return kind == Metric::MeanAbs || kind == Metric::MaxAbs ? number(value) : percent(value);
}

std::string titleOf(Metric kind) {
    std::string title(nameOf(kind));
    std::ranges::replace(title, '_', ' ');
    for (const std::string_view letters : {"nrmse", "dssim"})
        if (title.starts_with(letters))
            for (char& letter : std::span(title).first(letters.size()))
                letter += 'A' - 'a';
    return title;
}

std::string error(const Figures& figures) {
    if (!figures.error)
        return "not finite";
    for (const auto& [name, quality] : figures.outputs)
        if (quality.error == figures.error)
            return metric(quality.metric, *figures.error);
    return percent(*figures.error);
}

std::string_view errorBasis(const Figures& figures) {
    return isErrorMeasured(figures) ? "measured" : "emulated";
}

std::string_view doubtAbout(const Variant& variant) {
    const Verdict verdict = variant.plan.empty() ? Verdict::Faster : verdictOf(variant.figures);
    return verdict == Verdict::Unclear ? "no clear difference" : verdict == Verdict::NoBand ? "no error band" : "";
}

} // namespace leeway::words
