#include "core/model/card.h"

#include "core/support/suggest.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cctype>
#include <charconv>
#include <cmath>
#include <sstream>

namespace leeway {

namespace {

constexpr std::string_view cardsCsv =
#include "cards.csv.inc"
    ;

using Fields = std::map<std::string, std::string>;

Card makeCard(const std::string& name, const Fields& fields) {
    // from_chars, because the window sets a locale whose decimal mark may be a comma.
    const auto number = [&](const char* field) {
        const std::string& text = fields.at(field);
        double value = 0;
        const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
        assert(parsed.ptr == text.data() + text.size());
        return value;
    };
    const auto whole = [&](const char* field) { return static_cast<int>(number(field)); };
    return {.name = name,
            .gpu = {.name = fields.at("driver_name"),
                    .computeMajor = whole("compute_major"),
                    .computeMinor = whole("compute_minor"),
                    .smCount = whole("sm_count"),
                    .smClockMhz = whole("sm_clock_mhz"),
                    .dramPeakGbPerS = number("dram_peak_gb_s"),
                    .l2Bytes = static_cast<std::uint64_t>(number("l2_mib") * 1024 * 1024),
                    .registersPerSm = whole("regs_per_sm"),
                    .maxThreadsPerSm = whole("max_threads_per_sm"),
                    .maxBlocksPerSm = whole("max_blocks_per_sm"),
                    .sharedBytesPerSm = whole("shared_per_sm_kib") * 1024,
                    .sharedBytesPerBlockOptIn = whole("shared_per_block_optin_kib") * 1024,
                    .sharedBytesReservedPerBlock = whole("shared_reserved_per_block_b")},
            .rates = {.fp64Lanes = number("fp64_fma_per_sm_clk"),
                      .fp32Lanes = number("fp32_fma_per_sm_clk"),
                      .fp16Lanes = number("fp16_fma_per_sm_clk"),
                      .integerLanes = number("int32_add_per_sm_clk"),
                      .integerMultiplyLanes = number("int32_mad_per_sm_clk"),
                      .specialLanes = number("sfu_per_sm_clk"),
                      .conversion64Lanes = number("cvt_64bit_per_sm_clk"),
                      .l1Bytes = number("l1_bytes_per_sm_clk"),
                      .l2Bytes = number("l2_bytes_per_sm_clk"),
                      .dramGbPerS = number("dram_measured_gb_s"),
                      .l1AndSharedCapacityBytes = number("l1_plus_shared_kib") * 1024,
                      .sharedLatencyCycles = number("shared_latency_cyc"),
                      .l1LatencyCycles = number("l1_latency_cyc"),
                      .l2LatencyCycles = number("l2_latency_cyc"),
                      .dramLatencyCycles = number("dram_latency_cyc"),
                      .launchUs = number("launch_us")}};
}

/// Each row is `card,field,value,…`, and a card's rows are together.
std::vector<Card> readCards() {
    std::vector<std::pair<std::string, Fields>> rows;
    std::istringstream text{std::string(cardsCsv.substr(cardsCsv.find('\n') + 1))};
    for (std::string name, field, value, provenance; std::getline(text, name, ',') && std::getline(text, field, ',') &&
                                                     std::getline(text, value, ',') &&
                                                     std::getline(text, provenance);) {
        if (rows.empty() || rows.back().first != name)
            rows.emplace_back(name, Fields{});
        rows.back().second[field] = value;
    }
    std::vector<Card> cards;
    cards.reserve(rows.size());
    for (const auto& [name, fields] : rows)
        cards.push_back(makeCard(name, fields));
    return cards;
}

std::string asCardName(std::string_view text) {
    std::string name(text);
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return c == ' ' ? '-' : std::tolower(c); });
    return name;
}

} // namespace

const std::vector<Card>& knownCards() {
    static const std::vector<Card> cards = readCards();
    return cards;
}

Result<Card> findCard(std::string_view name) {
    const std::string wanted = asCardName(name);
    std::vector<std::string> names;
    for (const Card& card : knownCards()) {
        if (card.name == wanted)
            return card;
        names.push_back(card.name);
    }
    return badInput({}, fmt::format("unknown card '{}'", name), suggestName(wanted, names));
}

Card cardOf(const GpuDescription& gpu) {
    // Threads for each SM tell the data-centre chips from the graphics ones, whose rates differ more than generations.
    const auto distance = [&](const Card& known) {
        return std::tuple(
            known.gpu.name != gpu.name, std::abs(known.gpu.maxThreadsPerSm - gpu.maxThreadsPerSm),
            std::abs((known.gpu.computeMajor - gpu.computeMajor) * 10 + known.gpu.computeMinor - gpu.computeMinor),
            std::abs(known.gpu.dramPeakGbPerS - gpu.dramPeakGbPerS));
    };
    Card card = *std::ranges::min_element(knownCards(), {}, distance);
    if (card.gpu.name != gpu.name || card.gpu.smCount != gpu.smCount) {
        card.name = asCardName(gpu.name);
        if (gpu.dramPeakGbPerS > 0)
            card.rates.dramGbPerS *= gpu.dramPeakGbPerS / card.gpu.dramPeakGbPerS;
    }
    card.gpu = gpu;
    return card;
}

} // namespace leeway
