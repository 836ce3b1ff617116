#pragma once

#include "core/job/array.h"
#include "core/job/expression.h"
#include "core/technique/plan.h"
#include "core/technique/technique_info.h"

namespace leeway {

/// Which elements of a buffer are kept, and how the others are filled in. docs/perforation.md defines each word.
///
/// A pattern lies in the plane of two axes, y and x, and repeats along the others, so the channels of a pixel stay
/// together. With one axis it lies along a line, where every scheme but `Custom` keeps each k-th element.
struct Perforation {
    enum class Scheme { Rows, Columns, Checkerboard, Skip, Custom };
    enum class Fill { Nearest, Linear, Stencil, None };
    /// How far along each axis a custom pattern is searched for a kept element.
    static constexpr int reach = 8;

    Scheme scheme = Scheme::Rows;
    int k = 2;
    Expression keep; ///< Of `Custom`. Variable n is the index along axis n.
    std::size_t yAxis = 0;
    std::optional<std::size_t> xAxis = 1; ///< Absent along a line.
    Fill fill = Fill::Nearest;

    /// Whether the index along an axis helps to decide what is kept.
    [[nodiscard]] bool dependsOn(std::size_t axis) const;
    bool operator==(const Perforation&) const = default;
};

[[nodiscard]] std::string_view nameOf(Perforation::Scheme scheme);
[[nodiscard]] std::string_view nameOf(Perforation::Fill fill);

/// The keys `scheme`, `k`, `keep`, `axes` and `fill`.
[[nodiscard]] std::vector<OptionSpec> perforationOptions();

/// What a choice's options mean for a buffer of some shape; one that is left out has its default. Along a line, the
/// scheme becomes `Rows` or stays `Custom`. The functions below take only such a result, with the same shape.
[[nodiscard]] Result<Perforation> perforationOf(std::span<const Choice::Option> options, const Shape& shape);

/// Settings for `Offer::suggested`, where the picture does not seem to lie along the first two axes.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> suggestedAxes(const Shape& shape);

/// Whether the element with a row-major index is kept.
[[nodiscard]] bool isKept(const Perforation& perforation, const Shape& shape, std::uint64_t flatIndex);

/// Refuses a custom pattern that keeps nothing, or that leaves an element to be filled with nothing in reach.
[[nodiscard]] Result<void> checkCoverage(const Perforation& perforation, const Shape& shape);

} // namespace leeway
