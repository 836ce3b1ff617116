#pragma once

#include "core/job/array.h"
#include "core/support/error.h"

#include <map>

namespace leeway {

/// The measures that can stand as an output's error. 0 is exact in each.
enum class Metric { Nrmse, NrmseCentred, MeanRelative, MaxRelative, MeanAbs, MaxAbs, Dssim, Mismatch };

/// As workloads and JSON spell them, in the order of Metric.
inline constexpr std::array<std::string_view, 8> metricNames{
    "nrmse", "nrmse_centred", "mean_relative", "max_relative", "mean_abs", "max_abs", "dssim", "mismatch"};

[[nodiscard]] std::string_view nameOf(Metric metric);
[[nodiscard]] std::optional<Metric> metricNamed(std::string_view name);

/// How one output is scored.
struct Scoring {
    struct Range {
        std::uint64_t begin = 0;
        std::uint64_t end = 0; ///< Excluded.
    };
    Metric metric = Metric::Nrmse;
    std::optional<double> floor; ///< The least divisor of a relative error.
    std::vector<Range> region;   ///< For the leading axes; the others count whole.
    bool matchNonFinite = false;
    Location where;
};

/// The run whose outputs count as right: the baseline's, or one of the kernels with all their floats made doubles.
enum class Reference { Baseline, F64 };

/// As workloads, flags and JSON spell them, in the order of Reference.
inline constexpr std::array<std::string_view, 2> referenceNames{"baseline", "f64"};

[[nodiscard]] std::string_view nameOf(Reference reference);

/// What one output is held against, and how.
struct Yardstick {
    Reference reference = Reference::Baseline;
    Array values;
    Scoring scoring;
};

/// How far a variant's output is from the reference's, which is called the baseline here.
struct Quality {
    Metric metric = Metric::Nrmse;
    /// The value of `metric`. Absent if a NaN or an infinity is new, which fails every budget. So does a difference
    /// that a relative metric would divide by zero, as when the baseline is all zeros.
    std::optional<double> error;
    /// Every metric that applies and has a finite value, over the elements that are finite in both.
    std::map<Metric, double> metrics;
    std::optional<double> psnrDb; ///< Infinite for equal outputs.
    std::optional<double> ssim;   ///< For pictures and 2-D fields.
    std::uint64_t mismatches = 0;
    std::uint64_t nonFinite = 0;    ///< Elements where the variant's NaN or infinity is not the baseline's.
    std::uint64_t worstElement = 0; ///< The flat index of the first such element, or else of the largest difference.
    std::shared_ptr<const Yardstick> yardstick; ///< It is not saved, so a variant that was loaded has none.
};

/// Refuses a metric that does not apply to an output of this shape.
[[nodiscard]] Result<void> checkScoring(const std::string& name, const Shape& shape, const Scoring& scoring);

/// Refuses a baseline that cannot be scored. Otherwise gives advice on the metric, if there is any.
[[nodiscard]] Result<std::optional<std::string>> checkBaseline(const std::string& name, const Array& baseline,
                                                               const Scoring& scoring);

/// The arrays have one type and shape, and the baseline has passed `checkBaseline`.
[[nodiscard]] Quality compare(const Array& baseline, const Array& variant, const Scoring& scoring);
/// The same, and the result keeps the yardstick. An output may be narrower than a yardstick of doubles.
[[nodiscard]] Quality compare(std::shared_ptr<const Yardstick> yardstick, const Array& output);

/// The same values as doubles.
[[nodiscard]] Array toF64(const Array& array);

} // namespace leeway
