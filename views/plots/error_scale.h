#pragma once

#include "views/common/wording.h"
#include "views/plots/plot.h"

namespace leeway::views {

/// A logarithmic axis with a place below it for no error, and one above it for an error that is not finite.
class ErrorScale {
public:
    explicit ErrorScale(std::span<const std::optional<double>> errors) {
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
            m_lowest = qFloor(std::log10(least));
            m_highest = qCeil(std::log10(most));
        }
        m_step = (m_highest - m_lowest) / 5 + 1;
    }

    [[nodiscard]] double positionOf(std::optional<double> error) const {
        return !error || !std::isfinite(*error) ? m_highest + m_step
               : *error > 0                     ? std::log10(*error)
                                                : m_lowest - m_step;
    }

    void applyTo(QCPAxis& axis) const {
        const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        ticker->addTick(positionOf(0.0), "0");
        for (int decade = m_lowest; decade <= m_highest; decade += m_step)
            ticker->addTick(decade, percentText(std::pow(10.0, decade)));
        if (m_hasNonFinite)
            ticker->addTick(positionOf({}), "NaN");
        axis.setTicker(ticker);
        axis.setRange(positionOf(0.0) - 0.4 * m_step, (m_hasNonFinite ? positionOf({}) : m_highest) + 0.4 * m_step);
    }

private:
    int m_lowest = -3;
    int m_highest = -1;
    int m_step = 1;
    bool m_hasNonFinite = false;
};

} // namespace leeway::views
