#include "core/quality/quality.h"

#include "core/quality/outside_metrics.h"
#include "core/quality/quick_compare.h"
#include "core/quality/scored_part.h"
#include "core/quality/ssim.h"
#include "core/quality/sums.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <limits>

namespace leeway {

namespace {

/// Without a `floor`, values under this share of the baseline's mean magnitude count as that large.
constexpr double defaultFloorShare = 1e-3;

/// [height, width] or [height, width, up to 4 channels], apart from extents of 1.
std::optional<PictureSize> pictureSizeOf(Shape shape) {
    std::erase(shape, 1);
    if (shape.size() == 2)
        shape.push_back(1);
    if (shape.size() != 3 || shape[0] < ssimWindow || shape[1] < ssimWindow || shape[2] > 4)
        return std::nullopt;
    return PictureSize{shape[0], shape[1], shape[2]};
}

/// The span of values that PSNR and SSIM measure against: 255 for bytes, and otherwise the baseline's own.
Wide dataRange(ScalarType type, const BaselineSums& sums) {
    if (sizeOf(type) == 1)
        return 255;
    if (sums.most > sums.least)
        return Wide{sums.most} - sums.least;
    return sums.most == sums.least && sums.most != 0 ? std::abs(sums.most) : 1;
}

/// An element that is not finite in both counts as equal, at the middle of the range.
double ssimLoss(const Array& baseline, const Array& variant, const PictureSize& size, const BaselineSums& sums) {
    // Halves keep the widest range of doubles finite, and the clamp keeps the squares of a wild variant so.
    const double halfRange =
        std::max(static_cast<double>(dataRange(baseline.type, sums) / 2), std::numeric_limits<double>::min());
    const double halfMiddle = sums.least / 4 + sums.most / 4;
    const double scale = 1 / halfRange;
    constexpr double farthest = 1e100;
    const auto readRow = [&](std::size_t row, std::span<double> exact, std::span<double> approximate) {
        loadElements(baseline, row * exact.size(), exact);
        loadElements(variant, row * exact.size(), approximate);
        for (std::size_t at = 0; at < exact.size(); ++at) {
            const bool finite = std::isfinite(exact[at]) && std::isfinite(approximate[at]);
            exact[at] = finite ? (exact[at] / 2 - halfMiddle) * scale : 0;
            approximate[at] = finite ? std::clamp((approximate[at] / 2 - halfMiddle) * scale, -farthest, farthest) : 0;
        }
    };
    return meanSsimLoss(size, halfMiddle * scale, readRow);
}

/// 0 / 0 is 0.
Wide ratio(Wide dividend, Wide divisor) {
    return dividend == 0 ? 0 : dividend / divisor;
}

std::string describeElement(const Shape& shape, std::uint64_t flatIndex) {
    Shape indices = shape;
    for (std::size_t axis = shape.size(); axis-- > 0; flatIndex /= shape[axis])
        indices[axis] = flatIndex % shape[axis];
    return fmt::format("[{}]", fmt::join(indices, ", "));
}

std::optional<std::string> adviceOn(const std::string& name, const BaselineSums& sums, const Scoring& scoring) {
    if (sums.least > sums.most)
        return fmt::format("output '{}' has no finite value in the baseline", name);
    if (sums.squares == 0)
        return fmt::format("output '{}' is all zeros in the baseline: check that the steps write it", name);
    if (scoring.metric == Metric::NrmseCentred && sums.centredSquares == 0)
        return fmt::format("output '{}' is constant in the baseline, so any change fails nrmse_centred: use nrmse",
                           name);
    const auto ofConstant = static_cast<double>(std::sqrt(sums.centredSquares / sums.squares));
    if (scoring.metric == Metric::Nrmse && ofConstant > 0 && ofConstant < 0.1)
        return fmt::format("a constant would score {:.2g}% on output '{}', which varies little about its mean: "
                           "consider metric = \"nrmse_centred\"",
                           100 * ofConstant, name);
    return std::nullopt;
}

Quality measure(const Array& baseline, const Array& variant, const Scoring& scoring, bool wantsSsim) {
    assert(baseline.type == variant.type && baseline.shape == variant.shape);
    const Array exact = scoredPart(baseline, scoring.region);
    const Array approximate = scoredPart(variant, scoring.region);
    const BaselineSums base = sumBaseline(exact, &approximate);
    const Wide count = static_cast<Wide>(exact.size() - base.nonFinite);
    const double floor = scoring.floor.value_or(static_cast<double>(ratio(base.magnitudes, count) * defaultFloorShare));
    const DifferenceSums sums = sumDifferences(exact, approximate, floor);

    Quality quality{.metric = scoring.metric, .mismatches = sums.mismatches, .nonFinite = sums.nonFinite};
    quality.worstElement =
        indexInWhole(baseline.shape, scoring.region, sums.nonFinite > 0 ? sums.firstNonFinite : sums.largestAt);
    const auto record = [&](Metric metric, Wide value) {
        if (std::isfinite(static_cast<double>(value)))
            quality.metrics[metric] = static_cast<double>(value);
    };
    record(Metric::Nrmse, std::sqrt(ratio(sums.squares, base.squares)));
    record(Metric::NrmseCentred, std::sqrt(ratio(sums.squares, base.centredSquares)));
    record(Metric::MeanRelative, ratio(sums.relatives, count));
    record(Metric::MaxRelative, sums.largestRelative);
    record(Metric::MeanAbs, ratio(sums.magnitudes, count));
    record(Metric::MaxAbs, sums.largest);
    record(Metric::Mismatch, ratio(sums.mismatches, exact.size()));

    if (count > 0) {
        const Wide range = dataRange(exact.type, base);
        quality.psnrDb = static_cast<double>(10 * std::log10(range * range * count / sums.squares));
    }
    if (const std::optional<PictureSize> size = pictureSizeOf(exact.shape);
        size && wantsSsim && (count > 0 || sums.nonFinite == 0)) {
        const double loss = sums.largest == 0 ? 0 : ssimLoss(exact, approximate, *size, base);
        quality.ssim = 1 - loss;
        record(Metric::Dssim, loss / 2);
    }
    if (const OutsideMetric* outside = outsideMetricOf(scoring.metric))
        record(scoring.metric, measureOutside(*outside, exact, approximate).value_or(NAN));
    if (sums.nonFinite == 0 && quality.metrics.contains(scoring.metric))
        quality.error = quality.metrics.at(scoring.metric);
    return quality;
}

Quality measure(std::shared_ptr<const Yardstick> yardstick, const Array& output, bool wantsSsim) {
    const Array& exact = yardstick->values;
    Quality quality = measure(exact, exact.type == output.type ? output : toF64(output), yardstick->scoring, wantsSsim);
    quality.yardstick = std::move(yardstick);
    return quality;
}

} // namespace

std::string_view nameOf(Metric metric) {
    const OutsideMetric* outside = outsideMetricOf(metric);
    return outside ? std::string_view(outside->name) : metricNames[static_cast<std::size_t>(metric)];
}

std::string_view nameOf(Reference reference) {
    return referenceNames[static_cast<std::size_t>(reference)];
}

std::optional<Metric> metricNamed(std::string_view name) {
    const auto* found = std::ranges::find(metricNames, name);
    return found == metricNames.end() ? std::nullopt : std::optional(static_cast<Metric>(found - metricNames.begin()));
}

Result<void> checkScoring(const std::string& name, const Shape& shape, const Scoring& scoring) {
    const Shape scored = scoredShape(shape, scoring.region);
    if (scoring.metric != Metric::Dssim || pictureSizeOf(scored))
        return {};
    return badInput(
        scoring.where,
        fmt::format("dssim needs a picture, but what is scored of '{}' has the shape [{}]", name,
                    fmt::join(scored, ", ")),
        fmt::format("a picture is [height, width] or [height, width, 1 to 4], and at least {0}×{0}", ssimWindow));
}

Result<std::optional<std::string>> checkBaseline(const std::string& name, const Array& baseline,
                                                 const Scoring& scoring) {
    LEEWAY_TRY(checkScoring(name, baseline.shape, scoring));
    const BaselineSums sums = sumBaseline(scoredPart(baseline, scoring.region));
    if (sums.nonFinite > 0 && !scoring.matchNonFinite) {
        const std::uint64_t first = indexInWhole(baseline.shape, scoring.region, sums.firstNonFinite);
        return badInput(
            scoring.where,
            fmt::format("the baseline of output '{}' is not finite: it has {} NaN or infinite value{}, the first at {}",
                        name, sums.nonFinite, sums.nonFinite == 1 ? "" : "s", describeElement(baseline.shape, first)),
            R"(if that is meant, set non_finite = "match" on the buffer, or leave them out with 'region')");
    }
    return adviceOn(name, sums, scoring);
}

Quality compare(const Array& baseline, const Array& variant, const Scoring& scoring) {
    return measure(baseline, variant, scoring, true);
}

Quality compare(std::shared_ptr<const Yardstick> yardstick, const Array& output) {
    return measure(std::move(yardstick), output, true);
}

Quality compareQuickly(std::shared_ptr<const Yardstick> yardstick, const Array& output) {
    const bool needsSsim = yardstick->scoring.metric == Metric::Dssim;
    return measure(std::move(yardstick), output, needsSsim);
}

bool hasSsim(const Yardstick& yardstick) {
    return pictureSizeOf(scoredShape(yardstick.values.shape, yardstick.scoring.region)).has_value();
}

Array toF64(const Array& array) {
    std::vector<double> values(array.size());
    loadElements(array, 0, values);
    return {ScalarType::F64, array.shape,
            Blob(std::string(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()))};
}

} // namespace leeway
