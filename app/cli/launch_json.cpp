#include "app/cli/launch_report.h"

#include "core/advice/advice.h"
#include "core/advice/costs.h"
#include "core/advice/transit.h"
#include "core/explore/figures_json.h"

#include <nlohmann/json.hpp>

namespace leeway::cli {

using Json = nlohmann::ordered_json;

namespace {

Json cacheJson(const CacheTraffic& cache) {
    return {{"read_bytes", cache.readBytes},
            {"written_bytes", cache.writtenBytes},
            {"capacity_bytes", cache.capacityBytes},
            {"hit_rate", cache.hitRate},
            {"misses",
             {{"first_use", cache.misses.compulsory},
              {"capacity", cache.misses.capacity},
              {"associativity", cache.misses.associativity},
              {"in_flight", cache.misses.latency},
              {"miss_limit", cache.misses.outstanding}}},
            {"reuse", cache.reuse}};
}

Json memoryJson(const MemoryTraffic& memory) {
    return {
        {"used_bytes", memory.usedBytes},
        {"local_bytes", memory.localBytes},
        {"shared",
         {{"bytes", memory.sharedBytes}, {"passes", memory.sharedPasses}, {"bank_conflicts", memory.bankConflicts}}},
        {"atomics", {{"requests", memory.atomicRequests}, {"serialisations", memory.atomicSerialisations}}},
        {"l1", cacheJson(memory.l1)},
        {"l2", cacheJson(memory.l2)},
        {"dram", {{"read_bytes", memory.dramReadBytes}, {"written_bytes", memory.dramWrittenBytes}}}};
}

Json transitJson(const Transit& transit) {
    const std::optional<OperatingPoint> point = operatingPointOf(transit);
    if (!point)
        return nullptr;
    return {{"warps", transit.warps},
            {"latency_cycles", transit.latencyCycles},
            {"work_cycles", transit.workCycles},
            {"peak_supply", transit.peakSupply},
            {"peak_demand", transit.peakDemand},
            {"requests_per_cycle", point->requestsPerCycle},
            {"useful_warps", point->usefulWarps},
            {"more_warps_help", point->moreWarpsHelp()}};
}

Json launchJson(const Variant& variant, const LaunchPerformance& launch, const Inventory& inventory) {
    const auto& [kernel, grid, block, dynamicSharedBytes] = launch.shape;
    Json json{{"kernel", kernel},
              {"grid", {grid.x, grid.y, grid.z}},
              {"block", {block.x, block.y, block.z}},
              {"dynamic_shared_bytes", dynamicSharedBytes},
              {"count", launch.launches},
              {"basis", nameOf(TimeBasis::Modelled)},
              {"ms", launch.ms},
              {"joules", launch.joules},
              {"watts",
               {{"static", launch.power.staticWatts},
                {"cores", launch.power.coreWatts},
                {"caches", launch.power.cacheWatts},
                {"dram", launch.power.dramWatts}}},
              {"waves", launch.waves},
              {"active_lanes", launch.activeLanes},
              {"advice", adviceJson(variant, launch, inventory)},
              {"loads", Json::object()},
              {"transit", transitJson(launch.transit)},
              {"roofline",
               {{"precision", nameOf(launch.roofline.precision)},
                {"operations", launch.roofline.operations},
                {"peak_operations_per_s", launch.roofline.peakOperationsPerS},
                {"dram_peak_bytes_per_s", launch.roofline.dramPeakBytesPerS},
                {"l2_peak_bytes_per_s", launch.roofline.l2PeakBytesPerS}}},
              {"memory", memoryJson(launch.memory)},
              {"lines", Json::array()}};
    for (const auto& [resource, share] : launch.loads)
        json["loads"][keyOf(resource)] = share;
    for (const auto& [where, cost] : CodeCosts(variant, launch).byLine())
        json["lines"].push_back({{"file", where.file},
                                 {"line", where.line},
                                 {"time_share", cost.timeShare},
                                 {"warp_instructions", cost.warpInstructions},
                                 {"sectors", cost.sectors},
                                 {"bank_conflicts", cost.bankConflicts}});
    return json;
}

} // namespace

Json launchesJson(const Variant& variant, const Inventory& inventory) {
    Json json = Json::array();
    if (variant.performance)
        for (const LaunchPerformance& launch : variant.performance->launches)
            json.push_back(launchJson(variant, launch, inventory));
    return json;
}

Json adviceJson(const Variant& variant, const LaunchPerformance& launch, const Inventory& inventory) {
    const Advice advice = adviseOn(variant, launch, inventory);
    Json json{{"sentence", advice.sentence}, {"suggestions", Json::array()}};
    for (const auto& [technique, sites] : advice.suggestions)
        json["suggestions"].push_back({{"technique", technique}, {"sites", sites}});
    return json;
}

} // namespace leeway::cli
