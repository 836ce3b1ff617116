#include "core/technique/buffer_pointers.h"

#include "core/technique/job_steps.h"

#include <algorithm>
#include <numeric>

namespace leeway {

namespace {

void addReached(PointerId id, const SourceModel& source, std::set<PointerId>& reached) {
    if (reached.insert(id).second)
        for (const PointerId next : source.pointers[id].flowsTo)
            addReached(next, source, reached);
}

bool mayWrite(const LaunchStep& launch, BufferIndex buffer, const SourceModel& source) {
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        if (std::ranges::count(launch.arguments[i].addresses, buffer, &Argument::Address::buffer) == 0)
            continue;
        const std::set<PointerId> reached = pointersFrom(launch.kernel, i, source);
        if (reached.empty() || std::ranges::any_of(reached, [&](PointerId id) { return source.pointers[id].mayWrite; }))
            return true;
    }
    return false;
}

} // namespace

std::vector<BufferIndex> swapGroupsOf(const Job& job) {
    std::vector<BufferIndex> groups(job.buffers.size());
    std::iota(groups.begin(), groups.end(), 0);
    for (const SwapStep* swap : actionsOf<SwapStep>(job.steps))
        std::ranges::replace(groups, BufferIndex{groups[swap->second]}, BufferIndex{groups[swap->first]});
    return groups;
}

std::set<BufferIndex> swappingWith(BufferIndex buffer, const Job& job) {
    const std::vector<BufferIndex> groups = swapGroupsOf(job);
    std::set<BufferIndex> group;
    for (BufferIndex other = 0; other < groups.size(); ++other)
        if (groups[other] == groups[buffer])
            group.insert(other);
    return group;
}

std::set<PointerId> pointersFrom(const std::string& kernel, std::size_t parameter, const SourceModel& source) {
    std::set<PointerId> reached;
    for (PointerId id = 0; id < source.pointers.size(); ++id)
        if (source.functions[source.pointers[id].function].isKernelNamed(kernel) &&
            source.pointers[id].parameter == parameter)
            addReached(id, source, reached);
    return reached;
}

std::vector<BufferPointers> pointersTo(const std::string& buffer, const Facts& facts) {
    if (!facts.job)
        return {};
    const Job& job = *facts.job;
    const std::set<BufferIndex> group = swappingWith(job.indexOf(buffer), job);
    std::vector<BufferPointers> found;
    for (const LaunchStep* launch : actionsOf<LaunchStep>(job.steps))
        for (std::size_t i = 0; i < launch->arguments.size(); ++i)
            for (const Argument::Address& address : launch->arguments[i].addresses)
                if (group.contains(address.buffer))
                    found.push_back({launch->kernel, pointersFrom(launch->kernel, i, facts.source),
                                     mayWrite(*launch, address.buffer, facts.source), static_cast<std::uint32_t>(i)});
    return found;
}

} // namespace leeway
