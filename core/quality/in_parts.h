#pragma once

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace leeway {

/// Calls `work(begin, end)` on parts of [0, count), on all cores, and returns the results in order. The parts do not
/// depend on the number of cores, so sums of the results do not either.
template <typename Work>
[[nodiscard]] auto inParts(std::size_t count, std::size_t partSize, const Work& work) {
    std::vector<decltype(work(count, count))> results((count + partSize - 1) / partSize);
    std::atomic<std::size_t> next = 0;
    const auto takeParts = [&] {
        for (std::size_t part = next++; part < results.size(); part = next++)
            results[part] = work(part * partSize, std::min(count, (part + 1) * partSize));
    };
    {
        std::vector<std::jthread> helpers;
        while (helpers.size() + 1 < std::min<std::size_t>(results.size(), std::thread::hardware_concurrency()))
            helpers.emplace_back(takeParts);
        takeParts();
    }
    return results;
}

} // namespace leeway
