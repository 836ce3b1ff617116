#include "core/technique/buffer_facts.h"

#include "core/job/step_walker.h"
#include "core/technique/technique.h"

#include <algorithm>

namespace leeway {

bool isTableOfWeights(const std::string& buffer, const Facts& facts) {
    // No card has a smaller L1.
    constexpr std::uint64_t cachedBytes = 32 << 10;
    const Job& job = facts.timingJob ? *facts.timingJob : *facts.job;
    std::vector<BufferAccess> reads = accessesTo(buffer, facts.buffers->accesses);
    std::erase_if(reads, [](const BufferAccess& access) { return access.writes; });
    return !reads.empty() && sizeInBytes(job.bufferNamed(buffer)) <= cachedBytes &&
           std::ranges::count(reads, AccessPattern::Full, &BufferAccess::pattern) == std::ssize(reads);
}

} // namespace leeway
