// With the sum s = x + y and the difference d = x − y of the two pictures, both factors of SSIM take one form:
//
//   luminance = 1 − 2 μd² / (μs² + μd² + 2 C1)        structure = 1 − 2 σd² / (σs² + σd² + 2 C2)
//
// That needs four filtered planes where the usual form needs five, and it finds a small loss without cancellation.

#include "core/quality/ssim.h"

#include "core/quality/in_parts.h"

#include <array>
#include <cmath>
#include <numeric>
#include <vector>

// A second copy of a function, for processors with wider vectors. It gives the same bits.
#ifdef __x86_64__
#define LEEWAY_ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default")))
#else
#define LEEWAY_ALSO_FOR_AVX2
#endif

namespace leeway {

namespace {

using Weights = std::array<double, ssimWindow>;
constexpr std::size_t radius = ssimWindow / 2;
constexpr std::size_t planeCount = 4; ///< s, d, s², d².

Weights gaussianWeights() {
    Weights weights{};
    double sum = 0;
    for (std::size_t tap = 0; tap < ssimWindow; ++tap) {
        const double distance = static_cast<double>(tap) - radius;
        sum += weights[tap] = std::exp(-distance * distance / (2 * 1.5 * 1.5));
    }
    for (double& weight : weights)
        weight /= sum;
    return weights;
}

LEEWAY_ALSO_FOR_AVX2 void filter(const std::array<const double*, ssimWindow>& taps, const Weights& weights,
                                 double* __restrict to, std::size_t count) {
    for (std::size_t at = 0; at < count; ++at) {
        double sum = weights[radius] * taps[radius][at];
#pragma GCC unroll 5
        for (std::size_t tap = 0; tap < radius; ++tap)
            sum += weights[tap] * (taps[tap][at] + taps[ssimWindow - 1 - tap][at]);
        to[at] = sum;
    }
}

/// With `std::max`, g++ would not vectorise the loop.
double notNegative(double value) {
    return (value + std::abs(value)) / 2;
}

/// Turns a row of the two pictures, which lie in the first two planes, into all four.
LEEWAY_ALSO_FOR_AVX2 void makePlanes(double* planes, std::size_t length) {
    for (std::size_t at = 0; at < length; ++at) {
        const double s = planes[at] + planes[length + at];
        const double d = planes[at] - planes[length + at];
        planes[at] = s;
        planes[length + at] = d;
        planes[2 * length + at] = s * s;
        planes[3 * length + at] = d * d;
    }
}

/// 1 − SSIM of each window, from the means of its four planes.
LEEWAY_ALSO_FOR_AVX2 void findLosses(const double* means, double offset, double* __restrict losses,
                                     std::size_t length) {
    constexpr double c1 = 0.01 * 0.01;
    constexpr double c2 = 0.03 * 0.03;
    for (std::size_t at = 0; at < length; ++at) {
        const double meanS = means[at];
        const double meanD = means[length + at];
        const double varianceS = notNegative(means[2 * length + at] - meanS * meanS);
        const double varianceD = notNegative(means[3 * length + at] - meanD * meanD);
        const double level = meanS + 2 * offset;
        const double luminance = 2 * meanD * meanD / (level * level + meanD * meanD + 2 * c1);
        const double structure = 2 * varianceD / (varianceS + varianceD + 2 * c2);
        losses[at] = luminance + structure - luminance * structure;
    }
}

/// Slides the window down a picture, keeping the last rows filtered along their length.
class WindowSlider {
public:
    WindowSlider(const PictureSize& size, const RowReader& readRow)
        : m_readRow(readRow), m_channels(size.channels), m_rowLength(size.width * size.channels),
          m_length(m_rowLength - 2 * radius * size.channels), m_row(planeCount * m_rowLength),
          m_recent(ssimWindow * planeCount * m_length), m_means(planeCount * m_length), m_losses(m_length) {}

    void addRow(std::size_t row) {
        m_readRow(row, std::span(m_row).first(m_rowLength), std::span(m_row).subspan(m_rowLength, m_rowLength));
        makePlanes(m_row.data(), m_rowLength);
        for (std::size_t plane = 0; plane < planeCount; ++plane) {
            std::array<const double*, ssimWindow> taps{};
            for (std::size_t tap = 0; tap < ssimWindow; ++tap)
                taps[tap] = &m_row[plane * m_rowLength + tap * m_channels];
            filter(taps, m_weights, recent(row) + plane * m_length, m_length);
        }
    }

    /// The sum of 1 − SSIM over the windows whose top is `row`.
    double lossAt(std::size_t row, double offset) {
        std::array<const double*, ssimWindow> taps{};
        for (std::size_t tap = 0; tap < ssimWindow; ++tap)
            taps[tap] = recent(row + tap);
        filter(taps, m_weights, m_means.data(), m_means.size());
        findLosses(m_means.data(), offset, m_losses.data(), m_length);
        return std::accumulate(m_losses.begin(), m_losses.end(), 0.0);
    }

private:
    double* recent(std::size_t row) { return &m_recent[row % ssimWindow * planeCount * m_length]; }

    const RowReader& m_readRow;
    Weights m_weights = gaussianWeights();
    std::size_t m_channels;
    std::size_t m_rowLength;
    std::size_t m_length; ///< Of a row without the ends at which the window would overhang.
    std::vector<double> m_row;
    std::vector<double> m_recent;
    std::vector<double> m_means;
    std::vector<double> m_losses;
};

} // namespace

double meanSsimLoss(const PictureSize& size, double offset, const RowReader& readRow) {
    const std::size_t rows = size.height - 2 * radius;
    const auto lossOfRows = [&](std::size_t begin, std::size_t end) {
        WindowSlider slider(size, readRow);
        for (std::size_t row = begin; row < begin + 2 * radius; ++row)
            slider.addRow(row);
        double loss = 0;
        for (std::size_t row = begin; row < end; ++row) {
            slider.addRow(row + 2 * radius);
            loss += slider.lossAt(row, offset);
        }
        return loss;
    };
    double loss = 0;
    for (const double part : inParts(rows, 128, lossOfRows))
        loss += part;
    return loss / static_cast<double>(rows * (size.width - 2 * radius) * size.channels);
}

} // namespace leeway
