#include "gpu-backends/emulator/profiles.h"

#include <algorithm>
#include <numeric>

namespace leeway::emulator {

void Profiles::noteLaunch(const LaunchShape& shape) {
    const auto [entry, isNew] = m_indices.try_emplace(shape, m_profiles.size());
    if (isNew) {
        m_profiles.push_back({shape});
        m_textOrders.emplace_back();
    }
    ++m_profiles[entry->second].launches;
}

void Profiles::add(const LaunchShape& shape, const Program& program, const Tally& tally, double blockFactor,
                   std::uint64_t launches) {
    LaunchProfile& profile = m_profiles[m_indices.at(shape)];
    std::vector<std::size_t>& order = m_textOrders[m_indices.at(shape)];
    if (!profile.counters) {
        profile.counters.emplace();
        order.resize(program.instructions.size());
        std::iota(order.begin(), order.end(), 0);
        // Instructions on one line are in one function, so their addresses give their order.
        std::ranges::sort(order, {}, [&](std::size_t i) {
            return std::pair(program.instructions[i].source->line, program.instructions[i].source);
        });
        for (const std::size_t i : order)
            profile.instructions.push_back(
                {program.instructions[i].source->line, program.instructions[i].source->opcode});
    }
    const double factor = blockFactor * static_cast<double>(launches);
    addScaled(*profile.counters, tally.counters, factor);
    for (std::size_t i = 0; i < order.size(); ++i)
        profile.instructions[i].warps += scaled(tally.warps[order[i]], factor);
    profile.blockDistinctReadSectors += scaled(tally.blockDistinctReadSectors, factor);
    profile.distinctReadBytes += launches * distinctBytes(tally.readSectors, blockFactor);
    profile.distinctWrittenBytes += launches * distinctBytes(tally.writtenSectors, blockFactor);
}

std::vector<LaunchProfile> Profiles::finish() {
    return std::move(m_profiles);
}

/// Blocks that were left out may share sectors with those that ran, so no more is counted than a region has.
std::uint64_t Profiles::distinctBytes(std::span<const std::uint64_t> sectors, double blockFactor) const {
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < sectors.size(); ++i)
        total += std::min(scaled(sectors[i], blockFactor), (m_regions[i].sizeBytes + sectorBytes - 1) / sectorBytes);
    return total * sectorBytes;
}

} // namespace leeway::emulator
