#pragma once

#include "core/access/pattern.h"
#include "core/job/step_walker.h"

namespace leeway {

/// The blocks that stand for a grid, by rising flat index: the first, one in the middle, and its neighbours.
[[nodiscard]] std::vector<std::uint64_t> probedBlocks(const Dim3& grid);

/// How many numbers make a pixel: the last extent of a buffer with several axes, if that is at most 4. Otherwise 1.
[[nodiscard]] std::uint32_t channelsOf(const JobBuffer& buffer);

/// The bytes that each thread of a launch's probed blocks touches, and the patterns that these make. Both the reading
/// of the source and the emulator fill one in.
class LaunchTouches {
public:
    enum class Kind { Read, Write, Atomic };
    /// Bytes of a buffer, `end` excluded.
    struct Run {
        std::int64_t begin = 0;
        std::int64_t end = 0;
        auto operator<=>(const Run&) const = default;
    };
    struct Found {
        BufferIndex buffer = 0;
        bool writes = false;
        AccessPattern pattern = AccessPattern::Element;
    };

    /// The job must outlive it.
    LaunchTouches(const Job& job, const LaunchShape& shape);

    /// `thread` counts through the probed blocks, one after another.
    void add(std::size_t thread, BufferIndex buffer, Kind kind, Run bytes);
    /// Threads may then read for each other, so it is the blocks that are compared.
    void noteSharedMemory() { m_sharesMemory = true; }

    [[nodiscard]] std::vector<Found> classify();

private:
    struct Stream {
        std::vector<std::vector<Run>> threads;
        bool isAtomic = false;
    };
    [[nodiscard]] AccessPattern patternOfReads(const Stream& stream, double elementBytes, double iterations) const;

    const Job& m_job;
    std::size_t m_blockThreads;
    std::size_t m_threads;
    bool m_sharesMemory = false;
    std::vector<Stream> m_streams; ///< Each buffer's reads, then its writes.
};

} // namespace leeway
