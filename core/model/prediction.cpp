#include "core/model/prediction.h"

#include <array>

namespace leeway {

std::string_view nameOf(Bound bound) {
    static constexpr auto names = std::to_array<std::string_view>(
        {"latency", "instruction issue", "fp64 arithmetic", "fp32 arithmetic", "fp16 arithmetic", "integer arithmetic",
         "conversions", "special functions", "tensor cores", "L1 and shared memory bandwidth", "bank conflicts",
         "atomics", "spills", "L2 bandwidth", "DRAM bandwidth", "block dispatch", "launch overhead"});
    static_assert(names.size() == static_cast<std::size_t>(Bound::LaunchOverhead) + 1);
    return names[static_cast<std::size_t>(bound)];
}

} // namespace leeway
