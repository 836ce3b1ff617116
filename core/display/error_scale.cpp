#include "core/display/error_scale.h"

#include "core/display/figure_words.h"

#include <cmath>

namespace leeway {

ErrorScale::ErrorScale(std::span<const std::optional<double>> errors) {
    double least = INFINITY;
    double most = 0;
    for (const std::optional<double>& one : errors) {
        const double error = one.value_or(INFINITY);
        m_hasNonFinite = m_hasNonFinite || !std::isfinite(error);
        if (error > 0 && std::isfinite(error)) {
            least = std::min(least, error);
            most = std::max(most, error);
        }
    }
    if (most > 0) {
        m_lowest = static_cast<int>(std::floor(std::log10(least)));
        m_highest = static_cast<int>(std::ceil(std::log10(most)));
    }
    m_step = (m_highest - m_lowest) / 5 + 1;
}

double ErrorScale::positionOf(std::optional<double> error) const {
    if (!error || !std::isfinite(*error))
        return m_highest + m_step;
    return *error > 0 ? std::log10(*error) : m_lowest - m_step;
}

std::vector<AxisTick> ErrorScale::ticks() const {
    std::vector<AxisTick> ticks{{positionOf(0.0), "0"}};
    for (int decade = m_lowest; decade <= m_highest; decade += m_step)
        ticks.push_back({static_cast<double>(decade), words::percent(std::pow(10.0, decade))});
    if (m_hasNonFinite)
        ticks.push_back({positionOf({}), "NaN"});
    return ticks;
}

double ErrorScale::start() const {
    return positionOf(0.0) - 0.4 * m_step;
}

double ErrorScale::end() const {
    return (m_hasNonFinite ? positionOf({}) : m_highest) + 0.4 * m_step;
}

} // namespace leeway
