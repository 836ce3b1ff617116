#include "core/explore/perforation/pattern.h"

#include <algorithm>
#include <random>

namespace leeway {

namespace {

bool fallsOn(const Perforation& perforation, const Shape& own, const Shape& other) {
    for (std::size_t axis = 0; axis < own.size(); ++axis)
        if ((axis == perforation.yAxis || axis == perforation.xAxis || perforation.dependsOn(axis)) &&
            (axis >= other.size() || own[axis] != other[axis]))
            return false;
    return true;
}

} // namespace

bool perforatesData(std::string_view technique) {
    return technique == "perforate-output" || technique == "perforate-input";
}

PatternCorner cornerOf(const Perforation& perforation, const Shape& shape, int rows, int columns) {
    const std::size_t across = perforation.xAxis.value_or(perforation.yAxis);
    const auto within = [&](int wanted, std::size_t axis) {
        return static_cast<int>(std::min<std::uint64_t>(wanted, shape[axis]));
    };
    PatternCorner corner{.rows = perforation.xAxis ? within(rows, perforation.yAxis) : 1,
                         .columns = within(columns, across)};
    for (int y = 0; y < corner.rows; ++y)
        for (int x = 0; x < corner.columns; ++x)
            corner.kept.push_back(
                isKept(perforation, shape, y * strideAlong(shape, perforation.yAxis) + x * strideAlong(shape, across)));
    return corner;
}

KeptShare keptShareOf(const Perforation& perforation, const Shape& shape) {
    constexpr std::uint64_t mostLookedAt = 1 << 15;
    // One element stands for all along an axis that the pattern does not depend on.
    Shape distinct = shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        distinct[axis] = perforation.dependsOn(axis) ? shape[axis] : 1;
    const std::uint64_t all = elementCount(distinct);
    const bool isSampled = all > mostLookedAt;
    if (all == 0 || (isSampled && perforation.scheme != Perforation::Scheme::Custom))
        return {1.0 / perforation.k};
    const std::uint64_t count = std::min(all, mostLookedAt);
    std::mt19937_64 random(all);
    std::uint64_t kept = 0;
    for (std::uint64_t at = 0; at < count; ++at)
        kept += isKept(perforation, distinct, isSampled ? random() % all : at) ? 1 : 0;
    return {static_cast<double>(kept) / static_cast<double>(count), isSampled};
}

std::optional<OutputMask> maskOver(const std::string& output, const Plan& plan,
                                   const std::map<std::string, Shape>& shapes) {
    std::optional<OutputMask> found;
    const auto rankOf = [&](const OutputMask& mask) {
        return std::pair(mask.technique == "perforate-output", mask.buffer == output);
    };
    for (const Choice& choice : plan) {
        for (const std::string& buffer : choice.sites) {
            if (!perforatesData(choice.technique) || !shapes.contains(buffer) || !shapes.contains(output))
                continue;
            const Result<Perforation> perforation = perforationOf(choice.options, shapes.at(buffer));
            if (!perforation || !fallsOn(*perforation, shapes.at(buffer), shapes.at(output)))
                continue;
            if (OutputMask mask{choice.technique, buffer, *perforation}; !found || rankOf(mask) > rankOf(*found))
                found = std::move(mask);
        }
    }
    return found;
}

} // namespace leeway
