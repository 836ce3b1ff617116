#include "app/cli/launch_report.h"

#include "app/cli/text_table.h"
#include "core/advice/advice.h"
#include "core/advice/costs.h"
#include "core/advice/transit.h"
#include "core/advice/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace leeway::cli {

namespace {

constexpr std::size_t mostShapes = 4;
constexpr std::size_t mostLines = 5;
constexpr std::size_t longestCode = 72;
/// Smaller loads are left out.
constexpr double leastLoad = 0.05;

std::string loadsText(const LaunchPerformance& launch) {
    constexpr int fullBar = 20;
    std::vector<Row> rows{{"  LOAD", "OF THE TIME"}};
    for (const auto& [resource, share] : launch.loads)
        if (share >= leastLoad)
            rows.push_back({fmt::format("  {}", nameOf(resource)),
                            fmt::format("{:>5} {:#<{}}", shareText(share), "", std::lround(share * fullBar))});
    return tabulate(rows);
}

Row cacheRow(const std::string& name, const CacheTraffic& cache) {
    const CacheTraffic::Misses& misses = cache.misses;
    std::vector<std::string> causes;
    for (const auto& [cause, share] : {std::pair{"first use", misses.compulsory},
                                       {"capacity", misses.capacity},
                                       {"associativity", misses.associativity},
                                       {"in flight", misses.latency},
                                       {"miss limit", misses.outstanding}})
        if (share >= 0.005)
            causes.push_back(fmt::format("{} {}", cause, shareText(share)));
    return {name, quantityText(cache.readBytes, "B"), quantityText(cache.writtenBytes, "B"),
            cache.readBytes > 0 ? shareText(cache.hitRate) : "", fmt::format("{}", fmt::join(causes, ", "))};
}

std::string memoryText(const MemoryTraffic& memory) {
    std::string text =
        tabulate({{"  MEMORY", "READ", "WRITTEN", "HITS", "MISSES"},
                  cacheRow("  L1", memory.l1),
                  cacheRow("  L2", memory.l2),
                  {"  DRAM", quantityText(memory.dramReadBytes, "B"), quantityText(memory.dramWrittenBytes, "B")}});
    if (memory.sharedPasses > 0)
        text += fmt::format("  shared memory: {} in {} passes, of which {} are bank conflicts\n",
                            quantityText(memory.sharedBytes, "B"), quantityText(memory.sharedPasses),
                            quantityText(memory.bankConflicts));
    if (memory.localBytes > 0)
        text += fmt::format("  spills and local arrays: {}\n", quantityText(memory.localBytes, "B"));
    if (memory.atomicRequests > 0)
        text += fmt::format("  atomics: {} requests, which wait {} turns\n", quantityText(memory.atomicRequests),
                            quantityText(memory.atomicSerialisations));
    return text;
}

std::string codeAt(const Inventory& inventory, const Location& where) {
    const auto file = std::ranges::find(inventory.sources, where.file, &SourceFile::name);
    std::istringstream lines(file == inventory.sources.end() ? "" : file->text);
    std::string code;
    for (int line = 0; line < where.line; ++line)
        std::getline(lines, code);
    // A file's control characters are not for the terminal to obey.
    std::ranges::replace_if(code, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
    code.erase(0, code.find_first_not_of(' '));
    return code.size() > longestCode ? code.substr(0, code.rfind(' ', longestCode)) + " ..." : code;
}

std::string linesText(const Variant& variant, const LaunchPerformance& launch, const Inventory& inventory) {
    std::vector<Row> rows{{"  LINE", "OF THE TIME", ""}};
    for (const auto& [where, cost] : CodeCosts(variant, launch).byLine())
        if (rows.size() <= mostLines)
            rows.push_back({fmt::format("  {}:{}", where.file, where.line),
                            fmt::format("{:>5}", shareText(cost.timeShare)), codeAt(inventory, where)});
    return rows.size() > 1 ? "\n" + tabulate(rows) : "";
}

std::string warpsText(const LaunchPerformance& launch) {
    std::string text = fmt::format("  {:.3g} waves; {:.3g} of 32 lanes active", launch.waves, launch.activeLanes);
    if (const std::optional<OperatingPoint> point = operatingPointOf(launch.transit))
        text +=
            fmt::format("; {:.3g} warps on an SM, and more would {}", launch.transit.warps,
                        point->moreWarpsHelp() ? fmt::format("help, up to {:.0f}", point->usefulWarps) : "not help");
    return text + "\n";
}

std::string variantText(std::string_view name, const Variant& variant, const Inventory& inventory) {
    if (!variant.performance)
        return {};
    const Performance& performance = *variant.performance;
    std::vector<std::pair<double, const LaunchPerformance*>> shapes;
    shapes.reserve(performance.launches.size());
    for (const LaunchPerformance& launch : performance.launches)
        shapes.emplace_back(-shareOfRun(performance, launch), &launch);
    std::ranges::sort(shapes);

    std::string text;
    for (const auto& [order, launch] : std::span(shapes).first(std::min(shapes.size(), mostShapes))) {
        text += fmt::format("\n{}: {}\n  {} launch{} of {} {} and {} {} (modelled), {} of the run\n", name,
                            shapeText(launch->shape), launch->launches, launch->launches == 1 ? "" : "es",
                            quantityText(launch->ms / 1e3, "s"), bandText(performance.prediction.timeBand),
                            quantityText(launch->joules, "J"), bandText(performance.prediction.energyBand),
                            shareText(-order));
        text += fmt::format("{}  {}\n\n{}\n{}{}", warpsText(*launch), adviseOn(variant, *launch, inventory).sentence,
                            loadsText(*launch), memoryText(launch->memory), linesText(variant, *launch, inventory));
    }
    if (shapes.size() > mostShapes)
        text += fmt::format("\n{}: {} more, each shorter than these; --json has all the shapes of launch\n", name,
                            shapes.size() - mostShapes);
    return text;
}

} // namespace

std::string launchesText(const Comparison& comparison) {
    return variantText("baseline", comparison.baseline, comparison.inventory) +
           (comparison.variant ? variantText("variant", *comparison.variant, comparison.inventory) : "");
}

} // namespace leeway::cli
