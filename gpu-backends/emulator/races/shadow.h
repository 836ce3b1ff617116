#pragma once

#include "gpu-backends/emulator/memory.h"
#include "gpu-backends/emulator/races/ordering.h"

#include <unordered_map>

namespace leeway::emulator {

/// What one place did to one word, in one warp.
struct Mark {
    Ordering::Stamp stamp = 0; ///< Of the last time.
    std::uint32_t next = 0;    ///< In the word's list; 0 ends it.
    std::uint32_t place = 0;
    LaneMask lanes = 0; ///< Those of the last stamp.
    std::uint32_t value = 0;
    std::uint8_t warp = 0;
    std::uint8_t bytes = 0;      ///< A bit for each of the word's.
    bool hasValue = false;       ///< Every write under the last stamp was of `value`.
    bool alwaysHadValue = false; ///< And so was every earlier one.
    bool isSilent = false;       ///< No write changed the word.
};

/// The marks that a block has left on the words of memory since its last barrier.
class Shadow {
public:
    /// The heads of its lists.
    struct Word {
        std::uint32_t reads = 0;
        std::uint32_t writes = 0;
    };

    Shadow() { clear(); }

    /// Tells apart all the bytes of shared and global memory.
    [[nodiscard]] static std::uint64_t addressOf(const Region& region, std::uint32_t offset) {
        return windowOf(region.space) + region.address + offset;
    }
    /// The reference lasts until the next `clear`.
    [[nodiscard]] Word& wordAt(std::uint64_t address) {
        if (address / pageBytes != m_lastPageNumber) {
            m_lastPageNumber = address / pageBytes;
            m_lastPage = &m_pages[m_lastPageNumber];
        }
        return (*m_lastPage)[address % pageBytes / 4];
    }

    template <typename Visit>
    void forEachMark(std::uint32_t list, Visit visit) const {
        for (; list != 0; list = m_marks[list].next)
            visit(m_marks[list]);
    }

    /// Joins the mark to that of the same place, warp and bytes, if the list has one.
    void add(std::uint32_t& list, Mark mark) {
        for (std::uint32_t at = list; at != 0; at = m_marks[at].next) {
            Mark& old = m_marks[at];
            if (old.place != mark.place || old.warp != mark.warp || old.bytes != mark.bytes)
                continue;
            const bool agrees = mark.hasValue && old.value == mark.value;
            if (old.stamp == mark.stamp) {
                mark.lanes |= old.lanes;
                mark.hasValue = agrees && old.hasValue;
            }
            mark.alwaysHadValue = agrees && old.alwaysHadValue;
            mark.isSilent &= old.isSilent;
            mark.next = old.next;
            old = mark;
            return;
        }
        mark.next = list;
        list = static_cast<std::uint32_t>(m_marks.size());
        m_marks.push_back(mark);
    }

    [[nodiscard]] std::size_t sizeBytes() const {
        return m_marks.size() * sizeof(Mark) + m_pages.size() * sizeof(Page);
    }
    void clear() {
        m_marks.resize(1);
        if (!m_pages.empty())
            m_pages.erase(m_pages.begin(), m_pages.end());
        m_lastPageNumber = UINT64_MAX;
    }

private:
    static constexpr std::uint64_t pageBytes = 256;
    using Page = std::array<Word, pageBytes / 4>;

    std::vector<Mark> m_marks;
    std::unordered_map<std::uint64_t, Page> m_pages;
    std::uint64_t m_lastPageNumber = 0;
    Page* m_lastPage = nullptr;
};

} // namespace leeway::emulator
