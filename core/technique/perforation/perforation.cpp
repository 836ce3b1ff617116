#include "core/technique/perforation/perforation.h"

#include "core/technique/options.h"
#include "core/technique/perforation/keep_expression.h"
#include "core/workload/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <regex>

namespace leeway {

namespace {

using Scheme = Perforation::Scheme;
using Indices = std::array<double, limits::rank>;

constexpr std::array<std::string_view, 5> schemeNames{"rows", "columns", "checkerboard", "skip", "custom"};
constexpr std::array<std::string_view, 4> fillNames{"nearest", "linear", "stencil", "none"};
constexpr std::string_view defaultAxes = "(0,1)";

Result<std::string> checkAxes(std::string_view text) {
    static const std::regex form(R"([(\[]? *([0-7]) *(?:, *([0-7])? *)?[)\]]?)");
    constexpr std::size_t longest = 32;
    std::match_results<std::string_view::const_iterator> parts;
    if (text.size() > longest || !std::regex_match(text.begin(), text.end(), parts, form) || parts[1] == parts[2])
        return badInput({}, fmt::format("it must name one axis or two different ones, not '{}'", text),
                        "axes count from 0, slowest first: write (1,2) for a picture of the shape [channels, height, "
                        "width], or (0) for a line");
    return parts[2].matched ? fmt::format("({},{})", parts.str(1), parts.str(2)) : fmt::format("({})", parts.str(1));
}

Indices indicesOf(const Shape& shape, std::uint64_t flatIndex) {
    Indices indices{};
    for (std::size_t axis = shape.size(); axis-- > 0; flatIndex /= shape[axis])
        indices.at(axis) = static_cast<double>(flatIndex % shape[axis]);
    return indices;
}

/// Marks the elements that lie within reach of a marked one along an axis.
void spread(std::vector<bool>& marks, const Shape& shape, std::size_t axis) {
    const std::uint64_t stride = strideAlong(shape, axis);
    for (const bool forwards : {true, false}) {
        const std::vector<bool> before = marks;
        std::vector<std::uint8_t> left(stride);
        for (std::uint64_t step = 0; step < marks.size(); ++step) {
            const std::uint64_t at = forwards ? step : marks.size() - 1 - step;
            std::uint8_t& range = left[step % stride];
            const bool startsLine = step / stride % shape[axis] == 0;
            range = before[at] ? Perforation::reach + 1 : startsLine || range == 0 ? 0 : range - 1;
            marks[at] = range > 0;
        }
    }
}

} // namespace

bool Perforation::dependsOn(std::size_t axis) const {
    if (scheme == Scheme::Custom)
        return std::ranges::any_of(keep.terms, [&](const Expression::Term& term) {
            return term.op == Expression::Op::Variable && term.variable == axis;
        });
    return (axis == yAxis && scheme != Scheme::Columns) || (axis == xAxis && scheme != Scheme::Rows);
}

std::string_view nameOf(Perforation::Scheme scheme) {
    return schemeNames[static_cast<std::size_t>(scheme)];
}

std::string_view nameOf(Perforation::Fill fill) {
    return fillNames[static_cast<std::size_t>(fill)];
}

std::vector<OptionSpec> perforationOptions() {
    return {{.key = "scheme",
             .help = "which elements are kept: every k-th row, column, diagonal or element, or those that 'keep' picks",
             .words = {schemeNames.begin(), schemeNames.end()},
             .byDefault = "rows"},
            {.key = "k", .help = "one element in k is kept", .least = 2, .most = 64, .byDefault = "2"},
            {.key = "keep",
             .help = "an expression in the indices i0, i1, … that holds for the kept elements",
             .words = {"i0 % 3 != 1"},
             .checkText = checkKeepExpression,
             .onlyWith = {{"scheme", "custom"}}},
            {.key = "axes",
             .help = "the buffer's axes that are y and x, counted from 0; one alone makes a line",
             .byDefault = std::string(defaultAxes),
             .checkText = checkAxes},
            {.key = "fill",
             .help = "what the others get: the closest kept value, a blend of those on both sides, the mean of the "
                     "four neighbours, or nothing",
             .words = {fillNames.begin(), fillNames.end()},
             .byDefault = "nearest"}};
}

Result<Perforation> perforationOf(std::span<const Choice::Option> options, const Shape& shape) {
    std::map<std::string, std::string> values;
    for (const Choice::Option& option : LEEWAY_TRY(completeOptions(
             {.options = {options.begin(), options.end()}}, {.name = "perforation", .options = perforationOptions()})))
        values[option.key] = option.value;
    Perforation perforation{
        .scheme = static_cast<Scheme>(std::ranges::find(schemeNames, values["scheme"]) - schemeNames.begin()),
        .k = std::stoi(values["k"]),
        .fill = static_cast<Perforation::Fill>(std::ranges::find(fillNames, values["fill"]) - fillNames.begin())};

    const std::string& axes = values["axes"];
    perforation.yAxis = axes[1] - '0';
    perforation.xAxis = axes[3] - '0';
    if (axes[2] != ',' || (shape.size() == 1 && axes == defaultAxes))
        perforation.xAxis.reset();
    const auto lacks = [&](std::string_view key, std::size_t axis) {
        return badInput(
            {}, fmt::format("'{}' names axis {}, but the buffer has the shape [{}]", key, axis, fmt::join(shape, ", ")),
            "axes count from 0, slowest first");
    };
    if (const std::size_t last = std::max(perforation.yAxis, perforation.xAxis.value_or(0)); last >= shape.size())
        return lacks("axes", last);

    if (perforation.scheme == Scheme::Custom)
        perforation.keep = LEEWAY_TRY(parseKeepExpression(values["keep"]));
    else if (!perforation.xAxis)
        perforation.scheme = Scheme::Rows;
    for (std::size_t axis = shape.size(); axis < limits::rank; ++axis)
        if (perforation.dependsOn(axis))
            return lacks("keep", axis);
    return perforation;
}

std::vector<std::pair<std::string, std::string>> suggestedAxes(const Shape& shape) {
    constexpr std::uint64_t mostChannels = 4;
    if (shape.size() == 2 && shape[1] <= mostChannels && shape[0] > mostChannels)
        return {{"axes", "(0)"}};
    if (shape.size() < 3 || shape[0] > mostChannels)
        return {};
    const std::size_t y = shape.size() > 3 && shape[1] <= mostChannels ? 2 : 1;
    return {{"axes", fmt::format("({},{})", y, y + 1)}};
}

bool isKept(const Perforation& perforation, const Shape& shape, std::uint64_t flatIndex) {
    const Indices indices = indicesOf(shape, flatIndex);
    const auto y = static_cast<std::uint64_t>(indices.at(perforation.yAxis));
    const auto x = perforation.xAxis ? static_cast<std::uint64_t>(indices.at(*perforation.xAxis)) : 0;
    switch (perforation.scheme) {
    case Scheme::Rows: return y % perforation.k == 0;
    case Scheme::Columns: return x % perforation.k == 0;
    case Scheme::Checkerboard: return (x + y) % perforation.k == 0;
    case Scheme::Skip: return (y * shape[*perforation.xAxis] + x) % perforation.k == 0;
    case Scheme::Custom: break;
    }
    return evaluate(perforation.keep, indices) != 0;
}

Result<void> checkCoverage(const Perforation& perforation, const Shape& shape) {
    if (perforation.scheme != Scheme::Custom)
        return {};
    // One element stands for all along an axis that the pattern does not depend on.
    Shape distinct = shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        distinct[axis] = perforation.dependsOn(axis) ? shape[axis] : 1;
    std::vector<bool> covered(elementCount(distinct));
    for (std::uint64_t at = 0; at < covered.size(); ++at)
        covered[at] = isKept(perforation, distinct, at);
    const std::string& text = perforation.keep.text;
    if (std::find(covered.begin(), covered.end(), true) == covered.end())
        return badInput({}, fmt::format("'{}' keeps no element of the shape [{}]", text, fmt::join(shape, ", ")));
    if (perforation.fill == Perforation::Fill::None)
        return {};

    spread(covered, distinct, perforation.yAxis);
    if (perforation.xAxis)
        spread(covered, distinct, *perforation.xAxis);
    const auto gap = std::find(covered.begin(), covered.end(), false);
    if (gap == covered.end())
        return {};
    const Indices indices = indicesOf(distinct, gap - covered.begin());
    return badInput({},
                    fmt::format("'{}' keeps nothing within {} elements of [{:.0f}], so that cannot be filled", text,
                                Perforation::reach, fmt::join(std::span(indices).first(shape.size()), ", ")),
                    "keep more, name other 'axes' to fill along, or use fill=none");
}

} // namespace leeway
