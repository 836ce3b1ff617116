#include "core/technique/technique.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

namespace leeway {

const std::string& ResolvedChoice::word(std::string_view key) const {
    const auto option = std::ranges::find(choice.options, key, &Choice::Option::key);
    assert(option != choice.options.end());
    return option->value;
}

Offer declined(const Site& site, const Obstacle& obstacle) {
    const Location& where = obstacle.where;
    if (where.file != site.where.file)
        return {.declined = fmt::format("{} ({}:{})", obstacle.reason, where.file, where.line)};
    return {.declined = obstacle.reason + (where.line == site.where.line ? "" : fmt::format(" (line {})", where.line))};
}

FunctionId functionOf(const Site& site, const SourceModel& source) {
    switch (site.kind) {
    case SiteKind::Variable:
    case SiteKind::Array: return source.variables[site.node].function;
    case SiteKind::Loop: return source.loops[site.node].function;
    case SiteKind::Barrier:
    case SiteKind::Call: return source.operations[site.node].function;
    case SiteKind::Helper:
    case SiteKind::Literal: return site.node;
    case SiteKind::Kernel:
    case SiteKind::Buffer: break;
    }
    assert(site.kind == SiteKind::Kernel);
    return site.node;
}

std::vector<FunctionId> functionsReachedFrom(FunctionId function, const SourceModel& source) {
    std::vector<FunctionId> reached{function};
    for (std::size_t i = 0; i < reached.size(); ++i)
        for (const Function::Call& call : source.functions[reached[i]].calls)
            if (std::ranges::count(reached, call.callee) == 0)
                reached.push_back(call.callee);
    return reached;
}

std::vector<std::string> kernelsReaching(FunctionId function, const SourceModel& source) {
    std::vector<std::string> names;
    for (FunctionId id = 0; id < source.functions.size(); ++id)
        if (const auto& kernel = source.functions[id].kernel;
            kernel && std::ranges::count(functionsReachedFrom(id, source), function) > 0)
            names.insert(names.end(), kernel->names.begin(), kernel->names.end());
    return names;
}

int spareSharedBytes(FunctionId function, const Facts& facts) {
    constexpr int maxStaticSharedBytes = 48 << 10;
    int used = 0;
    for (const std::string& name : kernelsReaching(function, facts.source))
        used = std::max(used, facts.kernels.at(name).resources.staticSharedBytes);
    return maxStaticSharedBytes - used;
}

} // namespace leeway
