#include "core/model/cache/footprint.h"

#include "core/model/cache/reuse.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace leeway {

namespace {

/// A set with more runs than this is not swept further: it is taken to go on growing as it did.
constexpr std::size_t maxRuns = 1 << 15;

using Steps = std::array<double, 3>;

/// Sectors, as sorted runs that do not touch.
class Runs {
public:
    void add(std::int64_t sector) { m_runs.emplace_back(sector, sector + 1); }

    void add(const Runs& other, std::int64_t shift) {
        const auto middle = std::ssize(m_runs);
        for (const auto& [begin, end] : other.m_runs)
            m_runs.emplace_back(begin + shift, end + shift);
        std::inplace_merge(m_runs.begin(), m_runs.begin() + middle, m_runs.end());
        join();
    }

    void sort() {
        std::ranges::sort(m_runs);
        join();
    }

    [[nodiscard]] std::size_t count() const { return m_runs.size(); }

    [[nodiscard]] double sectors() const {
        std::int64_t sum = 0;
        for (const auto& [begin, end] : m_runs)
            sum += end - begin;
        return static_cast<double>(sum);
    }

private:
    void join() {
        std::size_t kept = 0;
        for (const auto& run : m_runs) {
            if (kept > 0 && run.first <= m_runs[kept - 1].second)
                m_runs[kept - 1].second = std::max(m_runs[kept - 1].second, run.second);
            else
                m_runs[kept++] = run;
        }
        m_runs.resize(kept);
    }

    std::vector<std::pair<std::int64_t, std::int64_t>> m_runs;
};

void forEachSector(const BlockTrace& block, auto visit) {
    for (const auto& events : block)
        for (const WarpEvent& event : events)
            for (unsigned left = event.isAccess() ? event.sectors : 0; left; left &= left - 1)
                visit(event, std::int64_t{event.line} * 4 + std::countr_zero(left));
}

using SiteInBuffer = std::pair<std::uint32_t, std::uint32_t>;

/// The lowest sector of each instruction.
std::map<SiteInBuffer, std::int64_t> startsOf(const BlockTrace* block) {
    std::map<SiteInBuffer, std::int64_t> starts;
    if (block)
        forEachSector(*block, [&](const WarpEvent& event, std::int64_t sector) {
            std::int64_t& start = starts.try_emplace({event.site, event.buffer}, sector).first->second;
            start = std::min(start, sector);
        });
    return starts;
}

/// In a grid of one row, the step of a buffer in which each block keeps to a stretch of its own. Such blocks share
/// nothing, however unevenly they use their stretches.
std::optional<double> stepOfStretches(const Neighbours& neighbours, std::uint32_t buffer) {
    if (!neighbours.next[0] || !neighbours.farther || neighbours.next[1] || neighbours.next[2])
        return std::nullopt;
    struct Stretch {
        double begin = HUGE_VAL;
        double end = 0;
    };
    const auto stretchOf = [&](const BlockTrace& block) {
        Stretch stretch;
        forEachSector(block, [&](const WarpEvent& event, std::int64_t sector) {
            if (event.buffer == buffer)
                stretch = {std::min<double>(stretch.begin, sector), std::max<double>(stretch.end, sector + 1)};
        });
        return stretch;
    };
    const Stretch own = stretchOf(*neighbours.block);
    const Stretch next = stretchOf(*neighbours.next[0]);
    const Stretch farther = stretchOf(*neighbours.farther);
    if (next.end == 0 || farther.end == 0 || own.end > next.begin || next.end > farther.begin)
        return std::nullopt;
    return next.begin - own.begin;
}

/// In sectors, for the instructions that have fixed steps. One that a neighbour does not run moves as the others of
/// its buffer do.
std::map<SiteInBuffer, Steps> stepsOf(const Neighbours& neighbours) {
    const auto own = startsOf(neighbours.block);
    const auto farther = startsOf(neighbours.farther);
    const std::array next{startsOf(neighbours.next[0]), startsOf(neighbours.next[1]), startsOf(neighbours.next[2])};
    std::map<SiteInBuffer, Steps> steps;
    std::map<std::uint32_t, Steps> usual;
    std::set<std::uint32_t> uneven;
    for (const auto& [site, start] : own) {
        Steps step = usual[site.second];
        for (std::size_t axis = 0; axis < step.size(); ++axis)
            if (const auto found = next[axis].find(site); found != next[axis].end())
                step[axis] = static_cast<double>(found->second - start);
        if (const auto found = farther.find(site); found != farther.end()) {
            const double exact = static_cast<double>(found->second - start) / neighbours.fartherBy;
            if (std::abs(exact - step[0]) > 1) {
                uneven.insert(site.second);
                continue;
            }
            step[0] = exact;
        }
        steps[site] = usual[site.second] = step;
    }
    for (const std::uint32_t buffer : uneven)
        if (const std::optional<double> step = stepOfStretches(neighbours, buffer))
            for (const auto& [site, start] : own)
                if (site.second == buffer)
                    steps[site] = {*step, 0, 0};
    return steps;
}

std::int64_t stepsFromCorner(const Steps& steps, const Dim3& place) {
    return std::llround(steps[0] * place.x + steps[1] * place.y + steps[2] * place.z);
}

/// A box of blocks grows along x, then y, then z, to at most twice its size at a time.
struct Growth {
    std::size_t axis = 0;
    double by = 0;
    double blocks = 0; ///< Afterwards.
};

std::vector<Growth> growthsOf(const Dim3& grid) {
    std::vector<Growth> growths;
    double below = 1;
    for (std::size_t axis = 0; const double extent : {grid.x, grid.y, grid.z}) {
        for (int doublings = 0; std::exp2(doublings) < extent; ++doublings) {
            const double size = std::exp2(doublings);
            growths.push_back({axis, std::min(size, extent - size), below * std::min(2 * size, extent)});
        }
        below *= extent;
        ++axis;
    }
    return growths;
}

/// The sectors of one block, and after each growth.
std::vector<double> sweep(std::map<Steps, Runs> parts, std::span<const Growth> growths) {
    std::vector<double> sizes;
    const auto measure = [&] {
        Runs all;
        std::size_t count = 0;
        for (const auto& [steps, runs] : parts) {
            all.add(runs, 0);
            count += runs.count();
        }
        sizes.push_back(all.sectors());
        return count;
    };
    for (auto& [steps, runs] : parts)
        runs.sort();
    // Whether the set grows along an axis is seen in the first step along it, however many runs there are.
    double gain = 1;
    double blocks = 1;
    std::size_t count = measure();
    for (std::size_t i = 0; i < growths.size(); blocks = growths[i++].blocks) {
        const Growth& growth = growths[i];
        const double before = sizes.back();
        const double more = growth.blocks / blocks - 1;
        const bool isNewAxis = i == 0 || growths[i - 1].axis != growth.axis;
        if (count > maxRuns) {
            if (isNewAxis)
                gain =
                    std::ranges::all_of(parts, [&](const auto& part) { return part.first[growth.axis] == 0; }) ? 0 : 1;
            sizes.push_back(before * (1 + gain * more));
            continue;
        }
        for (auto& [steps, runs] : parts)
            runs.add(Runs(runs), std::llround(steps[growth.axis] * growth.by));
        count = measure();
        gain = before == 0 ? 0 : (sizes.back() / before - 1) / more;
    }
    return sizes;
}

} // namespace

GridFootprint::GridFootprint(const Neighbours& neighbours, const Dim3& grid, std::vector<double> extents)
    : m_extents(std::move(extents)), m_blocks{1}, m_scattered(m_extents.size()) {
    const std::map<SiteInBuffer, Steps> steps = stepsOf(neighbours);
    struct Stream {
        std::map<Steps, Runs> parts;
        std::unordered_map<std::int64_t, bool> seen;
        double sectors = 0; ///< With those of the trips that were left out.
    };
    std::vector<Stream> streams(m_extents.size());
    forEachSector(*neighbours.block, [&](const WarpEvent& event, std::int64_t sector) {
        const auto step = steps.find({event.site, event.buffer});
        for (const bool writes : {false, true}) {
            if (writes ? !event.writes() : !event.reads())
                continue;
            const std::size_t index = streamOf(event.buffer, writes);
            if (!streams[index].seen.emplace(sector, true).second)
                continue;
            (step == steps.end() ? m_scattered[index] : streams[index].sectors) += event.weight;
            if (step != steps.end())
                streams[index].parts[step->second].add(sector - stepsFromCorner(step->second, neighbours.place));
        }
    });

    const std::vector<Growth> growths = growthsOf(grid);
    std::ranges::transform(growths, std::back_inserter(m_blocks), &Growth::blocks);
    for (Stream& stream : streams) {
        std::vector<double>& sizes = m_swept.emplace_back(sweep(std::move(stream.parts), growths));
        const double factor = stream.sectors / std::max(sizes.front(), 1.0);
        for (double& size : sizes)
            size *= factor;
    }
}

double GridFootprint::sectors(std::size_t stream, double blocks) const {
    const std::vector<double>& sizes = m_swept[stream];
    const auto above = static_cast<std::size_t>(std::ranges::lower_bound(m_blocks, blocks) - m_blocks.begin());
    double swept = sizes[std::min(above, sizes.size() - 1)];
    if (above > 0 && above < sizes.size())
        swept = std::lerp(sizes[above - 1], swept,
                          (blocks - m_blocks[above - 1]) / (m_blocks[above] - m_blocks[above - 1]));
    const double extent = m_extents[stream];
    if (swept >= extent)
        return extent;
    const double untouched = std::pow(1 - std::min(m_scattered[stream] / extent, 1.0), blocks);
    return extent - (extent - swept) * untouched;
}

double GridFootprint::bytes(double blocks) const {
    double sum = 0;
    for (std::size_t stream = 0; stream < m_extents.size(); stream += 2)
        sum += std::max(sectors(stream, blocks), sectors(stream + 1, blocks));
    return sum * sectorBytes;
}

} // namespace leeway
