#include "views/state/results.h"

#include "core/advice/costs.h"

#include <algorithm>

namespace leeway::views {

const KernelFigures* Results::figuresIn(const SharedVariant& variant) const {
    if (!variant)
        return nullptr;
    const auto found = std::ranges::find(variant->figures.kernels, m_kernel, &KernelFigures::name);
    return found == variant->figures.kernels.end() ? nullptr : &*found;
}

std::shared_ptr<const KernelAnalysis> Results::analysisIn(const SharedVariant& variant) const {
    if (!variant || !variant->analyses)
        return nullptr;
    const auto found = std::ranges::find(*variant->analyses, m_kernel, &KernelAnalysis::name);
    if (found == variant->analyses->end())
        return nullptr;
    return {variant->analyses, &*found};
}

const LaunchPerformance* Results::launchIn(const SharedVariant& variant) const {
    if (!variant || !variant->performance)
        return nullptr;
    const std::vector<LaunchPerformance>& launches = variant->performance->launches;
    const auto chosen = std::ranges::find(launches, m_shape, &LaunchPerformance::shape);
    return m_shape.kernel == m_kernel && chosen != launches.end() ? &*chosen : busiestLaunch(*variant, m_kernel);
}

void Results::show(SharedVariant exact, SharedVariant variant) {
    if (exact == m_exact && variant == m_variant)
        return;
    m_exact = std::move(exact);
    m_variant = std::move(variant);
    if (m_variant && !figuresIn(m_variant) && !m_variant->figures.kernels.empty()) {
        const LaunchPerformance* busiest = busiestLaunch(*m_variant);
        m_kernel = busiest ? busiest->shape.kernel : m_variant->figures.kernels.front().name;
    }
    emit changed();
}

void Results::setState(bool stale, const QString& absence) {
    if (stale == m_stale && absence == m_absence)
        return;
    m_stale = stale;
    m_absence = absence;
    emit stateChanged();
}

void Results::setSide(Side side) {
    if (std::exchange(m_side, side) != side)
        emit changed();
}

void Results::setKernel(const std::string& kernel) {
    if (std::exchange(m_kernel, kernel) != kernel)
        emit changed();
}

void Results::setLaunch(const LaunchShape& shape) {
    m_shape = shape;
    m_kernel = shape.kernel;
    emit changed();
}

} // namespace leeway::views
