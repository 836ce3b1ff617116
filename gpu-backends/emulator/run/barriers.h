#pragma once

#include "gpu-backends/emulator/run/warp.h"

namespace leeway::emulator {

/// A block's 16 barriers. A warp arrives when all of its threads that have not exited wait at the same one.
class Barriers {
public:
    Barriers(const Program& program, std::span<Warp> warps) : m_program(program), m_warps(warps) {}

    /// For a new block. The observer may be null.
    void reset(Observer* observer);
    /// Call it whenever a warp stops running with threads left. Throws a Fault for a barrier that does not exist.
    void offer(std::size_t warp);
    /// Call it when a warp's last thread exits.
    void exited();
    [[nodiscard]] std::span<const std::uint32_t> arrivals() const { return m_arrivals; }

private:
    static constexpr std::size_t count = 16;
    void releaseIfComplete(std::size_t barrier);

    const Program& m_program;
    std::span<Warp> m_warps;
    Observer* m_follower = nullptr;
    std::uint32_t m_liveWarps = 0;
    std::array<std::uint32_t, count> m_arrivals{};
    std::array<std::uint32_t, count> m_expected{}; ///< In warps; 0 is all.
    std::array<std::uint32_t, count> m_waiting{};  ///< A bit for each warp.
};

} // namespace leeway::emulator
