#include "gpu-backends/emulator/profiles.h"

namespace leeway::emulator {

void Profiles::noteLaunch(const LaunchShape& shape) {
    const auto [entry, isNew] = m_indices.try_emplace(shape, m_profiles.size());
    if (isNew) {
        m_profiles.push_back({shape});
        m_textOrders.emplace_back();
    }
    ++m_profiles[entry->second].launches;
}

void Profiles::add(const LaunchShape& shape, const Program& program, const Tally& tally) {
    LaunchProfile& profile = m_profiles[m_indices.at(shape)];
    std::vector<std::size_t>& order = m_textOrders[m_indices.at(shape)];
    if (!profile.counters) {
        profile.counters.emplace();
        order = textOrderOf(program);
        for (const std::size_t i : order)
            profile.instructions.push_back(
                {program.instructions[i].source->line, program.instructions[i].source->opcode});
    }
    *profile.counters += tally.counters;
    for (std::size_t i = 0; i < order.size(); ++i)
        profile.instructions[i].warps += tally.warps[order[i]];
}

std::vector<LaunchProfile> Profiles::finish() {
    return std::move(m_profiles);
}

} // namespace leeway::emulator
