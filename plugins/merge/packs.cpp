#include "plugins/merge/packs.h"

#include "plugins/precision/precision.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

namespace leeway::merging {

namespace {

/// A bit for each merged member of a vector, from x up; 0 for a number.
unsigned membersOf(const Part& part, const SourceModel& source) {
    const std::vector<Variable::Field>& fields = source.variables[part.variable].fields;
    const bool isWhole = std::ranges::count(part.sites, part.variable) > 0;
    unsigned members = 0;
    for (std::size_t at = 0; at < fields.size(); ++at)
        if (isWhole || std::ranges::count(part.sites, fields[at].member) > 0)
            members |= 1U << at;
    return members;
}

std::string membersArgument(unsigned members) {
    return members == 0 ? "" : fmt::format(", {:#x}", members);
}

Pack packArray(const Part& part, const std::string& format, const SourceModel& source) {
    const Variable& array = source.variables[part.variable];
    const Retype retype{.variable = part.variable,
                        .type = fmt::format("leeway::merged_{}<{}{}{}>", format, array.spelledType,
                                            array.spelledExtents, membersArgument(membersOf(part, source))),
                        .conversions = precisionConversions,
                        .typeHoldsExtents = true,
                        .beforeInitialiser = "{",
                        .afterInitialiser = "}"};
    return {array.name, {retype}, {array.rereadIn.begin(), array.rereadIn.end()}};
}

std::string nameFor(std::span<const Part> parts, const SourceModel& source) {
    const Variable& first = source.variables[parts.front().variable];
    const std::string second = parts.size() == 2 ? "_" + source.variables[parts.back().variable].name : "";
    // Two choices may merge variables of the same names, which only their lines tell apart.
    const bool isRepeated = std::ranges::count(source.variables, first.name, &Variable::name) > 1;
    return freshName(source, fmt::format("merged_{}{}{}", first.name, parts.size() > 2 ? "_etc" : second,
                                         isRepeated ? std::to_string(first.where.line) : ""));
}

/// The words are declared in the innermost block around all the variables, and each variable becomes slots of them.
Result<Pack> packSingles(std::span<const Part> parts, const std::string& format, const SourceModel& source) {
    const Variable& first = source.variables[parts.front().variable];
    std::span<const Span> blocks = first.blocks;
    Pack pack{nameFor(parts, source)};
    std::vector<std::string> names;
    int slots = 0;
    int kept = 0;
    for (const Part& part : parts) {
        const Variable& variable = source.variables[part.variable];
        blocks = {blocks.begin(), std::ranges::mismatch(blocks, variable.blocks).in1};
        names.push_back(variable.name);
        const unsigned members = membersOf(part, source);
        const int ownKept = static_cast<int>(variable.fields.size()) - std::popcount(members);
        const std::string slot =
            fmt::format("leeway::slot_of<{}{}>({}, {}{})", variable.spelledType, membersArgument(members), pack.name,
                        slots, ownKept > 0 ? fmt::format(", {}", kept) : "");
        pack.rewrites.emplace_back(Retype{.variable = part.variable,
                                          .type = "auto",
                                          .conversions = precisionConversions,
                                          .beforeInitialiser = slot + " = ",
                                          .missingInitialiser = slot});
        pack.rereadIn.insert(variable.rereadIn.begin(), variable.rereadIn.end());
        slots += std::max(1, std::popcount(members));
        kept += ownKept;
    }
    if (blocks.empty())
        return badInput(first.where, fmt::format("merge: no one block holds all of {}", fmt::join(names, ", ")),
                        "merge those inside a lambda apart from the others");
    pack.rewrites.emplace_back(BeginBlock{first.function, blocks.back(),
                                          fmt::format("leeway::slots_{}<{}{}> {};", format, slots,
                                                      kept > 0 ? fmt::format(", {}", kept) : "", pack.name)});
    return pack;
}

} // namespace

bool canPack(const Variable& variable) {
    const bool isFloatVector = variable.element == Variable::Element::Vector && variable.type == ScalarType::F32;
    return (variable.element == Variable::Element::Number || isFloatVector) && !variable.needsOwnStorage &&
           variable.tiedTo.empty();
}

Result<std::vector<Pack>> packsOf(std::span<const Part> parts, const std::string& format, const SourceModel& source) {
    std::vector<Pack> packs;
    std::map<FunctionId, std::vector<Part>> singles;
    for (const Part& part : parts) {
        if (const Variable& variable = source.variables[part.variable]; variable.isArray)
            packs.push_back(packArray(part, format, source));
        else
            singles[variable.function].push_back(part);
    }
    for (const auto& [function, own] : singles)
        packs.push_back(LEEWAY_TRY(packSingles(own, format, source)));
    return packs;
}

} // namespace leeway::merging
