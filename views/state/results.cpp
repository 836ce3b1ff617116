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

bool Results::isLarge() const {
    constexpr std::size_t mostVariants = 100;
    constexpr std::size_t mostPtxBytes = 150'000;
    return m_variantCount > mostVariants ||
           (m_variant && std::max(m_exact->ptx.size(), m_variant->ptx.size()) > mostPtxBytes);
}

SharedVariant Results::scored() const {
    return m_preview ? SharedVariant(m_preview, &m_preview->variant) : m_variant;
}

void Results::show(SharedVariant exact, SharedVariant variant) {
    const bool isNew = exact != m_exact || variant != m_variant;
    if (!isNew && !m_preview)
        return;
    const bool confirmsPreview = m_preview && variant && exact == m_previewExact && !m_preview->awaitsSchedules &&
                                 variant->plan == m_preview->variant.plan &&
                                 variant->outputs == m_preview->variant.outputs;
    m_preview.reset();
    m_previewExact.reset();
    m_exact = std::move(exact);
    m_variant = std::move(variant);
    if (m_variant && !figuresIn(m_variant) && !m_variant->figures.kernels.empty()) {
        const LaunchPerformance* busiest = busiestLaunch(*m_variant);
        m_kernel = busiest ? busiest->shape.kernel : m_variant->figures.kernels.front().name;
    }
    if (!confirmsPreview)
        emit scoredChanged();
    if (isNew)
        emit changed();
}

void Results::showPreview(SharedVariant exact, std::shared_ptr<const Preview> preview) {
    if (preview == m_preview)
        return;
    m_previewExact = std::move(exact);
    m_preview = std::move(preview);
    emit scoredChanged();
}

void Results::setState(bool stale, const QString& absence, bool previewStale) {
    if (stale == m_stale && absence == m_absence && previewStale == m_previewStale)
        return;
    m_previewStale = previewStale;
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
