#include "plugins/perforate-output/bands.h"

#include "plugins/perforate-output/integers.h"

#include <fmt/core.h>

#include <utility>

namespace leeway::perforating {

namespace {

/// How far an index moves from one launch step to the next, and from one pass of a repeat to the next.
std::set<std::int64_t> movesOf(const Polynomial& index, const Writer& writer, const Job& job) {
    std::set<std::int64_t> moves;
    std::map<const JobBuffer*, std::int64_t> previous;
    for (Sample sample : writer.samples) {
        if (sample.job != &job)
            continue;
        sample.variables.assign(job.variableCount, 0);
        const std::optional<std::int64_t> start = valueIn(index, sample, writer);
        if (!start)
            continue;
        moves.insert(*start - std::exchange(previous.emplace(sample.buffer, *start).first->second, *start));
        for (double& variable : sample.variables) {
            variable = 1;
            moves.insert(valueIn(index, sample, writer).value_or(*start) - *start);
            variable = 0;
        }
    }
    moves.erase(0);
    return moves;
}

} // namespace

Result<void> checkBands(const PerforatedKernel& kernel, const Facts& facts) {
    const Perforation& perforation = kernel.perforation;
    const Writer& writer = kernel.writer;
    if (perforation.fill == Perforation::Fill::None)
        return {};
    const bool isCustom = perforation.scheme == Perforation::Scheme::Custom;
    const bool looksBackOnly = perforation.fill == Perforation::Fill::Nearest && perforation.k == 2 && !isCustom;
    for (const Store& store : writer.stores) {
        for (const std::int64_t move : movesOf(uniformPartOf(store.place.index), writer, *facts.job)) {
            std::size_t axis = 0;
            while (kernel.sizes.strideIn(writer.samples.front(), axis) > std::abs(move))
                ++axis;
            const bool fillsAlong =
                isCustom ? axis == perforation.yAxis || axis == perforation.xAxis : perforation.dependsOn(axis);
            if (fillsAlong && (move < 0 || !looksBackOnly))
                return badInput({},
                                fmt::format("each launch of '{}' writes another part of axis {}, and the fill would "
                                            "read parts that are not written yet",
                                            facts.source.functions[writer.function()].name, axis),
                                fmt::format("name other 'axes' or another scheme, or use {}fill=none",
                                            move > 0 ? "k=2 with fill=nearest, or " : ""));
        }
    }
    return {};
}

} // namespace leeway::perforating
