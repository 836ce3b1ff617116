#pragma once

#include "core/job/job_result.h"
#include "gpu-backends/emulator/observer.h"
#include "gpu-backends/emulator/vector_unit.h"

namespace leeway::emulator {

/// What the blocks of one launch did.
struct Tally {
    Counters counters;
    std::vector<std::uint64_t> warps; ///< For each of the program's instructions.
    std::uint64_t blockDistinctReadSectors = 0;
    /// For each global region, the sectors that were touched, each once.
    std::vector<std::uint64_t> readSectors;
    std::vector<std::uint64_t> writtenSectors;
};

/// Counts launches, one at a time, with an observer for each host thread.
class Counting {
public:
    Counting(const DeviceMemory& memory, std::size_t threads, VectorUnit unit);
    ~Counting();

    [[nodiscard]] std::vector<Observer*> observers() const;
    /// What they have seen since the last call, which must be one launch of `program` that ran to its end.
    [[nodiscard]] Tally take(const Program& program);

private:
    class ThreadCounter;
    std::size_t m_regionCount;
    std::vector<std::unique_ptr<ThreadCounter>> m_threads;
};

inline constexpr std::uint32_t sectorBytes = 32;

[[nodiscard]] std::uint64_t scaled(std::uint64_t count, double factor);
void addScaled(Counters& sum, const Counters& part, double factor);

} // namespace leeway::emulator
