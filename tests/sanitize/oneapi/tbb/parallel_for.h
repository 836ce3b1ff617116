#pragma once

// In the build for ThreadSanitizer, this hides TBB's header of the same name. TBB's library is not instrumented, so
// the start and the end of its loops would look like races, and suppressing those would hide every race within one.

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/partitioner.h>

#include <future>
#include <vector>

namespace tbb {

/// Each index has a thread of its own.
template <typename Index, typename Body>
void parallel_for(Index first, Index last, const Body& body, const simple_partitioner&) { // NOLINT(*-naming)
    std::vector<std::future<void>> running;
    for (Index index = first; index < last; ++index)
        running.push_back(std::async(index == first ? std::launch::deferred : std::launch::async, body, index));
    for (std::future<void>& each : running)
        each.get();
}

template <typename Index, typename Body>
void parallel_for(const blocked_range<Index>& range, const Body& body) { // NOLINT(*-naming)
    const Index middle = range.begin() + range.size() / 2;
    std::future<void> upper = std::async(std::launch::async, body, blocked_range<Index>(middle, range.end()));
    body(blocked_range<Index>(range.begin(), middle));
    upper.get();
}

} // namespace tbb
