#pragma once

#include "gpu-backends/emulator/counting.h"

namespace leeway::emulator {

/// Sums tallies into one profile for each shape of launch.
class Profiles {
public:
    explicit Profiles(const DeviceMemory& memory) : m_regions(memory.regions(ptx::Space::Global)) {}

    void noteLaunch(const LaunchShape& shape);
    /// The tally stands for `blockFactor` times its blocks, in each of `launches` launches.
    void add(const LaunchShape& shape, const Program& program, const Tally& tally, double blockFactor,
             std::uint64_t launches);
    [[nodiscard]] std::vector<LaunchProfile> finish();

private:
    [[nodiscard]] std::uint64_t distinctBytes(std::span<const std::uint64_t> sectors, double blockFactor) const;

    std::span<const Region> m_regions;
    std::map<LaunchShape, std::size_t> m_indices;
    std::vector<LaunchProfile> m_profiles;
    /// For each profile, its program's instructions in the order of the text.
    std::vector<std::vector<std::size_t>> m_textOrders;
};

} // namespace leeway::emulator
