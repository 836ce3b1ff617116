#pragma once

#include "core/technique/technique.h"

#include <set>

namespace leeway {

/// The pointers through which one kernel parameter that is given a buffer reaches it.
struct BufferPointers {
    std::string kernel; ///< As the workload names it.
    std::set<PointerId> pointers;
    bool mayBeWritten = false; ///< By this kernel, also through another parameter.
    std::uint32_t parameter = 0;
};

/// For each buffer, one that stands for it and for all those with which it exchanges its storage.
[[nodiscard]] std::vector<BufferIndex> swapGroupsOf(const Job& job);
/// A buffer and those that it swaps with, directly or not.
[[nodiscard]] std::set<BufferIndex> swappingWith(BufferIndex buffer, const Job& job);

/// A kernel's parameter and the pointers that are made from it. Empty if it is no pointer.
[[nodiscard]] std::set<PointerId> pointersFrom(const std::string& kernel, std::size_t parameter,
                                               const SourceModel& source);

/// One entry for each launch and parameter that a buffer, or one that it swaps with, is passed to. Pointers inside a
/// struct are not followed.
[[nodiscard]] std::vector<BufferPointers> pointersTo(const std::string& buffer, const Facts& facts);

} // namespace leeway
