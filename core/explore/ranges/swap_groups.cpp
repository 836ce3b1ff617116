#include "core/explore/ranges/swap_groups.h"

#include <algorithm>
#include <numeric>

namespace leeway {

namespace {

void joinSwapped(const std::vector<Step>& steps, std::vector<BufferIndex>& groups) {
    for (const Step& step : steps) {
        if (const auto* repeat = std::get_if<RepeatStep>(&step.action))
            joinSwapped(repeat->steps, groups);
        else if (const auto* swap = std::get_if<SwapStep>(&step.action))
            std::ranges::replace(groups, BufferIndex{groups[swap->second]}, BufferIndex{groups[swap->first]});
    }
}

} // namespace

std::vector<BufferIndex> swapGroupsOf(const Job& job) {
    std::vector<BufferIndex> groups(job.buffers.size());
    std::iota(groups.begin(), groups.end(), 0);
    joinSwapped(job.steps, groups);
    return groups;
}

} // namespace leeway
