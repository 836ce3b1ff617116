#pragma once

#include "core/job/job_result.h"
#include "gpu-backends/emulator/observer.h"
#include "gpu-backends/emulator/vector_unit.h"

#include <utility>

namespace leeway::emulator {

inline constexpr std::uint32_t sectorBytes = 32;

/// A set of one region's sectors that is emptied in time proportional to what it holds.
class SectorSet {
public:
    explicit SectorSet(const Region& region)
        : m_pages((region.sizeBytes / sectorBytes / 64 + 2) * sizeof(std::uint64_t)) {}

    /// Adds the sectors `64 * word + bit`.
    void add(std::uint32_t word, std::uint64_t bits) {
        std::uint64_t& held = words()[word];
        if (held == 0 && bits != 0) [[unlikely]]
            noteUsed(word);
        held |= bits;
    }

    /// Adds the sectors `first + bit`.
    void addFrom(std::uint32_t first, std::uint64_t bits) {
        add(first / 64, bits << first % 64);
        if (const std::uint64_t beyond = bits >> 1 >> (63 - first % 64))
            add(first / 64 + 1, beyond);
    }

    /// Empties this set, into another if there is one, and gives how many sectors it had.
    std::uint64_t moveInto(SectorSet* other) {
        std::uint64_t count = 0;
        for (const std::uint32_t word : m_used) {
            const std::uint64_t bits = std::exchange(words()[word], 0);
            count += std::popcount(bits);
            if (other)
                other->add(word, bits);
        }
        m_used.clear();
        return count;
    }

private:
    [[gnu::noinline]] void noteUsed(std::uint32_t word) { m_used.push_back(word); }
    [[nodiscard]] std::uint64_t* words() const { return reinterpret_cast<std::uint64_t*>(m_pages.data()); }

    Pages m_pages;
    std::vector<std::uint32_t> m_used;
};

/// Counts the accesses of the blocks that one host thread runs. Compiled code adds to its sums directly.
class alignas(64) ThreadCounter final : public Observer {
public:
    struct Sectors {
        SectorSet blockRead;
        SectorSet read;
        SectorSet written;
    };

    ThreadCounter(const DeviceMemory& memory, VectorUnit unit);

    ThreadCounter* asCounter() override { return this; }
    void accessed(const Access& access) override { m_count(*this, access); }
    void finishedBlock() override { m_finishBlock(*this); }
    void finishedLaunch(std::span<const SegmentCount> counts) override;

    Counters counters;
    std::uint64_t blockDistinctReadSectors = 0;
    std::vector<SegmentCount> segments;
    std::vector<Sectors> sectors; ///< By region.

private:
    void (*m_count)(ThreadCounter&, const Access&);
    void (*m_finishBlock)(ThreadCounter&);
};

/// Adds an access's passes through the banks of shared memory, and those of them that are conflicts.
void countSharedPasses(const Access& access, Counters& counters);

} // namespace leeway::emulator
