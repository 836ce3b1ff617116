#include "core/explore/figures_json.h"

#include "core/explore/bands.h"
#include "core/explore/races/race_json.h"
#include "core/quality/outside_metrics.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace leeway {

using Json = nlohmann::ordered_json;

namespace {

constexpr std::array<std::pair<const char*, std::uint64_t Counters::*>, 6> counterKeys{{
    {"warp_instructions", &Counters::warpInstructions},
    {"thread_instructions", &Counters::threadInstructions},
    {"global_load_sectors", &Counters::globalLoadSectors},
    {"global_store_sectors", &Counters::globalStoreSectors},
    {"shared_passes", &Counters::sharedPasses},
    {"bank_conflicts", &Counters::bankConflicts},
}};

constexpr std::array<std::pair<const char*, int KernelResources::*>, 6> resourceKeys{{
    {"registers", &KernelResources::registers},
    {"spill_bytes", &KernelResources::spillStoreBytes},
    {"spill_load_bytes", &KernelResources::spillLoadBytes},
    {"stack_bytes", &KernelResources::stackBytes},
    {"static_shared_bytes", &KernelResources::staticSharedBytes},
    {"barriers", &KernelResources::barriers},
}};

using BoundKey = std::pair<Bound, std::string_view>;
constexpr auto boundKeys = std::to_array<BoundKey>({
    {Bound::Latency, "latency"},
    {Bound::Issue, "issue"},
    {Bound::Fp64, "fp64"},
    {Bound::Fp32, "fp32"},
    {Bound::Fp16, "fp16"},
    {Bound::Integer, "integer"},
    {Bound::Conversions, "conversions"},
    {Bound::SpecialFunctions, "special_functions"},
    {Bound::Tensor, "tensor"},
    {Bound::L1Bandwidth, "l1_bandwidth"},
    {Bound::BankConflicts, "bank_conflicts"},
    {Bound::Atomics, "atomics"},
    {Bound::Spills, "spills"},
    {Bound::L2Bandwidth, "l2_bandwidth"},
    {Bound::DramBandwidth, "dram_bandwidth"},
    {Bound::BlockDispatch, "block_dispatch"},
    {Bound::LaunchOverhead, "launch_overhead"},
});

std::optional<double> numberAt(const Json& json, std::string_view key) {
    const auto found = json.find(key);
    return found == json.end() || found->is_null() ? std::nullopt : std::optional(found->get<double>());
}

KernelFigures kernelFromJson(const Json& json) {
    KernelFigures kernel{.name = json.at("name"), .blockThreads = json.at("block_threads")};
    for (const auto& [key, field] : resourceKeys)
        kernel.resources.*field = json.at(key);
    kernel.dynamicSharedBytes = json.at("shared_bytes").get<int>() - kernel.resources.staticSharedBytes;
    kernel.occupancy = {json.at("blocks_per_sm"), json.at("warps_per_sm"), json.at("occupancy")};
    for (const Limiter limiter : {Limiter::Registers, Limiter::SharedMemory, Limiter::Blocks, Limiter::Barriers})
        if (json.at("limited_by").get<std::string>() == nameOf(limiter))
            kernel.occupancy.limitedBy = limiter;
    for (const Json& step : json.at("occupancy_steps"))
        kernel.occupancySteps.push_back({step.at("max_registers"), step.at("occupancy")});
    return kernel;
}

Json toJson(const TimeFigure& time) {
    Json json{{"ms", time.ms}, {"basis", nameOf(time.basis)}};
    if (time.spreadMs)
        json["spread_ms"] = *time.spreadMs;
    if (!time.bound.empty())
        json["bound"] = time.bound;
    for (const auto& [name, value] : time.params)
        json["params"][name] =
            fits(ScalarType::I64, value) && value == std::floor(value) ? Json(std::llround(value)) : Json(value);
    return json;
}

TimeFigure timeFromJson(const Json& json) {
    return {json.at("ms"), json.at("basis") == "measured" ? TimeBasis::Measured : TimeBasis::Modelled,
            numberAt(json, "spread_ms"), json.value("bound", ""),
            json.value("params", std::map<std::string, double>())};
}

void addModelAndEnergy(Json& json, const Figures& figures) {
    if (figures.time.basis == TimeBasis::Modelled)
        json["time"]["band"] = orNull(timeBandOf(figures));
    if (const std::optional<EnergyFigure> energy = energyOf(figures)) {
        json["energy"] = {{"joules", energy->joules}, {"basis", nameOf(energy->basis)}};
        if (energy->band)
            json["energy"]["band"] = *energy->band;
    }
    if (const std::optional<Prediction>& model = figures.model)
        json["model"] = {{"ms", model->ms},
                         {"time_band", model->timeBand},
                         {"joules", model->joules},
                         {"energy_band", model->energyBand},
                         {"bound", keyOf(model->bound)},
                         {"read_sass", model->readSass},
                         {"speedup", orNull(figures.modelledSpeedup)},
                         {"speedup_band", orNull(figures.speedupBand)}};
}

void readModelAndEnergy(const Json& json, Figures& figures) {
    if (json.contains("energy") && json["energy"].at("basis") == "measured")
        figures.measuredJoules = json["energy"].at("joules");
    if (!json.contains("model"))
        return;
    const Json& model = json["model"];
    const auto bound = std::ranges::find(boundKeys, model.at("bound").get<std::string>(), &BoundKey::second);
    figures.model = {.ms = model.at("ms"),
                     .timeBand = model.at("time_band"),
                     .joules = model.at("joules"),
                     .energyBand = model.at("energy_band"),
                     .bound = bound == boundKeys.end() ? Bound::Latency : bound->first,
                     .readSass = model.at("read_sass")};
    figures.modelledSpeedup = numberAt(model, "speedup");
    figures.speedupBand = numberAt(model, "speedup_band");
}

Json toJson(const Quality& quality) {
    Json json{
        {"metric", nameOf(quality.metric)}, {"error", orNull(quality.error)}, {"nrmse", nullptr}, {"max_abs", nullptr}};
    for (const auto& [metric, value] : quality.metrics)
        json[std::string(nameOf(metric))] = value;
    // The infinite PSNR of equal outputs comes out as null.
    if (quality.psnrDb)
        json["psnr"] = *quality.psnrDb;
    if (quality.ssim)
        json["ssim"] = *quality.ssim;
    json["mismatches"] = quality.mismatches;
    json["non_finite"] = quality.nonFinite;
    json["worst_element"] = quality.worstElement;
    return json;
}

Quality qualityFromJson(const Json& json) {
    Quality quality{.metric = savedMetricNamed(json.at("metric").get<std::string>()),
                    .error = numberAt(json, "error"),
                    .ssim = numberAt(json, "ssim"),
                    .mismatches = json.at("mismatches"),
                    .nonFinite = json.at("non_finite"),
                    .worstElement = json.at("worst_element")};
    for (const std::string_view name : metricNames)
        if (const auto value = numberAt(json, name))
            quality.metrics[*metricNamed(name)] = *value;
    if (const auto value = numberAt(json, nameOf(quality.metric)))
        quality.metrics[quality.metric] = *value;
    if (json.contains("psnr"))
        quality.psnrDb = numberAt(json, "psnr").value_or(HUGE_VAL);
    return quality;
}

} // namespace

Json orNull(std::optional<double> value) {
    return value ? Json(*value) : Json();
}

std::string keyOf(Bound bound) {
    const auto found = std::ranges::find(boundKeys, bound, &BoundKey::first);
    return std::string(found == boundKeys.end() ? nameOf(bound) : found->second);
}

Json toJson(const KernelFigures& kernel) {
    Json json{{"name", kernel.name}};
    for (const auto& [key, field] : resourceKeys)
        json[key] = kernel.resources.*field;
    json["shared_bytes"] = kernel.resources.staticSharedBytes + kernel.dynamicSharedBytes;
    json["block_threads"] = kernel.blockThreads;
    json["occupancy"] = kernel.occupancy.fraction;
    json["limited_by"] = nameOf(kernel.occupancy.limitedBy);
    json["blocks_per_sm"] = kernel.occupancy.blocksPerSm;
    json["warps_per_sm"] = kernel.occupancy.warpsPerSm;
    json["occupancy_steps"] = Json::array();
    for (const OccupancyStep& step : kernel.occupancySteps)
        json["occupancy_steps"].push_back({{"max_registers", step.maxRegisters}, {"occupancy", step.fraction}});
    return json;
}

Json toJson(const Figures& figures) {
    Json json{{"backend", figures.backend},
              {"device", figures.device},
              {"kernels", Json::array()},
              {"time", toJson(figures.time)},
              {"counters", Json::object()},
              {"wall_ms", {{"compile", figures.compileWallMs}, {"execute", figures.executeWallMs}}},
              {"speedup", figures.speedup},
              {"error", orNull(figures.error)},
              {"outputs", Json::object()}};
    for (const KernelFigures& kernel : figures.kernels)
        json["kernels"].push_back(toJson(kernel));
    if (figures.counters) {
        for (const auto& [key, field] : counterKeys)
            json["counters"][key] = *figures.counters.*field;
        json["counters"]["global_sectors"] = figures.counters->globalSectors();
    }
    for (const auto& [name, quality] : figures.outputs)
        json["outputs"][name] = toJson(quality);
    if (figures.noise)
        json["noise"] = *figures.noise;
    if (const std::optional<ConversionFigure>& cost = figures.conversion)
        json["conversion"] = {{"ms", cost->ms}, {"basis", nameOf(TimeBasis::Modelled)}, {"bytes", cost->bytes}};
    json["races"] = figures.races ? Json(figures.races->count()) : Json();
    if (figures.races)
        json["race_check"] = toJson(*figures.races);
    addModelAndEnergy(json, figures);
    return json;
}

Figures figuresFromJson(const Json& json) {
    Figures figures{.backend = json.at("backend"),
                    .device = json.at("device"),
                    .time = timeFromJson(json.at("time")),
                    .compileWallMs = json.at("wall_ms").at("compile"),
                    .executeWallMs = json.at("wall_ms").at("execute"),
                    .speedup = json.at("speedup"),
                    .error = numberAt(json, "error"),
                    .noise = numberAt(json, "noise")};
    for (const Json& kernel : json.at("kernels"))
        figures.kernels.push_back(kernelFromJson(kernel));
    if (const Json& counters = json.at("counters"); !counters.empty()) {
        figures.counters.emplace();
        for (const auto& [key, field] : counterKeys)
            *figures.counters.*field = counters.at(key);
    }
    for (const auto& [name, quality] : json.at("outputs").items())
        figures.outputs[name] = qualityFromJson(quality);
    if (json.contains("conversion"))
        figures.conversion = {json["conversion"].at("ms"), json["conversion"].at("bytes")};
    if (json.contains("race_check"))
        figures.races = std::make_shared<const RaceCheck>(raceCheckFromJson(json["race_check"]));
    readModelAndEnergy(json, figures);
    return figures;
}

std::string toText(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace leeway
