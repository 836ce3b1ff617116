#pragma once

#include "core/explore/explorer.h"
#include "core/model/performance.h"

#include <algorithm>

// A variant and its sites with round, invented figures, for what presents them. The source would be:
//
//   1  __global__ void k(…) {
//   2      __shared__ float tile[64], spare[64];
//   3      for (…)
//   4          for (…)
//   5              sum += twice(tile[…]);     twice is line 9 of twice.h
//   6      if (…) out[…] = sum;               never true
//   7  }
namespace leeway::testing {

inline LaunchPerformance madeUpLaunch(Bound limit) {
    constexpr double mb = 1e6;
    LaunchPerformance launch{
        .shape = {"k", {64, 8}, {256}},
        .launches = 10,
        .ms = 0.1,
        .joules = 0.03,
        .power = {100, 120, 30, 50},
        .waves = 4,
        .activeLanes = 32,
        .loads = {{limit, 0.9}, {Bound::Issue, 0.4}, {Bound::Fp32, 0.25}},
        // It takes (400 + 100) × 0.08 = 40 warps to reach the peak.
        .transit = {.warps = 16, .latencyCycles = 400, .workCycles = 100, .peakSupply = 0.08, .peakDemand = 0.1},
        .roofline = {.operations = 6e8,
                     .peakOperationsPerS = 60e12,
                     .dramPeakBytesPerS = 3e12,
                     .l2PeakBytesPerS = 6e12},
        .memory =
            {.usedBytes = 700 * mb,
             .sharedBytes = 64 * mb,
             .sharedPasses = 8e6,
             .bankConflicts = 6e6,
             .l1 = {640 * mb, 100 * mb, 0.5, {0.45, 0.05}, 128 << 10, {4e6, 0, 0, 0, 6e6, 0, 0, 0, 0, 0, 0, 0, 1e6}},
             .l2 = {320 * mb, 100 * mb, 0.375, {0.625}, 32 << 20, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3.75e6}},
             .dramReadBytes = 200 * mb,
             .dramWrittenBytes = 100 * mb},
        .instructions = {{10, 4096, 0.1}, {11, 8192, 0.1}, {12, 1e6, 0.5, 0, 6e6}, {12, 1e6, 0.3}},
        .buffers = {{"in", 640 * mb}, {"out", 0, 0, 100 * mb}},
        .card = {{0, 2, 0.5, 0.4, 3000, 320}, {0.08, 1, 0.5, 0.4, 1500, 220}}};
    launch.sms = {{{0, 2, 0.5, 0.4, 1500, 160}}, {{0, 2, 0.5, 0.4, 1500, 160}, {0.08, 0, 0, 0, 0, 60}}};
    return launch;
}

/// With a site, it has the choice `precision:SITE`, and is `speedup` times as fast.
inline Variant madeUpVariant(std::vector<LaunchPerformance> launches, const std::string& site = "",
                             double speedup = 1) {
    const Prediction prediction{1 / speedup, 1.2, 0.3 / speedup, 1.25, launches.front().loads.front().resource};
    Variant variant{.name = site.empty() ? "exact" : ""};
    if (!site.empty())
        variant.plan = {{"precision", {site}, {}}};
    variant.figures = {.backend = "emulator",
                       .device = "card",
                       .time = {.ms = prediction.ms},
                       .model = prediction,
                       .modelledSpeedup = speedup,
                       .speedupBand = site.empty() ? std::nullopt : std::optional(1.1),
                       .speedup = speedup};
    for (const char* name : {"k", "other"})
        variant.figures.kernels.push_back({.name = name, .occupancy = {2, 16, 0.25, Limiter::Registers}});
    variant.performance = std::make_shared<Performance>(Performance{prediction, std::move(launches)});
    variant.analyses = std::make_shared<std::vector<KernelAnalysis>>(
        1, KernelAnalysis{.name = "k",
                          .instructions = {{10, "mov.u32", {{"k.cu", 1}}},
                                           {11, "add.s32", {{"k.cu", 3}}},
                                           {12, "ld.shared.f32", {{"k.cu", 5}}},
                                           {12, "add.f32", {{"twice.h", 9}, {"k.cu", 5}}},
                                           {13, "st.global.f32", {{"k.cu", 6}}}},
                          .blocks = {{"", 0, 2, {1}}, {"", 2, 4, {2}}, {"", 4, 5}}});
    return variant;
}

/// Of the techniques that it knows, only `offered` are not declined.
inline Inventory madeUpInventory(const std::vector<std::string>& offered) {
    Inventory inventory;
    const auto add = [&](Site site, std::initializer_list<std::string> techniques) {
        SiteOffers& entry = inventory.sites.emplace_back(SiteOffers{std::move(site)});
        for (const std::string& technique : techniques)
            entry.offers.push_back(
                {technique, std::ranges::count(offered, technique) > 0 ? std::nullopt : std::optional("no")});
    };
    add({.id = "k", .kind = SiteKind::Kernel, .where = {"k.cu", 1}, .lastLine = 7}, {"register-cap", "precision"});
    add({.id = "k.tile", .kind = SiteKind::Array, .where = {"k.cu", 2}, .lastLine = 2, .reads = {{"k.cu", 5}}},
        {"swizzle"});
    add({.id = "k.spare", .kind = SiteKind::Array, .where = {"k.cu", 2}, .lastLine = 2, .reads = {{"k.cu", 3}}},
        {"swizzle"});
    add({.id = "loop@3", .kind = SiteKind::Loop, .where = {"k.cu", 3}, .lastLine = 5}, {"perforate-loop"});
    add({.id = "loop@4", .kind = SiteKind::Loop, .where = {"k.cu", 4}, .lastLine = 5}, {"perforate-loop"});
    add({.id = "other", .kind = SiteKind::Kernel, .where = {"k.cu", 20}, .lastLine = 30}, {"register-cap"});
    for (const char* buffer : {"in", "out", "unused"})
        add({.id = buffer, .kind = SiteKind::Buffer}, {"storage", "bypass-cache"});
    return inventory;
}

} // namespace leeway::testing
