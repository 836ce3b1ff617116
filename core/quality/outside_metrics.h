#pragma once

#include "core/quality/quality.h"

#include <functional>
#include <span>

// Metrics that plugins add. Each gets a value of `Metric` beyond those that it lists, for as long as the program runs.
// They are the program's, as the plugins' code is, since workloads and saved figures are read all over it.
namespace leeway {

struct OutsideMetric {
    std::string name;
    std::string summary;
    std::string fingerprint; ///< It changes whenever the plugin does.
    /// Null for a metric that a saved figure names, and that no plugin has here.
    std::function<double(const Shape&, std::span<const double> baseline, std::span<const double> variant)> measure;
};

/// It hides any earlier one of its name.
Metric addOutsideMetric(OutsideMetric metric);

/// Null for one of Leeway's own.
[[nodiscard]] const OutsideMetric* outsideMetricOf(Metric metric);

/// Leeway's own metrics and the plugins': those that a workload may name.
[[nodiscard]] std::vector<Metric> usableMetrics();

/// The metric of a saved figure, which keeps its name even if its plugin is absent.
[[nodiscard]] Metric savedMetricNamed(std::string_view name);

/// Absent if the metric gives no error that could be held against a budget. The arrays have one type and shape.
[[nodiscard]] std::optional<double> measureOutside(const OutsideMetric& metric, const Array& baseline,
                                                   const Array& variant);

} // namespace leeway
