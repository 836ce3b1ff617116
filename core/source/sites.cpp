#include "core/source/sites.h"

#include "core/source/arithmetic.h"
#include "core/source/stray_doubles.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace leeway {

namespace {

bool isFunction(const Site& site) {
    return site.kind == SiteKind::Kernel || site.kind == SiteKind::Helper;
}

bool computesWithReals(FunctionId function, const Syntax& syntax) {
    return std::ranges::any_of(bodiesOf(syntax, function), [&](NodeId body) {
        return std::ranges::any_of(syntax.within(body),
                                   [&](NodeId id) { return calculationOf(syntax, id) != Calculation::None; });
    });
}

/// The part of an id before any `@`.
std::string stemOf(const Site& site, const SourceModel& source) {
    switch (site.kind) {
    case SiteKind::Variable:
    case SiteKind::Array: return site.function + "." + source.variables[site.node].name;
    case SiteKind::Loop: return "loop";
    case SiteKind::Barrier: return "sync";
    case SiteKind::Call: return "call";
    case SiteKind::Literal: return "literal";
    case SiteKind::Kernel:
    case SiteKind::Helper: return site.function;
    case SiteKind::Buffer: break;
    }
    return site.id;
}

std::string positionOf(const Location& where, bool withFile, bool withColumn) {
    return fmt::format("@{}{}{}", withFile ? where.file + "#" : "", where.line,
                       withColumn ? fmt::format(".{}", where.column) : "");
}

void assignIds(std::vector<Site>& sites, const SourceModel& source) {
    std::vector<std::string> stems;
    stems.reserve(sites.size());
    for (const Site& site : sites)
        stems.push_back(stemOf(site, source));
    for (std::size_t i = 0; i < sites.size(); ++i) {
        Site& site = sites[i];
        bool needsLine = site.kind == SiteKind::Helper
                             ? std::ranges::count(source.variables, site.function, &Variable::name) > 0
                             : !site.isVariable() && site.kind != SiteKind::Kernel;
        bool needsColumn = false;
        for (std::size_t j = 0; j < sites.size(); ++j) {
            if (j == i || stems[j] != stems[i] || (sites[j].kind == SiteKind::Helper && site.kind == SiteKind::Kernel))
                continue;
            needsLine = true;
            needsColumn |= sites[j].where.file == site.where.file && sites[j].where.line == site.where.line;
        }
        site.id = stems[i];
        if (needsLine)
            site.id += positionOf(site.where, site.where.file != source.files.front().name, needsColumn);
    }
}

std::string withoutSpaces(std::string_view text) {
    std::string bare(text);
    std::erase(bare, ' ');
    return bare;
}

/// A function's names: qualified, bare, and as the workload names it if that is its only instance.
std::set<std::string> namesOf(const Function& function) {
    std::set<std::string> names{function.name, function.name.substr(function.name.rfind(':') + 1)};
    if (function.kernel && function.kernel->names.size() == 1)
        names.insert(function.kernel->names.front());
    return names;
}

bool answersTo(const Site& site, const std::string& name, const SourceModel& source) {
    std::set<std::string> stems{stemOf(site, source)};
    if (isFunction(site)) {
        stems.merge(namesOf(source.functions[site.node]));
    } else if (site.isVariable()) {
        const Variable& variable = source.variables[site.node];
        stems.insert(variable.name);
        for (const std::string& function : namesOf(source.functions[variable.function]))
            stems.insert(function + "." + variable.name);
    }
    std::set<std::string> positions;
    if (site.isVariable() || isFunction(site) || site.kind == SiteKind::Buffer)
        positions.insert("");
    for (const bool withColumn : {false, true}) {
        positions.insert(positionOf(site.where, true, withColumn));
        if (site.where.file == source.files.front().name || site.isVariable())
            positions.insert(positionOf(site.where, false, withColumn));
    }
    for (const std::string& stem : stems)
        for (const std::string& position : positions)
            if (withoutSpaces(stem + position) == name)
                return true;
    return false;
}

} // namespace

std::vector<Site> listSites(const SourceModel& source) {
    std::vector<Site> sites;
    const auto add = [&](SiteKind kind, std::uint32_t node, FunctionId function, std::string label,
                         const Location& where, int lastLine) -> Site& {
        return sites.emplace_back(Site{.kind = kind,
                                       .label = std::move(label),
                                       .function = source.functions[function].name,
                                       .where = where,
                                       .lastLine = lastLine,
                                       .node = node});
    };
    for (FunctionId id = 0; id < source.functions.size(); ++id) {
        const Function& function = source.functions[id];
        // An operator has no name that a choice could spell.
        if (function.kernel ||
            (function.name.find("operator") == std::string::npos && computesWithReals(id, *source.syntax)))
            add(function.kernel ? SiteKind::Kernel : SiteKind::Helper, id, id, function.name, function.where,
                function.lastLine);
        for (const StrayDouble& stray : findStrayDoubles(id, source))
            add(SiteKind::Literal, id, id, fmt::to_string(fmt::join(stray.causes, ", ")), stray.where, stray.lastLine)
                .reads = stray.places;
    }
    for (VariableId id = 0; id < source.variables.size(); ++id) {
        const Variable& variable = source.variables[id];
        if (variable.alias)
            continue;
        const std::string extents =
            variable.typeName.substr(std::min(variable.typeName.find('['), variable.typeName.size()));
        Site& site = add(variable.isArray ? SiteKind::Array : SiteKind::Variable, id, variable.function,
                         variable.name + extents, variable.where, variable.where.line);
        site.type = variable.typeName;
        for (const Variable::Use& use : variable.uses) {
            if (use.writes)
                site.writes.push_back(use.where);
            if (use.reads)
                site.reads.push_back(use.where);
        }
    }
    for (LoopId id = 0; id < source.loops.size(); ++id) {
        const Loop& loop = source.loops[id];
        add(SiteKind::Loop, id, loop.function, loop.header, loop.where, loop.lastLine);
    }
    for (std::uint32_t id = 0; id < source.operations.size(); ++id) {
        const Operation& operation = source.operations[id];
        add(operation.kind == Operation::Kind::Barrier ? SiteKind::Barrier : SiteKind::Call, id, operation.function,
            operation.name, operation.where, operation.where.line);
    }
    std::ranges::stable_sort(sites, {}, [&](const Site& site) {
        return std::pair(site.where.file != source.files.front().name, site.where);
    });
    assignIds(sites, source);
    return sites;
}

std::vector<const Site*> matchSites(std::string_view name, std::span<const Site> sites, const SourceModel& source) {
    std::string bare = withoutSpaces(name);
    std::erase_if(bare, [](char c) { return c == '"' || c == '\''; });
    std::vector<const Site*> matches;
    for (const Site& site : sites)
        if (answersTo(site, bare, source))
            matches.push_back(&site);
    // A helper answers to a name only if no variable or kernel does.
    if (std::ranges::any_of(matches,
                            [](const Site* site) { return site->isVariable() || site->kind == SiteKind::Kernel; }))
        std::erase_if(matches, [](const Site* site) { return site->kind == SiteKind::Helper; });
    return matches;
}

std::string linesText(std::vector<Location> places, const SourceModel& source) {
    const std::string& main = source.files.front().name;
    std::ranges::sort(places, {}, [&](const Location& where) { return std::pair(where.file != main, where); });
    std::vector<std::string> lines;
    for (const Location& where : places)
        if (std::string line = (where.file == main ? "" : where.file + ":") + std::to_string(where.line);
            lines.empty() || lines.back() != line)
            lines.push_back(std::move(line));
    if (lines.size() == 1)
        return "line " + lines.front();
    return fmt::format("lines {} and {}", fmt::join(lines.begin(), lines.end() - 1, ", "), lines.back());
}

} // namespace leeway
