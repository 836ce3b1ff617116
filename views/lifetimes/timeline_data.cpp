#include "views/lifetimes/timeline_data.h"

#include "views/common/wording.h"
#include "views/lifetimes/register_origins.h"

#include <algorithm>

namespace leeway::views {

namespace {

/// A variable's rows stay together, in order, at the place of its longest. Its temporaries are left behind.
void putLongestFirst(std::vector<TimelineData::Row>& rows) {
    constexpr int temporaryRatio = 8;
    std::map<std::string, int> longest;
    for (const TimelineData::Row& row : rows)
        longest[row.siteId] = std::max(longest[row.siteId], row.length);
    std::ranges::stable_sort(rows, std::greater(), [&](const TimelineData::Row& row) {
        const bool grouped = !row.siteId.empty() && row.length * temporaryRatio >= longest[row.siteId];
        return std::pair<int, std::string_view>(grouped ? longest[row.siteId] : row.length, row.siteId);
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

    const std::vector<RegisterOrigin> origins = originsOfRegisters(inventory, *analysis);
    for (std::size_t index = 0; index < origins.size(); ++index) {
        TimelineData::Row row{.reg = &analysis->registers[index], .written = origins[index].where};
        if (const Site* variable = origins[index].variable) {
            row.siteId = variable->id;
            row.variable = qs(variable->label);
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
