#include "core/explore/search/settings.h"

#include "core/explore/cap_search.h"

#include <algorithm>
#include <cmath>

namespace leeway::search {

namespace {

using Options = std::vector<Choice::Option>;

struct Setting {
    Options options;
    Guess guess;
};
using Settings = std::vector<Setting>;

/// A stored type, with the relative error of rounding to it once.
struct Format {
    const char* name;
    double bytes;
    double rounding;
};
constexpr Format f32{"f32", 4, 0x1p-25};
constexpr Format f16{"f16", 2, 0x1p-12};
constexpr Format bf16{"bf16", 2, 0x1p-9};
constexpr std::array storedFormats{f32,
                                   f16,
                                   bf16,
                                   Format{"i16", 2, 0x1p-15},
                                   Format{"i8", 1, 0x1p-7},
                                   Format{"e4m3", 1, 0x1p-5},
                                   Format{"e5m2", 1, 0x1p-4}};
/// Arithmetic rounds many times over.
constexpr double roundingsInArithmetic = 8;
constexpr std::size_t mostCaps = 4;

bool suggests(const SiteFacts& facts, const char* key, const char* value) {
    return std::ranges::count(facts.offer.suggested, std::pair<std::string, std::string>(key, value)) > 0;
}

/// As for a sample of independent terms, whose error grows with the odds against each being kept.
Guess guessForSkipping(double kept, double errorAtHalf = 0.05) {
    return {.promise = -std::log(kept), .error = errorAtHalf * std::sqrt((1 - kept) / kept), .skipsWork = true};
}

Settings precisionSettings(const SiteFacts& facts) {
    const bool isDouble = suggests(facts, "to", "f32") || facts.site.kind == SiteKind::Literal;
    const bool isStored = facts.site.kind == SiteKind::Array;
    const double part = facts.site.kind == SiteKind::Variable ? 0.3 : 1;
    Settings settings;
    for (const Format& format : {f32, f16, bf16})
        if (format.bytes == 4 ? isDouble : !isDouble || facts.site.kind == SiteKind::Kernel || isStored)
            settings.push_back({{{"to", format.name}, {"math", isStored && !isDouble ? "wide" : "narrow"}},
                                {part * (isDouble ? 0.7 : 0.2), format.rounding * roundingsInArithmetic}});
    return settings;
}

Settings storageSettings(const SiteFacts& facts) {
    const double declared = sizeOf(scalarTypeNamed(facts.site.type).value_or(ScalarType::F32));
    Settings settings;
    for (const int lanes : {1, 2, 4})
        for (const Format& format : storedFormats)
            if (format.bytes < declared || (lanes > 1 && facts.site.type == format.name && format.bytes == 2))
                settings.push_back({{{"to", format.name}, {"vector", std::to_string(lanes)}},
                                    // Fewer bytes gain little until each thread moves more of them.
                                    {std::log(declared / format.bytes) * (lanes > 1 ? 1 : 0.6) + (lanes > 1 ? 0.2 : 0),
                                     2 * format.rounding}});
    return settings;
}

Settings loopSettings(const SiteFacts&) {
    Settings settings;
    const auto add = [&](const char* scheme, int k, double kept) {
        settings.push_back({{{"scheme", scheme}, {"k", std::to_string(k)}}, guessForSkipping(kept)});
    };
    for (const int k : {2, 3, 4, 8})
        add("stride", k, 1.0 / k);
    for (const char* scheme : {"drop", "head", "tail", "random"})
        for (const int k : {2, 3, 4, 8})
            if (k > 2 || scheme != std::string_view("drop"))
                add(scheme, k, 1 - 1.0 / k);
    return settings;
}

Settings dataSettings(const SiteFacts& facts) {
    Settings settings;
    const auto add = [&](const char* scheme, int k, const char* fill) {
        const bool isBlended = fill != std::string_view("nearest");
        settings.push_back({{{"scheme", scheme}, {"k", std::to_string(k)}, {"fill", fill}},
                            guessForSkipping(1.0 / k, isBlended ? 0.03 : 0.05)});
    };
    for (const char* scheme : {"rows", "columns"})
        for (const int k : {2, 3, 4, 8})
            for (const char* fill : {"nearest", "linear"})
                if (facts.axes > 1 || scheme == std::string_view("rows"))
                    add(scheme, k, fill);
    if (facts.axes > 1)
        for (const char* fill : {"nearest", "stencil"})
            add("checkerboard", 2, fill);
    return settings;
}

Settings inputSettings(const SiteFacts& facts) {
    Settings settings = dataSettings(facts);
    // Rebuilding costs instructions, and no work is saved but loads.
    for (Setting& setting : settings)
        setting.guess.promise *= 0.4;
    return settings;
}

Settings loadSettings(const SiteFacts&) {
    Settings settings;
    for (const char* rate : {"0.5", "0.25", "0.1"})
        for (const char* predict : {"neighbour", "last", "stride"}) {
            settings.push_back({{{"rate", rate}, {"predict", predict}}, guessForSkipping(1 - std::stod(rate))});
            settings.back().guess.promise *= 0.4;
        }
    return settings;
}

/// The caps of the next few occupancy steps up and, if the kernel spills, of those down.
std::vector<int> capsOf(const KernelFigures& kernel) {
    std::vector<int> caps;
    for (const OccupancyStep& step : kernel.occupancySteps)
        if (step.fraction > kernel.occupancy.fraction)
            caps.insert(caps.begin(), step.maxRegisters);
    caps.resize(std::min(caps.size(), mostCaps));
    for (const OccupancyStep& step : kernel.occupancySteps)
        if (kernel.resources.spillStoreBytes > 0 && step.maxRegisters > kernel.resources.registers &&
            caps.size() < 2 * mostCaps)
            caps.push_back(step.maxRegisters);
    return caps;
}

Settings capSettings(const SiteFacts& facts) {
    Settings settings;
    for (const char* spill : {"local", "shared"})
        for (const int cap : capsOf(*facts.kernel))
            settings.push_back({{{"max", std::to_string(cap)}, {"spill", spill}}, {0.3}});
    return settings;
}

Settings boundsSettings(const SiteFacts& facts) {
    Settings settings;
    for (const int cap : capsOf(*facts.kernel))
        settings.push_back({{{"blocks", std::to_string(blocksAt(cap, *facts.kernel, facts.gpu))}}, {0.2}});
    return settings;
}

Settings tensorSettings(const SiteFacts&) {
    return {{{{"as", "f16"}}, {1.5, f16.rounding}},
            {{{"as", "f16"}, {"accumulate", "f16"}}, {1.5, f16.rounding * roundingsInArithmetic}},
            {{{"as", "bf16"}}, {1.5, bf16.rounding}},
            {{{"as", "tf32"}}, {1.2, f16.rounding}}};
}

Settings oneKey(const char* key, std::initializer_list<const char*> values, const Guess& guess) {
    Settings settings;
    for (const char* value : values)
        settings.push_back({{{key, value}}, guess});
    return settings;
}

Settings listedSettings(const std::string& technique, const SiteFacts& facts) {
    static const std::map<std::string_view, Settings (*)(const SiteFacts&)> lists{
        {"precision", precisionSettings},   {"storage", storageSettings},       {"perforate-loop", loopSettings},
        {"perforate-output", dataSettings}, {"perforate-input", inputSettings}, {"approximate-load", loadSettings},
        {"register-cap", capSettings},      {"launch-bounds", boundsSettings},  {"tensor-core", tensorSettings}};
    if (const auto list = lists.find(technique); list != lists.end())
        return list->second(facts);
    if (technique == "fast-math")
        return {{{}, {facts.site.kind == SiteKind::Kernel ? 0.3 : 0.1, 1e-6}}};
    if (technique == "bypass-cache")
        return oneKey("warps", {"1", "0", "2", "4", "8"}, {0.15});
    if (technique == "swizzle")
        return oneKey("hash", {"pad", "xor"}, {0.4});
    if (technique == "replicate")
        return oneKey("copies", {"4", "2", "8", "16", "32"}, {0.4});
    // Only a barrier that guards nothing passes the check for races, and dropping that is exact.
    if (technique == "elide-sync")
        return oneKey("mode", {"remove", "warp"}, {0.05});
    Settings proposed;
    for (const Proposer::Proposal& proposal : facts.proposals)
        proposed.push_back({proposal.options, {std::log(proposal.speedup), proposal.error}});
    return proposed.empty() ? Settings{{{}, {0.2, 1e-2}}} : proposed;
}

} // namespace

std::vector<Move> settingsOf(const TechniqueInfo& technique, const SiteFacts& facts) {
    std::vector<Move> moves;
    for (auto& [options, guess] : listedSettings(technique.name, facts)) {
        for (const auto& [key, value] : facts.offer.suggested)
            if (std::ranges::count(options, key, &Choice::Option::key) == 0)
                options.push_back({key, value});
        if (technique.name != "perforate-output")
            guess.promise *= std::sqrt(std::min(facts.weight, 1.0));
        moves.push_back({{{technique.name, {facts.site.id}, std::move(options)}}, 0, guess});
    }
    return moves;
}

Guess guessForMerge(Candidate::Harm worst) {
    const bool isRoundedOnce = worst == Candidate::Harm::ReadOnly;
    return {.promise = 0.4, .error = f16.rounding * (isRoundedOnce ? 2 : roundingsInArithmetic), .cost = 1.5};
}

Guess guessForTuning() {
    // Most such values are exact, but one may count iterations, or not suit the kernel.
    return {.promise = 0.25, .error = 1e-7, .errorSpread = 3, .cost = 1.5};
}

} // namespace leeway::search
