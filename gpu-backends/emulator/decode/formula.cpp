#include "gpu-backends/emulator/decode/formula.h"

namespace leeway::emulator {

// It is not inline, because every meaning would have many copies of it.
std::uint32_t Formula::add(const Node& node) {
    nodes.push_back(node);
    return static_cast<std::uint32_t>(nodes.size() - 1);
}

} // namespace leeway::emulator
