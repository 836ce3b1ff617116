#pragma once

#include "gpu-backends/emulator/jit/plan/contents.h"

namespace leeway::emulator::jit {

/// Cuts a segment into stretches. `held` has each variable's content at its start, and is brought to its end.
/// `spared` are the variables that pending lanes may need.
[[nodiscard]] std::vector<Stretch> planStretches(std::uint32_t segment, std::vector<Content>& held,
                                                 const VariableSet& spared, Contents& contents);

} // namespace leeway::emulator::jit
