#include "core/source/lifespan.h"

#include <algorithm>

namespace leeway {

namespace {

bool holds(const Loop& loop, const Location& where) {
    return where.file == loop.where.file && where.line >= loop.where.line && where.line <= loop.lastLine;
}

bool isUnrolledWhole(const Loop& loop, const SourceModel& source) {
    const std::string_view text = source.textOf(loop.statement.span);
    const std::string_view pragma = text.substr(0, text.find_first_of("\r\n"));
    return pragma.starts_with('#') && pragma.substr(0, pragma.find_last_not_of(" \t") + 1).ends_with("unroll");
}

} // namespace

bool isRewritten(const Variable& variable, const SourceModel& source) {
    return std::ranges::any_of(variable.rereadIn, [&](LoopId id) {
        return std::ranges::any_of(
            variable.uses, [&](const Variable::Use& use) { return use.writes && holds(source.loops[id], use.where); });
    });
}

bool isTransient(const Variable& variable, const SourceModel& source) {
    return std::ranges::any_of(source.loops, [&](const Loop& loop) { return holds(loop, variable.where); }) &&
           std::ranges::all_of(variable.rereadIn, [&](LoopId id) { return isUnrolledWhole(source.loops[id], source); });
}

} // namespace leeway
