#pragma once

#include "core/quality/quality.h"

namespace leeway {

/// How the scored elements of an output differ from their yardstick. Each is counted once.
struct ErrorHistogram {
    static constexpr int binsPerDecade = 4;
    static constexpr int mostBins = 8 * binsPerDecade;

    /// Differences whose magnitude is at least `from` and below `to`.
    struct Bin {
        double from = 0;
        double to = 0;
        std::uint64_t tooLow = 0;
        std::uint64_t tooHigh = 0;
    };
    /// Rising, with no gaps. If the differences span more than `mostBins`, the first starts at 0.
    std::vector<Bin> bins;
    std::uint64_t exact = 0;
    std::uint64_t nonFinite = 0; ///< One of the two is a NaN or an infinity, and the other is not the same.

    [[nodiscard]] std::uint64_t total() const;
};

[[nodiscard]] ErrorHistogram histogramOf(const Yardstick& yardstick, const Array& output);

} // namespace leeway
