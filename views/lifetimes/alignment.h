#pragma once

#include "core/ptx/analysis.h"

namespace leeway::views {

/// A run of a loop's instructions that lie together.
struct LoopBand {
    int begin = 0;
    int end = 0; ///< Excluded.
    int depth = 1;
    Location source;
};

/// The outer loops' come first.
[[nodiscard]] std::vector<LoopBand> loopBandsOf(const KernelAnalysis& code);

/// Lays one side's instructions over the other's, stretched so that the loops which both have coincide.
class Alignment {
public:
    Alignment() = default;
    Alignment(const KernelAnalysis& shown, const KernelAnalysis& other);

    [[nodiscard]] double toShown(double other) const;
    [[nodiscard]] double toOther(double shown) const;

private:
    // Both rise strictly.
    std::vector<double> m_shown{0, 1};
    std::vector<double> m_other{0, 1};
};

} // namespace leeway::views
