#include "core/quality/outside_metrics.h"

#include "core/quality/scored_part.h"

#include <cmath>
#include <deque>
#include <mutex>

namespace leeway {

namespace {

/// It only grows, so that what refers to an entry stays valid.
struct MetricTable {
    std::recursive_mutex mutex;
    std::deque<OutsideMetric> entries;

    static Metric metricAt(std::size_t index) { return static_cast<Metric>(metricNames.size() + index); }

    [[nodiscard]] std::optional<Metric> newestNamed(std::string_view name) const {
        for (std::size_t index = entries.size(); index-- > 0;)
            if (entries[index].name == name)
                return metricAt(index);
        return std::nullopt;
    }
};

MetricTable& metricTable() {
    static MetricTable table;
    return table;
}

} // namespace

Metric addOutsideMetric(OutsideMetric metric) {
    MetricTable& table = metricTable();
    const std::scoped_lock lock(table.mutex);
    table.entries.push_back(std::move(metric));
    return MetricTable::metricAt(table.entries.size() - 1);
}

const OutsideMetric* outsideMetricOf(Metric metric) {
    const auto index = static_cast<std::size_t>(metric);
    if (index < metricNames.size())
        return nullptr;
    MetricTable& table = metricTable();
    const std::scoped_lock lock(table.mutex);
    return &table.entries.at(index - metricNames.size());
}

std::vector<Metric> usableMetrics() {
    std::vector<Metric> metrics;
    metrics.reserve(metricNames.size());
    for (const std::string_view name : metricNames)
        metrics.push_back(*metricNamed(name));
    MetricTable& table = metricTable();
    const std::scoped_lock lock(table.mutex);
    for (const OutsideMetric& entry : table.entries)
        if (entry.measure)
            metrics.push_back(*table.newestNamed(entry.name));
    return metrics;
}

Metric savedMetricNamed(std::string_view name) {
    if (const std::optional<Metric> own = metricNamed(name))
        return *own;
    MetricTable& table = metricTable();
    const std::scoped_lock lock(table.mutex);
    const std::optional<Metric> known = table.newestNamed(name);
    return known ? *known : addOutsideMetric({.name = std::string(name), .summary = "A metric of an absent plugin."});
}

std::optional<double> measureOutside(const OutsideMetric& metric, const Array& baseline, const Array& variant) {
    if (!metric.measure)
        return std::nullopt;
    std::vector<double> exact(baseline.size());
    std::vector<double> approximate(variant.size());
    loadElements(baseline, 0, exact);
    loadElements(variant, 0, approximate);
    for (std::size_t at = 0; at < exact.size(); ++at)
        if (!std::isfinite(exact[at]) || !std::isfinite(approximate[at]))
            exact[at] = approximate[at] = 0;
    const double error = metric.measure(baseline.shape, exact, approximate);
    return std::isfinite(error) && error >= 0 ? std::optional(error) : std::nullopt;
}

} // namespace leeway
