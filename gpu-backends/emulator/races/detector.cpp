#include "gpu-backends/emulator/races/detector.h"

#include "gpu-backends/emulator/machine.h"

#include <algorithm>
#include <cstring>

namespace leeway::emulator {
namespace {

/// For each host thread. Beyond it the earlier accesses are forgotten.
constexpr std::size_t maxShadowBytes = 128 << 20;

/// The bytes that a lane of an `st` is about to write.
std::array<std::byte, 32> valuesOf(const Access& access, int lane) {
    std::array<std::byte, 32> bytes{};
    const std::size_t elementBytes = access.sizeBytes / access.op->count;
    for (std::size_t element = 0; element < access.op->count; ++element)
        std::memcpy(&bytes[element * elementBytes],
                    access.registers + access.op->slots[element + 1] + lane * std::max<std::size_t>(elementBytes, 4),
                    elementBytes);
    return bytes;
}

/// Calls `use` with the offset of each word of one lane's access, and the lane's own mark for it.
template <typename Use>
void forEachWord(std::uint32_t offset, std::uint32_t sizeBytes, int lane, Mark mark, Use use) {
    mark.lanes = laneBits[lane];
    mark.bytes = static_cast<std::uint8_t>(((1U << std::min(sizeBytes, 4U)) - 1) << offset % 4);
    for (std::uint32_t done = 0; done < sizeBytes; done += 4)
        use(offset + done, mark);
}

/// Whether two writes agree in the bytes that both reach.
bool agree(const Mark& one, const Mark& other) {
    for (int byte = 0; byte < 4; ++byte)
        if ((one.bytes & other.bytes) >> byte & 1 && (one.value ^ other.value) >> 8 * byte & 0xFF)
            return false;
    return true;
}

bool hasOneValueFor(const Mark& earlier, const Mark& mark) {
    return earlier.warp == mark.warp ? earlier.hasValue : earlier.alwaysHadValue;
}

} // namespace

void Detector::startBlock(const Places& places, std::uint64_t budget, bool findsMarked) {
    m_places = &places;
    m_budget = budget;
    m_findsMarked = findsMarked;
    m_isWhole = true;
    m_conflicts.clear();
    m_lastConflict = nullptr;
    for (Array& array : m_arrays.back())
        array.filled.clear();
    forget();
}

void Detector::forget() {
    m_shadow.clear();
    m_ordering.startOver();
    m_listedReads = 0;
    for (std::vector<Array>& arrays : m_arrays) {
        for (Array& array : arrays) {
            array.isWritten = false;
            array.reads.clear();
        }
    }
}

Detector::Array& Detector::arrayOf(const Region& region) {
    std::vector<Array>& arrays = m_arrays[region.space == ptx::Space::Shared];
    if (arrays.size() <= region.index)
        arrays.resize(region.index + 1);
    return arrays[region.index];
}

void Detector::check(const Access& access, std::size_t warp) {
    const Places::Instruction& instruction = m_places->instructions[access.instruction];
    if (!instruction.isChecked)
        return;
    if (m_budget == 0 || m_shadow.sizeBytes() + m_listedReads * sizeof(Visit) > maxShadowBytes) {
        m_isWhole = false;
        if (m_budget == 0)
            return;
        forget();
    }
    if (instruction.isWarpWide)
        m_ordering.meetWholeWarp(warp);

    const Region& region = *access.region;
    Array& array = arrayOf(region);
    const Mark mark{.stamp = m_ordering.now(warp),
                    .place = instruction.places[static_cast<std::size_t>(access.kind)],
                    .lanes = access.lanes,
                    .warp = static_cast<std::uint8_t>(warp)};
    const bool isRead = access.kind == Access::Kind::Load;
    std::uint64_t words = std::popcount(access.lanes) * ((access.sizeBytes + 3) / 4);
    if (isRead && !array.isWritten) {
        Visit& visit = array.reads.emplace_back(Visit{{}, access.sizeBytes, mark});
        for (int lane = 0; lane < warpSize; ++lane)
            visit.offsets[lane] = access.offset(lane);
        ++m_listedReads;
        words = 2;
    } else if (isRead) {
        forEachLane(access.lanes, [&](int lane) {
            forEachWord(access.offset(lane), access.sizeBytes, lane, mark,
                        [&](std::uint32_t offset, const Mark& own) { checkRead(region, offset, own); });
        });
    } else {
        markListedReads(array, region);
        forEachLane(access.lanes, [&](int lane) {
            const auto values = instruction.hasValues ? valuesOf(access, lane) : std::array<std::byte, 32>();
            forEachWord(access.offset(lane), access.sizeBytes, lane, mark, [&](std::uint32_t offset, Mark own) {
                own.hasValue = own.alwaysHadValue = instruction.hasValues;
                if (own.hasValue) {
                    const std::byte* value = &values[offset - access.offset(lane)];
                    const std::size_t size = std::min(access.sizeBytes, 4U);
                    std::memcpy(&own.value, value, size);
                    own.value <<= offset % 4 * 8;
                    own.isSilent = std::memcmp(region.data + offset, value, size) == 0;
                }
                checkWrite(region, array, offset, own);
            });
        });
    }
    m_budget -= std::min(m_budget, words);
    synchronise(access, instruction, warp);
}

void Detector::synchronise(const Access& access, const Places::Instruction& instruction, std::size_t warp) {
    if (instruction.isWarpWide)
        m_ordering.meetWholeWarp(warp);
    if (!m_places->places[instruction.places[static_cast<std::size_t>(access.kind)]].isMarked)
        return;
    forEachLane(access.lanes, [&](int lane) {
        const std::uint64_t address = Shadow::addressOf(*access.region, access.offset(lane));
        if (instruction.acquires)
            m_ordering.acquire(warp, address);
        if (instruction.releases)
            m_ordering.release(warp, address);
        else if (access.kind != Access::Kind::Load)
            m_ordering.releaseFenced(warp, address);
    });
}

void Detector::markListedReads(Array& array, const Region& region) {
    array.isWritten = true;
    for (const Visit& visit : array.reads) {
        forEachLane(visit.mark.lanes, [&](int lane) {
            forEachWord(visit.offsets[lane], visit.sizeBytes, lane, visit.mark,
                        [&](std::uint32_t offset, const Mark& own) {
                            m_shadow.add(m_shadow.wordAt(Shadow::addressOf(region, offset)).reads, own);
                        });
        });
        if (m_shadow.sizeBytes() > maxShadowBytes)
            break;
    }
    m_budget -= std::min<std::uint64_t>(m_budget, array.reads.size() * warpSize);
    m_listedReads -= array.reads.size();
    array.reads.clear();
}

/// The lanes of an earlier mark that one thread's access conflicts with.
LaneMask Detector::rivalsOf(const Mark& mark, const Mark& earlier) const {
    if ((mark.bytes & earlier.bytes) == 0)
        return 0;
    const Places::Place& one = m_places->places[mark.place];
    const Places::Place& other = m_places->places[earlier.place];
    if (one.isMarked && other.isMarked && (!m_findsMarked || (one.commutes && other.commutes)))
        return 0;
    return m_ordering.unordered(mark.warp, std::countr_zero(mark.lanes), earlier.warp, earlier.lanes, earlier.stamp);
}

void Detector::checkRead(const Region& region, std::uint32_t offset, const Mark& read) {
    Shadow::Word& word = m_shadow.wordAt(Shadow::addressOf(region, offset));
    m_shadow.forEachMark(word.writes, [&](const Mark& write) {
        const LaneMask rivals = rivalsOf(read, write);
        if (!rivals)
            return;
        // A write makes no difference to a thread that has written the same value itself.
        bool isSameValue = write.isSilent;
        if (!isSameValue && hasOneValueFor(write, read))
            m_shadow.forEachMark(word.writes, [&](const Mark& own) {
                isSameValue |= own.warp == read.warp && own.lanes & read.lanes && own.hasValue &&
                               (own.bytes & read.bytes) == read.bytes && agree(own, write);
            });
        note(region, offset, read, write, rivals, isSameValue);
    });
    m_shadow.add(word.reads, read);
}

void Detector::checkWrite(const Region& region, Array& array, std::uint32_t offset, Mark write) {
    // What shared memory holds before it is written is chance, even if that equals the value.
    if (region.space == ptx::Space::Shared) {
        array.filled.resize(region.sizeBytes / 4 + 1);
        write.isSilent &= (array.filled[offset / 4] & write.bytes) == write.bytes;
        array.filled[offset / 4] |= write.bytes;
    }
    Shadow::Word& word = m_shadow.wordAt(Shadow::addressOf(region, offset));
    m_shadow.forEachMark(word.reads, [&](const Mark& read) {
        if (const LaneMask rivals = rivalsOf(write, read))
            note(region, offset, write, read, rivals, write.isSilent);
    });
    m_shadow.forEachMark(word.writes, [&](const Mark& earlier) {
        if (const LaneMask rivals = rivalsOf(write, earlier))
            note(region, offset, write, earlier, rivals,
                 write.hasValue && hasOneValueFor(earlier, write) && agree(write, earlier));
    });
    m_shadow.add(word.writes, write);
}

void Detector::note(const Region& region, std::uint32_t offset, const Mark& mark, const Mark& earlier, LaneMask rivals,
                    bool isSameValue) {
    const bool isMarked = m_places->places[mark.place].isMarked && m_places->places[earlier.place].isMarked;
    const Conflict conflict{{earlier.place, mark.place},
                            region.space,
                            region.index,
                            isSameValue ? Race::Kind::SameValue
                            : isMarked  ? Race::Kind::Marked
                                        : Race::Kind::Data,
                            earlier.warp == mark.warp};
    if (!m_lastConflict || m_lastConflict->first != conflict) {
        const auto threadOf = [](const Mark& one, LaneMask lanes) -> std::uint32_t {
            return one.warp * warpSize + std::countr_zero(lanes);
        };
        const Sighting first{0, {threadOf(earlier, rivals), threadOf(mark, mark.lanes)}, offset};
        m_lastConflict = &*m_conflicts.try_emplace(conflict, first).first;
    }
    ++m_lastConflict->second.times;
}

} // namespace leeway::emulator
