#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace leeway {

inline constexpr double lineBytes = 128;
inline constexpr double sectorBytes = 32;

/// A cache whose sets are chosen by a hash of the address, as those of NVIDIA's cards are.
struct CacheShape {
    double capacityBytes = 0;
    double ways = 0;

    /// Of a line whose last use was `distanceBytes` of other lines ago: the chance that at least `ways` of them fell
    /// in its set.
    [[nodiscard]] double missChance(double distanceBytes) const;
};

/// Sectors, by the bytes of other lines that were touched since their last use.
struct ReuseHistogram {
    double first = 0;           ///< Never used before.
    std::map<int, double> bins; ///< Sixteen to an octave.

    [[nodiscard]] static double distanceOf(int bin);
    void add(double distanceBytes, double sectors);
    void add(const ReuseHistogram& other, double factor);
    [[nodiscard]] double total() const;
    /// First uses, and those that the cache has lost.
    [[nodiscard]] double missesIn(const CacheShape& cache) const;
    /// Reuses at a distance of `distanceBytes` or more.
    [[nodiscard]] double beyond(double distanceBytes) const;
};

/// Gives each use of a line its reuse distance, in logarithmic time: a Fenwick tree over the times of use holds a one
/// at each line's latest (Bennett and Kruskal, 1975).
class ReuseStack {
public:
    struct Use {
        std::size_t line = 0;                ///< Lines are numbered from 0 in the order of their first use.
        std::optional<double> distanceBytes; ///< Absent at the first.
        std::size_t lastTime = 0;            ///< Of its use before this one. 0 at the first.
    };

    Use use(std::uint64_t address);
    /// Pushes lines that are never used again, in place of those of work that was left out.
    void pushUnseen(double lines);
    [[nodiscard]] std::size_t now() const { return m_tree.size() - 1; }

private:
    struct Line {
        std::size_t number = 0;
        std::size_t time = 0;
    };
    [[nodiscard]] double linesUpTo(std::size_t time) const;

    std::unordered_map<std::uint64_t, Line> m_lines;
    std::vector<double> m_tree{0};
    double m_total = 0;
};

} // namespace leeway
