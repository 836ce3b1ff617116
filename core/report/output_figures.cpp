#include "core/report/output_figures.h"

#include "core/display/figure_words.h"
#include "core/report/chart.h"
#include "core/report/png.h"

#include <algorithm>
#include <cmath>

namespace leeway::report {

struct OutputFigures::Subject {
    std::string name;
    std::string_view referenceName;
    const Array& reference;
    const Array* variant; ///< Null for the baseline alone.
    ArrayForm form;
    std::uint64_t slice;
};

namespace {

constexpr std::size_t mostOutputs = 3;
constexpr std::size_t longestSide = 512;
constexpr std::uint64_t mostColumns = 300;

template <typename Pixel>
struct Bitmap {
    std::size_t width;
    std::size_t height;
    std::vector<Pixel> pixels = std::vector<Pixel>(width * height);

    [[nodiscard]] Raster<Pixel> raster() { return {pixels.data(), width, height, width}; }
    [[nodiscard]] Raster<const Pixel> view() const { return {pixels.data(), width, height, width}; }

    void shrink() {
        while (std::max(width, height) > longestSide) {
            Bitmap half{(width + 1) / 2, (height + 1) / 2};
            halve(view(), half.raster());
            *this = std::move(half);
        }
    }
};

Html imageOf(const Bitmap<Rgb>& bitmap) {
    return html(R"(<image width="1" height="1" preserveAspectRatio="none" href="{}"/>)", pngAddressOf(bitmap.view()));
}

/// A picture's sides are kept in proportion, unless that would make it a sliver.
double aspectOf(const ArrayForm& form) {
    return std::clamp(static_cast<double>(form.width) / static_cast<double>(form.height), 0.75, 6.0);
}

Html pane(std::string_view title, const ArrayForm& form, const Html& image, const Html& legend) {
    return html(R"(<div class="pane"><h5>{0}</h5><svg class="picture{1}" viewBox="0 0 {2:.4f} 1" role="img" )"
                R"svg(aria-label="{0}"><g transform="scale({2:.4f} 1)">{3}</g></svg>{4}</div>)svg",
                title, form.width < longestSide / 3 ? " coarse" : "", aspectOf(form), image, legend);
}

Html legendOf(std::span<const Rgb> colours, double least, double most) {
    return html(R"(<div class="legend"><span>{}</span><img alt="" src="{}"><span>{}</span></div>)",
                words::number(least), pngAddressOf({colours.data(), colours.size(), 1, colours.size()}),
                words::number(most));
}

Html greyLegend(ShownRange range) {
    std::array<Rgb, 256> greys{};
    for (unsigned level = 0; level < greys.size(); ++level)
        greys[level] = opaqueRgb(level, level, level);
    return legendOf(greys, range.black, range.white);
}

Html errorPane(const Array& reference, const Array& variant, std::uint64_t slice) {
    const ArrayForm form = ArrayForm::of(reference.shape);
    Bitmap<std::uint8_t> levels{form.width, form.height};
    const double largest = drawErrors(reference, variant, slice, levels.raster()).largest;
    levels.shrink();
    const std::array<Rgb, 256> colours = errorColours(nonFiniteRgb);
    Bitmap<Rgb> map{levels.width, levels.height};
    std::ranges::transform(levels.pixels, map.pixels.begin(), [&](std::uint8_t level) { return colours[level]; });
    return pane("absolute error", form, imageOf(map), legendOf(std::span(colours).first(nonFiniteLevel), 0, largest));
}

/// The least and the most of the values in each column of a plot, so that no spike is lost.
struct Envelope {
    std::vector<Point> outline;
    std::vector<double> nonFinite; ///< The columns that hold a NaN or an infinity.
    double least = HUGE_VAL;
    double most = -HUGE_VAL;

    template <typename ValueAt>
    Envelope(std::uint64_t count, const ValueAt& valueAt) {
        std::vector<Point> lower;
        const std::uint64_t columns = std::min(count, mostColumns);
        for (std::uint64_t column = 0; column < columns; ++column) {
            const std::uint64_t first = count * column / columns;
            const auto x = static_cast<double>(first);
            double low = HUGE_VAL;
            double high = -HUGE_VAL;
            for (std::uint64_t index = first; index < count * (column + 1) / columns; ++index) {
                if (const double value = valueAt(index); std::isfinite(value)) {
                    low = std::min(low, value);
                    high = std::max(high, value);
                } else if (nonFinite.empty() || nonFinite.back() != x) {
                    nonFinite.push_back(x);
                }
            }
            if (low > high)
                continue;
            outline.push_back({x, high});
            lower.push_back({x, low});
            least = std::min(least, low);
            most = std::max(most, high);
        }
        outline.insert(outline.end(), lower.rbegin(), lower.rend());
    }
};

Html vectorPane(std::string_view title, std::uint64_t count, const Envelope& envelope, const Envelope& other,
                const char* style) {
    const double least = std::min(envelope.least, other.least);
    const double most = std::max(envelope.most, other.most);
    const double margin = (most - least) * 0.05;
    const Axis values = Axis::linear(least - margin, most + margin, "value");
    const auto last = static_cast<double>(count - 1);
    Axis elements = count < 7 ? Axis::stepped(-0.5, last + 0.5, 1, "element") : Axis::linear(0, last, "element");
    if (count > 1000)
        std::erase_if(elements.ticks, [odd = true](const AxisTick&) mutable { return odd = !odd; });
    Chart chart(elements, values, {300, 210});
    chart.area(envelope.outline, style);
    if (count <= 16)
        for (const Point& point : std::span(envelope.outline).first(envelope.outline.size() / 2))
            chart.dot(point, style);
    for (const double x : envelope.nonFinite)
        chart.dot({x, values.to}, "non-finite");
    return html(R"(<div class="pane"><h5>{}</h5>{}</div>)", title, chart.svg(title));
}

Html vectorsOf(std::string_view referenceName, const Array& reference, const Array* variant) {
    const std::uint64_t count = reference.size();
    const Envelope exact(count, [&](std::uint64_t index) { return reference.at(index); });
    if (!variant)
        return vectorPane(referenceName, count, exact, exact, "exact");
    const Envelope own(count, [&](std::uint64_t index) { return variant->at(index); });
    const Envelope error(count,
                         [&](std::uint64_t index) { return differenceOf(reference.at(index), variant->at(index)); });
    return html("{}{}{}", vectorPane(referenceName, count, exact, own, "exact"),
                vectorPane("variant", count, own, exact, "variant"),
                vectorPane(fmt::format("error: variant − {}", referenceName), count, error, error, "error"));
}

std::string captionOf(const Array& output, std::uint64_t slice, const Quality* quality) {
    const ArrayForm form = ArrayForm::of(output.shape);
    std::string caption(nameOf(output.type));
    for (std::size_t axis = 0; axis < output.shape.size(); ++axis)
        caption += fmt::format("{}{}", axis == 0 ? ", " : "×", output.shape[axis]);
    if (form.slices > 1)
        caption += fmt::format("; slice {} of 0 to {}{}", slice, form.slices - 1,
                               quality ? ", which has the worst element" : "");
    if (form.isPicture() && aspectOf(form) != static_cast<double>(form.width) / static_cast<double>(form.height))
        caption += "; not in proportion";
    if (form.isPicture() && quality && std::max(form.width, form.height) > longestSide)
        caption += "; scaled down, with the largest error that each pixel covers";
    return caption + '.';
}

} // namespace

Html OutputFigures::picturesOf(const Subject& subject) {
    const ShownRange range = shownRangeOf(subject.reference);
    const auto draw = [&](const Array& values) {
        Bitmap<Rgb> bitmap{subject.form.width, subject.form.height};
        drawValues(values, subject.slice, range, nonFiniteRgb, bitmap.raster());
        bitmap.shrink();
        return imageOf(bitmap);
    };
    const auto [drawn, isNew] = m_drawn.emplace(std::pair(subject.name, subject.slice), m_drawn.size());
    Html panes = pane(subject.referenceName, subject.form,
                      isNew ? html(R"(<g id="picture-{}">{}</g>)", drawn->second, draw(subject.reference))
                            : html(R"(<use href="#picture-{}"/>)", drawn->second),
                      greyLegend(range));
    if (subject.variant) {
        panes += pane("variant", subject.form, draw(*subject.variant), greyLegend(range));
        panes += errorPane(subject.reference, *subject.variant, subject.slice);
    }
    return panes;
}

Html OutputFigures::figuresOf(const Variant& baseline, const Variant& variant) {
    const auto qualityOf = [&](const std::string& name) {
        const auto found = variant.figures.outputs.find(name);
        return found == variant.figures.outputs.end() ? nullptr : &found->second;
    };
    std::vector<std::string> names;
    for (const auto& [name, output] : variant.outputs)
        if (baseline.outputs.contains(name) && baseline.outputs.at(name).shape == output.shape && output.size() > 0)
            names.push_back(name);
    std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) {
        return qualityOf(name) ? qualityOf(name)->error.value_or(HUGE_VAL) : 0;
    });
    Html figures;
    for (const std::string& name : std::span(names).first(std::min(names.size(), mostOutputs))) {
        const Array& output = variant.outputs.at(name);
        const Quality* quality = qualityOf(name);
        const bool isWide = quality && quality->yardstick && quality->yardstick->reference == Reference::F64;
        const ArrayForm form = ArrayForm::of(output.shape);
        const Subject subject{name,
                              isWide ? "fp64" : "exact",
                              isWide ? quality->yardstick->values : baseline.outputs.at(name),
                              quality ? &output : nullptr,
                              form,
                              quality ? quality->worstElement / form.sliceSize() : 0};
        figures += html("<figure class=\"output\"><div class=\"panes\">{}</div><figcaption><code>{}</code>: {} {} "
                        "outputs.{}</figcaption></figure>\n",
                        form.isPicture() ? picturesOf(subject)
                                         : vectorsOf(subject.referenceName, subject.reference, subject.variant),
                        name, captionOf(output, subject.slice, quality),
                        words::errorBasis(variant.figures) == "measured" ? "Measured" : "Emulated",
                        Html{quality && quality->nonFinite > 0 ? R"( <b class="swatch">■</b> NaN or infinity.)" : ""});
    }
    if (names.size() > mostOutputs)
        figures += html("<p class=\"aside\">Not drawn: {} with no larger error.</p>\n",
                        counted(names.size() - mostOutputs, "output"));
    return figures;
}

} // namespace leeway::report
