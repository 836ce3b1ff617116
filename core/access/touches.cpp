#include "core/access/touches.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace leeway {

namespace {

using Run = LaunchTouches::Run;
using Runs = std::vector<Run>;

constexpr std::size_t mostRunsOfThread = 8192;
constexpr std::size_t comparedReaders = 8;
constexpr std::uint64_t mostChannels = 4;
/// Guards at the edges may keep a few threads from reading, or from writing.
constexpr double tolerance = 0.1;

/// Sorts them, and joins those that overlap or meet.
void tidy(Runs& runs) {
    std::ranges::sort(runs);
    Runs joined;
    for (const Run& run : runs) {
        if (!joined.empty() && run.begin <= joined.back().end)
            joined.back().end = std::max(joined.back().end, run.end);
        else
            joined.push_back(run);
    }
    runs = std::move(joined);
}

bool overlap(const Runs& first, const Runs& second) {
    for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end();) {
        if (a->begin < b->end && b->begin < a->end)
            return true;
        ++(a->end <= b->end ? a : b);
    }
    return false;
}

struct Totals {
    double bytes = 0;
    double runs = 0;
    double threads = 0;

    explicit Totals(std::span<const Runs> all) {
        for (const Runs& one : all) {
            for (const Run& run : one)
                bytes += static_cast<double>(run.end - run.begin);
            runs += static_cast<double>(one.size());
            threads += one.empty() ? 0 : 1;
        }
    }
    [[nodiscard]] AccessPattern byLengthOfRuns(double elementBytes) const {
        return bytes <= elementBytes * runs * (1 + tolerance) ? AccessPattern::Element : AccessPattern::Chunk;
    }
};

/// What each `size` threads in a row touch together, where that is anything.
std::vector<Runs> grouped(std::span<const Runs> threads, std::size_t size) {
    std::vector<Runs> groups;
    for (std::size_t first = 0; first < threads.size(); first += size) {
        Runs all;
        for (const Runs& thread : threads.subspan(first, size))
            all.insert(all.end(), thread.begin(), thread.end());
        tidy(all);
        if (!all.empty())
            groups.push_back(std::move(all));
    }
    return groups;
}

/// Whether most of the readers that overlap have both ends moved the same way. Two rows of which one is in common do
/// not, nor do the prefixes of a scan.
bool slides(std::span<const Runs> readers) {
    std::ptrdiff_t votes = 0;
    for (std::size_t n = 0; n < comparedReaders; ++n) {
        // The odd step keeps the probes from all lying at the start of a row.
        const Runs& one = readers[(n * readers.size() / comparedReaders + 5 * n + 3) % readers.size()];
        for (const Runs& other : readers) {
            if (other.back().end <= one.front().begin || one.back().end <= other.front().begin || one == other ||
                !overlap(one, other))
                continue;
            const auto start = one.front().begin <=> other.front().begin;
            votes += std::is_neq(start) && start == (one.back().end <=> other.back().end) ? 1 : -1;
        }
    }
    return votes > 0;
}

} // namespace

std::vector<std::uint64_t> probedBlocks(const Dim3& grid) {
    const std::array<std::uint64_t, 3> extents{grid.x, grid.y, grid.z};
    const std::array<std::uint64_t, 3> strides{1, grid.x, std::uint64_t{grid.x} * grid.y};
    std::uint64_t middle = 0;
    for (std::size_t axis = 0; axis < extents.size(); ++axis)
        middle += (extents[axis] - 1) / 2 * strides[axis];
    std::set<std::uint64_t> blocks{0, middle};
    for (std::size_t axis = 0; axis < extents.size(); ++axis)
        if (extents[axis] > 1)
            blocks.insert(middle + strides[axis]);
    return {blocks.begin(), blocks.end()};
}

std::uint32_t channelsOf(const JobBuffer& buffer) {
    const bool hasChannels = !buffer.structs && buffer.shape.size() > 1 && buffer.shape.back() <= mostChannels;
    return hasChannels ? std::max<std::uint32_t>(buffer.shape.back(), 1) : 1;
}

LaunchTouches::LaunchTouches(const Job& job, const LaunchShape& shape)
    : m_job(job), m_blockThreads(shape.block.volume()), m_threads(m_blockThreads * probedBlocks(shape.grid).size()),
      m_streams(2 * job.buffers.size()) {}

void LaunchTouches::add(std::size_t thread, BufferIndex buffer, Kind kind, Run bytes) {
    Stream& stream = m_streams[2 * buffer + (kind == Kind::Read ? 0 : 1)];
    stream.isAtomic |= kind == Kind::Atomic;
    stream.threads.resize(m_threads);
    Runs& runs = stream.threads[thread];
    if (!runs.empty() && runs.back().begin <= bytes.begin && bytes.begin <= runs.back().end)
        runs.back().end = std::max(runs.back().end, bytes.end);
    else if (runs.size() < mostRunsOfThread)
        runs.push_back(bytes);
}

std::vector<LaunchTouches::Found> LaunchTouches::classify() {
    for (Stream& stream : m_streams)
        std::ranges::for_each(stream.threads, tidy);
    const auto bytesOfElement = [&](BufferIndex buffer) {
        return static_cast<double>(elementBytes(m_job.buffers[buffer]) * channelsOf(m_job.buffers[buffer]));
    };
    std::vector<Found> found;
    // Each run that a thread alone writes is one result.
    double iterations = 0;
    for (BufferIndex buffer = 0; buffer < m_job.buffers.size(); ++buffer) {
        const Stream& stream = m_streams[2 * buffer + 1];
        if (stream.threads.empty())
            continue;
        const Totals apart(stream.threads);
        const bool isShared = stream.isAtomic || Totals(grouped(stream.threads, m_threads)).bytes < apart.bytes;
        found.push_back(
            {buffer, true, isShared ? AccessPattern::Shared : apart.byLengthOfRuns(bytesOfElement(buffer))});
        iterations = std::max(iterations, isShared ? 0 : apart.runs);
    }
    for (BufferIndex buffer = 0; buffer < m_job.buffers.size(); ++buffer)
        if (const Stream& stream = m_streams[std::size_t{2} * buffer]; !stream.threads.empty())
            found.push_back({buffer, false, patternOfReads(stream, bytesOfElement(buffer), iterations)});
    std::ranges::stable_partition(found, [](const Found& one) { return !one.writes; });
    return found;
}

AccessPattern LaunchTouches::patternOfReads(const Stream& stream, double elementBytes, double iterations) const {
    const auto areAlike = [](const std::vector<Runs>& readers) {
        return readers.size() > 1 && std::ranges::count(readers, readers.front()) == std::ssize(readers);
    };
    const std::vector<Runs> threads = grouped(stream.threads, 1);
    const std::vector<Runs> blocks = m_sharesMemory ? grouped(stream.threads, m_blockThreads) : std::vector<Runs>();
    if (areAlike(threads) || areAlike(blocks))
        return AccessPattern::Full;
    if (slides(blocks.size() > 1 ? blocks : threads))
        return AccessPattern::Neighbourhood;

    const Totals totals(threads);
    if (iterations == 0)
        return totals.byLengthOfRuns(elementBytes);
    const double elements = std::max(totals.bytes / elementBytes, totals.runs);
    // One element may also serve all the results of a thread.
    const bool isOneEach =
        std::abs(elements / iterations - 1) <= tolerance || (elements <= totals.threads && elements < iterations);
    return isOneEach ? AccessPattern::Element : AccessPattern::Chunk;
}

} // namespace leeway
