#include "core/access/first_pass.h"

namespace leeway {

namespace {

std::vector<Step> once(std::vector<Step> steps, std::vector<JobBuffer>& buffers) {
    std::vector<Step> changed;
    for (Step& step : steps) {
        if (const auto* swap = std::get_if<SwapStep>(&step.action)) {
            const auto spare = static_cast<BufferIndex>(buffers.size());
            const JobBuffer& like = buffers[swap->first];
            buffers.push_back({.name = "spare " + std::to_string(spare),
                               .type = like.type,
                               .shape = like.shape,
                               .where = like.where,
                               .structs = like.structs});
            for (const CopyStep copy :
                 {CopyStep{swap->first, spare}, CopyStep{swap->second, swap->first}, CopyStep{spare, swap->second}})
                changed.push_back({copy, step.where});
            continue;
        }
        if (auto* repeat = std::get_if<RepeatStep>(&step.action)) {
            repeat->count.terms.insert(repeat->count.terms.end(), {{.number = 1}, {.op = Expression::Op::Min}});
            repeat->steps = once(std::move(repeat->steps), buffers);
        }
        changed.push_back(std::move(step));
    }
    return changed;
}

} // namespace

Job firstPassOf(Job job) {
    job.steps = once(std::move(job.steps), job.buffers);
    return job;
}

} // namespace leeway
