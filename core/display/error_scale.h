#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace leeway {

struct AxisTick {
    double position = 0;
    std::string label;
};

/// A logarithmic axis with a place below it for no error, and one above it for an error that is not finite.
class ErrorScale {
public:
    explicit ErrorScale(std::span<const std::optional<double>> errors);

    [[nodiscard]] double positionOf(std::optional<double> error) const;
    [[nodiscard]] std::vector<AxisTick> ticks() const;
    // The positions of the axis's ends.
    [[nodiscard]] double start() const;
    [[nodiscard]] double end() const;

private:
    int m_lowest = -3;
    int m_highest = -1;
    int m_step = 1;
    bool m_hasNonFinite = false;
};

} // namespace leeway
