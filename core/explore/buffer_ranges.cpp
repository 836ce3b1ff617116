#include "core/explore/buffer_ranges.h"

#include "core/job/step_walker.h"

#include <algorithm>
#include <set>

namespace leeway {

namespace {

using Op = Expression::Op;

constexpr std::uint64_t mostPasses = 8;
constexpr std::uint64_t snapshotBudgetBytes = 256U << 20;

/// Adds steps that copy buffers to new outputs.
class Snapshots {
public:
    Snapshots(Job& job, std::uint64_t passes) : m_job(job), m_passes(passes) { addTo(job.steps, nullptr); }

    std::map<std::string, std::string> originals; ///< By the name of each copy.
    std::uint64_t bytes = 0;

private:
    void addTo(std::vector<Step>& steps, const RepeatStep* outermost) {
        std::vector<Step> all;
        for (Step& step : steps) {
            if (auto* repeat = std::get_if<RepeatStep>(&step.action)) {
                if (!repeat->indexVariable)
                    repeat->indexVariable = m_job.variableCount++;
                addTo(repeat->steps, outermost ? outermost : repeat);
            }
            const std::set<BufferIndex> touched = touchedBy(step);
            all.push_back(std::move(step));
            for (std::uint64_t pass = 0; !touched.empty() && pass < (outermost ? m_passes : 1); ++pass)
                all.push_back({RepeatStep{
                    outermost ? isPass(*outermost, pass) : Expression::constant(1), {}, copiesOf(touched)}});
        }
        steps = std::move(all);
    }

    [[nodiscard]] std::set<BufferIndex> touchedBy(const Step& step) const {
        std::set<BufferIndex> touched;
        if (const auto* fill = std::get_if<FillStep>(&step.action))
            touched.insert(fill->buffer);
        if (const auto* launch = std::get_if<LaunchStep>(&step.action))
            for (const Argument& argument : launch->arguments)
                for (const Argument::Address& address : argument.addresses)
                    touched.insert(address.buffer);
        std::erase_if(touched, [&](BufferIndex index) { return m_job.buffers[index].structs.has_value(); });
        return touched;
    }

    /// Whether the index is that of one of the passes, which are spread evenly from the last back to the first.
    [[nodiscard]] Expression isPass(const RepeatStep& repeat, std::uint64_t pass) const {
        const double share =
            1 - static_cast<double>(pass) / static_cast<double>(std::max<std::uint64_t>(m_passes - 1, 1));
        Expression test = repeat.count;
        test.terms.insert(test.terms.end(), {{.number = 1},
                                             {Op::Subtract},
                                             {.number = share},
                                             {Op::Multiply},
                                             {Op::Round},
                                             {.op = Op::Variable, .variable = *repeat.indexVariable},
                                             {Op::Equal}});
        return test;
    }

    /// A copy starts as its original does, so one that is never made adds nothing to the range.
    std::vector<Step> copiesOf(const std::set<BufferIndex>& buffers) {
        std::vector<Step> copies;
        for (const BufferIndex index : buffers) {
            JobBuffer copy = m_job.buffers[index];
            const std::string name = copy.name + ' ' + std::to_string(m_job.buffers.size());
            originals[name] = std::exchange(copy.name, name);
            copy.symbol.clear();
            copy.output = true;
            bytes += sizeInBytes(copy);
            copies.push_back({CopyStep{index, static_cast<BufferIndex>(m_job.buffers.size())}});
            m_job.buffers.push_back(std::move(copy));
        }
        return copies;
    }

    Job& m_job;
    std::uint64_t m_passes;
};

void widen(BufferRanges& ranges, const std::string& name, std::optional<ValueRange> seen) {
    if (!seen)
        return;
    ValueRange& range = ranges.emplace(name, *seen).first->second;
    range = spanning(range, *seen);
}

} // namespace

Result<BufferRanges> findBufferRanges(Job baseline, Backend& backend, const RunOptions& options,
                                      const Control& control) {
    control.report("finding the buffers' ranges");
    BufferRanges ranges;
    for (JobBuffer& buffer : baseline.buffers) {
        buffer.output = false;
        if (!buffer.structs)
            widen(ranges, buffer.name, buffer.initial ? rangeOf(*buffer.initial) : ValueRange{});
    }
    Job trial = baseline;
    const std::uint64_t bytesOfOnePass = std::max<std::uint64_t>(Snapshots(trial, 1).bytes, 1);
    const Snapshots snapshots(baseline, std::clamp<std::uint64_t>(snapshotBudgetBytes / bytesOfOnePass, 2, mostPasses));
    const JobResult result = LEEWAY_TRY(std::move(backend.run({&baseline, 1}, options, control).front()));
    for (const auto& [name, output] : result.outputs)
        widen(ranges, snapshots.originals.at(name), rangeOf(output));
    return ranges;
}

} // namespace leeway
