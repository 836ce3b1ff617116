#include "core/explore/stray_costs.h"

#include "core/explore/builder.h"
#include "core/explore/quick_profile.h"
#include "core/model/performance.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace leeway {

namespace {

using Instruction = KernelAnalysis::Instruction;

constexpr double leastShare = 0.01;
constexpr std::size_t mostNamed = 5;
constexpr Seconds profileLimit{20};

enum class Work { None, Arithmetic, Conversion, Call };

Work workOf(const Instruction& instruction) {
    std::string_view opcode = instruction.text;
    if (opcode.starts_with('@'))
        opcode.remove_prefix(opcode.find_first_not_of(" \t", opcode.find_first_of(" \t")));
    opcode = opcode.substr(0, opcode.find_first_of(" \t"));
    if (opcode.starts_with("call"))
        return Work::Call;
    static const std::set<std::string_view> moves{"ld", "st", "mov", "selp"};
    if (opcode.find(".f64") == std::string_view::npos || moves.contains(opcode.substr(0, opcode.find('.'))))
        return Work::None;
    return opcode.starts_with("cvt") ? Work::Conversion : Work::Arithmetic;
}

bool isStray(const Site& site) {
    return site.kind == SiteKind::Literal;
}

/// Only the innermost line counts: a helper's work is not that of the expression that calls it.
bool isOn(const Site& site, const Instruction& instruction) {
    return !instruction.source.empty() && std::ranges::any_of(site.reads, [&](const Location& place) {
        return place.line == instruction.source.front().line && place.file == instruction.source.front().file;
    });
}

std::vector<KernelAnalysis> analysesOf(const Program& program) {
    std::vector<std::string> kernels;
    for (const auto& [name, resources] : program.resources)
        kernels.push_back(name);
    return analyseKernels(program.code, kernels).value_or(std::vector<KernelAnalysis>());
}

/// Of one launch. The time in the functions that a kernel calls is divided among the calls by how often they run.
double shareOf(std::span<const Site> sites, const KernelAnalysis& kernel, const LaunchPerformance& launch) {
    std::map<int, const Instruction*> byPtxLine;
    for (const Instruction& instruction : kernel.instructions)
        byPtxLine.emplace(instruction.ptxLine, &instruction);
    double own = 0;
    double called = 0;
    double ownCalls = 0;
    double allCalls = 0;
    for (const InstructionLoad& load : launch.instructions) {
        const auto found = byPtxLine.find(load.ptxLine);
        if (found == byPtxLine.end()) {
            called += load.timeShare;
            continue;
        }
        const Work work = workOf(*found->second);
        const bool isOwn = std::ranges::any_of(sites, [&](const Site& site) { return isOn(site, *found->second); });
        own += isOwn && work != Work::None ? load.timeShare : 0;
        allCalls += work == Work::Call ? load.warps : 0;
        ownCalls += work == Work::Call && isOwn ? load.warps : 0;
    }
    return own + (allCalls > 0 ? called * ownCalls / allCalls : 0);
}

double shareOf(std::span<const Site> sites, std::span<const KernelAnalysis> kernels, const Performance& performance) {
    double ownMs = 0;
    double allMs = 0;
    for (const LaunchPerformance& launch : performance.launches) {
        const double ms = launch.ms * static_cast<double>(launch.launches);
        allMs += ms;
        if (const auto kernel = std::ranges::find(kernels, launch.shape.kernel, &KernelAnalysis::name);
            kernel != kernels.end())
            ownMs += ms * shareOf(sites, *kernel, launch);
    }
    return allMs > 0 ? ownMs / allMs : 0;
}

std::string percentText(double share) {
    return share < 0.005 ? "under 1 %" : fmt::format("{:.0f} %", 100 * share);
}

} // namespace

void countStrayDoubles(std::vector<Site>& sites, const Program& baseline) {
    if (std::ranges::none_of(sites, isStray))
        return;
    const std::vector<KernelAnalysis> kernels = analysesOf(baseline);
    for (Site& site : sites) {
        std::map<Work, int> counts;
        for (const KernelAnalysis& kernel : isStray(site) ? std::span(kernels) : std::span<const KernelAnalysis>())
            for (const Instruction& instruction : kernel.instructions)
                counts[workOf(instruction)] += isOn(site, instruction) ? 1 : 0;
        if (counts[Work::Arithmetic] + counts[Work::Conversion] > 0)
            site.type = fmt::format("{} fp64, {} cvt{}", counts[Work::Arithmetic], counts[Work::Conversion],
                                    counts[Work::Call] > 0 ? ", a call" : "");
    }
    std::erase_if(sites, [](const Site& site) { return isStray(site) && site.type.empty(); });
}

std::optional<std::string> remarkOnStrayDoubles(std::span<const Site> sites, const Program& baseline,
                                                const Performance& performance) {
    std::vector<Site> strays;
    std::ranges::copy_if(sites, std::back_inserter(strays), isStray);
    if (strays.empty())
        return std::nullopt;
    const std::vector<KernelAnalysis> kernels = analysesOf(baseline);
    const double total = shareOf(strays, kernels, performance);
    if (total < leastShare)
        return std::nullopt;

    std::multimap<double, const Site*, std::greater<>> byShare;
    for (const Site& stray : strays)
        byShare.emplace(shareOf({&stray, 1}, kernels, performance), &stray);
    std::vector<std::string> dearest;
    for (const auto& [share, site] : byShare)
        if (dearest.size() < mostNamed)
            dearest.push_back(fmt::format("{} at {} ({})", site->label, site->id, percentText(share)));
    if (strays.size() > mostNamed)
        dearest.push_back(fmt::format("{} more", strays.size() - mostNamed));
    std::vector<std::string> ids;
    std::ranges::transform(strays, std::back_inserter(ids), &Site::id);
    return fmt::format("Stray doubles make float code compute in fp64, for {} of the modelled time: {}. "
                       "precision:{}:to=f32 makes them floats.",
                       percentText(total), fmt::join(dearest, "; "), fmt::join(ids, ","));
}

Inventory inventoryWithStrayTimes(Explorer& explorer, const Control& control) {
    Inventory inventory = explorer.inventory();
    if (std::ranges::none_of(inventory.sites, isStray, &SiteOffers::site))
        return inventory;
    const Result<Variant> baseline = profileWithin(profileLimit, explorer, control);
    if (!baseline || !baseline->performance || !baseline->analyses)
        return inventory;
    for (auto& [site, offers] : inventory.sites)
        if (isStray(site))
            site.type += fmt::format(": {} of the time",
                                     percentText(shareOf({&site, 1}, *baseline->analyses, *baseline->performance)));
    return inventory;
}

} // namespace leeway
