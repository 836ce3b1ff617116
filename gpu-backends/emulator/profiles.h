#pragma once

#include "gpu-backends/emulator/counting.h"

namespace leeway::emulator {

/// Sums tallies into one profile for each shape of launch.
class Profiles {
public:
    void noteLaunch(const LaunchShape& shape);
    void add(const LaunchShape& shape, const Program& program, const Tally& tally);
    [[nodiscard]] std::vector<LaunchProfile> finish();

private:
    std::map<LaunchShape, std::size_t> m_indices;
    std::vector<LaunchProfile> m_profiles;
    /// For each profile, its program's instructions in the order of the text.
    std::vector<std::vector<std::size_t>> m_textOrders;
};

} // namespace leeway::emulator
