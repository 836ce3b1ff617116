#include "views/lifetimes/timeline_data.h"

#include "views/common/wording.h"
#include "views/state/selection.h"

#include <algorithm>

namespace leeway::views {

namespace {

/// A variable's rows stay together, in order, and count as one.
void putLongestFirst(std::vector<TimelineData::Row>& rows) {
    std::map<std::string, int> totals;
    for (const TimelineData::Row& row : rows)
        totals[row.siteId] += row.length;
    std::ranges::stable_sort(rows, std::greater(), [&](const TimelineData::Row& row) {
        return std::pair<int, std::string_view>(row.siteId.empty() ? row.length : totals[row.siteId], row.siteId);
    });
}

} // namespace

std::optional<OccupancyStep> nextStepOf(const KernelFigures& kernel) {
    std::optional<OccupancyStep> next;
    for (const OccupancyStep& step : kernel.occupancySteps)
        if (step.maxRegisters < kernel.resources.registers && step.fraction > kernel.occupancy.fraction)
            next = step;
    return next;
}

int peakOf(const KernelAnalysis& analysis) {
    int peak = 0;
    for (const KernelAnalysis::Instruction& instruction : analysis.instructions)
        peak = std::max(peak, instruction.liveRegisters);
    return peak;
}

TimelineData prepareTimeline(std::shared_ptr<const KernelAnalysis> analysis, const KernelFigures& kernel,
                             const Inventory& inventory, RowOrder order) {
    TimelineData data{
        .peak = peakOf(*analysis), .allocated = kernel.resources.registers, .nextStep = nextStepOf(kernel)};
    data.scale = std::max({data.peak, data.allocated, 1});

    const std::vector<const Site*> variables = variablesOfRegisters(inventory, *analysis);
    for (std::size_t index = 0; index < variables.size(); ++index) {
        TimelineData::Row row{.reg = &analysis->registers[index]};
        for (const int write : row.reg->writes)
            if (const auto& source = analysis->instructions[write].source; row.written.line == 0 && !source.empty())
                row.written = source.front();
        if (variables[index]) {
            row.siteId = variables[index]->id;
            row.variable = qs(variables[index]->label);
        }
        for (const KernelAnalysis::Range& range : row.reg->live)
            row.length += range.end - range.begin + 1;
        data.rows.push_back(std::move(row));
    }
    if (order == RowOrder::Longest)
        putLongestFirst(data.rows);

    for (const KernelAnalysis::Loop& loop : analysis->loops) {
        std::vector<int> blocks = loop.blocks;
        std::ranges::sort(blocks);
        const std::size_t first = data.loops.size();
        for (const int index : blocks) {
            const KernelAnalysis::Block& block = analysis->blocks[index];
            if (data.loops.size() > first && data.loops.back().end == block.begin)
                data.loops.back().end = block.end;
            else
                data.loops.push_back({block.begin, block.end, loop.depth, loop.source});
        }
    }
    std::ranges::stable_sort(data.loops, {}, &TimelineData::Band::depth);
    data.analysis = std::move(analysis);
    return data;
}

} // namespace leeway::views
